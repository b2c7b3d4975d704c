package handlers

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"squadls/handlers/internal/document"
	"squadls/internal/assist"
	"squadls/internal/paths"
	"squadls/squads/tasks"
)

// A shownTask is a task that is at work or awaits a decision.
type shownTask struct {
	tasks.Task
	origin   *tasks.Selection // nil if no text was delegated
	findings []shownFinding
}

// maxMarkers bounds the tasks that one file shows, since all are sent again whenever one changes.
const maxMarkers = 50

func (s *Session) taskDiagnostics(f *file) (diagnostics []protocol.Diagnostic) {
	here := s.tasksIn(f)
	for _, task := range here[:min(len(here), maxMarkers)] {
		diagnostics = append(diagnostics, task.findingDiagnostics(f)...)
		if span, ok := task.spanIn(f); ok && !s.presentsTasks {
			diagnostics = append(diagnostics, marker(task.Task, f.text.Range(span)))
		}
	}
	if hidden := len(here) - maxMarkers; hidden > 0 && !s.presentsTasks {
		diagnostics = append(diagnostics, protocol.Diagnostic{
			Severity: protocol.DiagnosticSeverityInformation, Source: protocol.NewOptional(serverName),
			Message: protocol.String(fmt.Sprintf(`%d older tasks about this file are not shown; "squadls task list" has them`, hidden)),
		})
	}
	return diagnostics
}

// tasksIn returns those that show in a file, or have findings there, the newest first.
func (st state) tasksIn(f *file) (here []*shownTask) {
	for _, task := range st.tasks {
		_, shows := task.spanIn(f)
		if shows || slices.ContainsFunc(task.findings, func(finding shownFinding) bool { return finding.origin.Path == f.path }) {
			here = append(here, task)
		}
	}
	slices.SortFunc(here, func(a, b *shownTask) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
	return here
}

func marker(task tasks.Task, at protocol.Range) protocol.Diagnostic {
	severity, message := protocol.DiagnosticSeverityInformation, status(task)
	if worksInParallel(task) {
		for _, line := range task.Progress {
			message += "\n" + oneLine(line, 80)
		}
	}
	if task.State == tasks.Vetoed || task.State == tasks.Failed {
		severity = protocol.DiagnosticSeverityWarning
	}
	if task.Question != nil {
		severity, message = protocol.DiagnosticSeverityWarning, task.Question.Agent+" asks, in task "+task.ID+": "+posed(task.Question)
	}
	return protocol.Diagnostic{
		Range: at, Severity: severity, Source: protocol.NewOptional(serverName), Code: protocol.String(task.ID),
		Message: protocol.String(message + "\n" + withCost(titleOf(task), task)),
	}
}

// spanIn returns the lines of f that the task shows on. A task with no text of
// its own shows at the top of the files that it changed or, while it has a
// question, of all the project's.
func (t *shownTask) spanIn(f *file) (assist.Span, bool) {
	span, marked := f.marks[t.ID]
	_, inProject := paths.Within(string(t.Workspace), f.path)
	atTop := t.origin == nil && (f.isChangedBy(t.Task) || t.Question != nil && inProject)
	// A marker covers a document's first lines. A verdict is in the review already, and a question in the plan.
	doc := f.taskDocument()
	inDocument := doc.task == t.ID && t.State.Active() && (doc.kind == "review" || t.Question == nil)
	if !marked && !inDocument && !atTop {
		return assist.Span{}, false
	}
	return f.text.Lines(span), true
}

// touches reports whether the task shows on any of the lines of span.
func (t *shownTask) touches(f *file, span assist.Span) bool {
	shown, ok := t.spanIn(f)
	lines := f.text.Lines(span)
	return ok && shown.Start <= lines.End && lines.Start <= shown.End
}

func (f *file) isChangedBy(t tasks.Task) bool {
	return slices.ContainsFunc(t.Files, func(changed tasks.File) bool {
		return filepath.Join(string(t.Workspace), filepath.FromSlash(changed.Path)) == f.path
	})
}

// marking returns f with a mark on the text of each task and finding, where
// that came from f. Edits move the marks from then on.
func (f *file) marking(shown iter.Seq[*shownTask]) *file {
	marks := map[string]assist.Span{}
	mark := func(key string, origin *tasks.Selection) {
		if _, marked := f.marks[key]; !marked && origin != nil && origin.Path == f.path {
			marks[key] = document.Follow(origin.Span, document.Diff(origin.Text, f.text.String()))
		}
	}
	for task := range shown {
		mark(task.ID, task.origin)
		for _, finding := range task.findings {
			mark(finding.mark, &finding.origin)
		}
	}
	if len(marks) == 0 {
		return f
	}
	maps.Copy(marks, f.marks)
	next := *f
	next.marks = marks
	return &next
}

// status says in one line where a task stands. Editors cut it short, so the news comes first.
func status(task tasks.Task) string {
	name := "Task " + task.ID
	switch task.State {
	case tasks.Ready:
		if task.Proof != nil {
			return fmt.Sprintf("%s is ready: %s; %s", name, sentence(task.Extent), sentence(task.Proof.Summary))
		}
		return fmt.Sprintf("%s is ready: %s", name, sentence(task.Extent))
	case tasks.Vetoed:
		return fmt.Sprintf("%s was vetoed: %s", name, sentence(strings.Join(task.Objections(), "; ")))
	case tasks.Done:
		if task.Conversation {
			return fmt.Sprintf("%s has an answer: %s", name, sentence(task.Summary))
		}
		if task.OwnChanges && len(task.Files) > 0 {
			return name + " reviewed your changes. " + sentence(cmp.Or(strings.Join(task.Objections(), "; "), "Nobody with a veto objects"))
		}
		return fmt.Sprintf("%s is done, with no files changed: %s", name, sentence(task.Summary))
	case tasks.Failed:
		return fmt.Sprintf("%s failed: %s", name, sentence(task.Error))
	case tasks.Cancelled:
		return name + " was cancelled"
	default:
		if awaitsPlanApproval(task) {
			return fmt.Sprintf("%s has a plan to approve: %s", name, sentence(task.Plan))
		}
		if worksInParallel(task) {
			return fmt.Sprintf("%s is %s: %d agents at work", name, task.State, len(task.Runs))
		}
		if task.Question != nil {
			return fmt.Sprintf("%s has a question: %s", name, sentence(task.Question.Text))
		}
		if task.Activity == "" {
			return fmt.Sprintf("%s is %s", name, task.State)
		}
		return fmt.Sprintf("%s is %s: %s", name, task.State, sentence(task.Activity))
	}
}

func worksInParallel(task tasks.Task) bool { return len(task.Runs) > 1 && task.State != tasks.Waiting }

func titleOf(task tasks.Task) string { return sentence(task.Title) }
