package handlers

import (
	"cmp"
	"fmt"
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

func (s *Session) taskDiagnostics(f *file) []protocol.Diagnostic {
	var diagnostics []protocol.Diagnostic
	for _, id := range slices.Sorted(maps.Keys(s.tasks)) {
		task := s.tasks[id]
		diagnostics = append(diagnostics, task.findingDiagnostics(f)...)
		if span, ok := task.spanIn(f); ok && !s.presentsTasks {
			severity, message := protocol.DiagnosticSeverityInformation, status(task.Task)
			if worksInParallel(task.Task) {
				for _, line := range task.Progress {
					message += "\n" + oneLine(line, 80)
				}
			}
			if task.State == tasks.Vetoed || task.State == tasks.Failed {
				severity = protocol.DiagnosticSeverityWarning
			}
			if task.Question != nil {
				severity, message = protocol.DiagnosticSeverityWarning, task.Question.Agent+" asks, in task "+id+": "+posed(task.Question)
			}
			diagnostics = append(diagnostics, protocol.Diagnostic{
				Range:    f.text.Range(span),
				Severity: severity,
				Source:   protocol.NewOptional(serverName),
				Code:     protocol.String(id),
				Message:  protocol.String(message + "\n" + withCost(brief(task.Instruction), task.Task)),
			})
		}
	}
	return diagnostics
}

// spanIn returns the lines of f that the task shows on. A task with no text of
// its own shows at the top of the files that it changed or, while it has a
// question, of all the project's.
func (t *shownTask) spanIn(f *file) (assist.Span, bool) {
	span, marked := f.marks[t.ID]
	_, inProject := paths.Within(string(t.Workspace), f.path)
	atTop := t.origin == nil && (f.isChangedBy(t.Task) || t.Question != nil && inProject)
	// A plan or an attempt shows only progress: a question would cover the one, and a verdict is not about the other.
	doc := f.taskDocument()
	inDocument := doc.task == t.ID && (doc.kind == "review" || t.State.Active() && t.Question == nil)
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

// marking returns f with a mark on the task's text and on each of its findings,
// where those came from f. Edits move the marks from then on.
func (f *file) marking(task *shownTask) *file {
	if task.origin != nil {
		f = f.withMark(task.ID, *task.origin)
	}
	for _, finding := range task.findings {
		f = f.withMark(finding.mark, finding.origin)
	}
	return f
}

func (f *file) withMark(key string, origin tasks.Selection) *file {
	if _, marked := f.marks[key]; marked || origin.Path != f.path {
		return f
	}
	next := *f
	next.marks = map[string]assist.Span{key: document.Follow(origin.Span, document.Diff(origin.Text, f.text.String()))}
	maps.Copy(next.marks, f.marks)
	return &next
}

// status says in one line where a task stands. Editors cut it short, so the news comes first.
func status(task tasks.Task) string {
	name := "Task " + task.ID
	switch task.State {
	case tasks.Ready:
		if task.Proof != nil {
			return fmt.Sprintf("%s is ready: %s; %s", name, extent(task.Files), sentence(task.Proof.Summary))
		}
		return fmt.Sprintf("%s is ready: %s", name, extent(task.Files))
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

func extent(files []tasks.File) string {
	added, removed := 0, 0
	for _, f := range files {
		added, removed = added+f.Added, removed+f.Removed
	}
	if len(files) == 1 {
		return fmt.Sprintf("%s, +%d -%d", sentence(files[0].Path), added, removed)
	}
	return fmt.Sprintf("%d files, +%d -%d", len(files), added, removed)
}
