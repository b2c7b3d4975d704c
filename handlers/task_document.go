package handlers

import (
	"os"
	"path/filepath"
	"strconv"

	"squadls/internal/lazy"
)

// ofTask stands before the task's id in the heading of each of its documents.
const ofTask = " of squad task "

var (
	documentName    = lazy.Regexp(`^(review|plan|attempt)(?:-(\d+))?\.md$`)
	documentHeading = lazy.Regexp(`^# [\w ]+` + ofTask + `(\w+)`)
)

// A taskDocument is a Markdown file in a task's folder, for an editor with no plugin.
type taskDocument struct {
	task   string
	kind   string // review, plan or attempt
	number int    // of the plan's question, or of the attempt
}

// taskDocument says which one f is, if any. It goes by the name and the text,
// since another server may have written the file.
func (f *file) taskDocument() taskDocument {
	name := documentName().FindStringSubmatch(filepath.Base(f.path))
	if name == nil {
		return taskDocument{}
	}
	heading := documentHeading().FindStringSubmatch(f.text.String())
	if heading == nil {
		return taskDocument{}
	}
	number, _ := strconv.Atoi(name[2]) // A review has none.
	return taskDocument{heading[1], name[1], number}
}

func (f *file) isTaskDocument() bool { return f.taskDocument().task != "" }

// documentActions asks for the task afresh: the buffer may be older than the last
// decision, and the session may not show the task's project.
func (v view) documentActions(f *file) []action {
	doc := f.taskDocument()
	client, err := v.clientFor(doc.task)
	if err != nil {
		return nil
	}
	task, err := client.Get(v.session.ctx, doc.task)
	if err != nil {
		return nil
	}
	switch doc.kind {
	case "plan":
		return planActions(task, doc.number, f.text.String())
	case "attempt":
		return attemptActions(task, doc.number)
	default:
		return reviewActions(task, f.uri)
	}
}

func writeDocument(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}
