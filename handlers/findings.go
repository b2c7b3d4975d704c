package handlers

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"

	"squadls/internal/assist"
	"squadls/squads/client"
	"squadls/squads/tasks"
)

// A shownFinding is a reviewer's remark on the user's own code.
type shownFinding struct {
	mark     string          // its key among a file's marks
	origin   tasks.Selection // the line, in the text that was reviewed
	message  string
	severity protocol.DiagnosticSeverity
}

// findingsOf places the findings of a finished review of the user's own changes.
// Those on the squad's changes are about text that is in no buffer yet.
func findingsOf(ctx context.Context, client *client.Client, task tasks.Task) (shown []shownFinding) {
	if !task.OwnChanges || task.State != tasks.Done {
		return nil
	}
	diff, _ := client.Diff(ctx, task.ID) // Without it, the findings are in the review document alone.
	texts := map[string]string{}
	for _, f := range diff.Files {
		if f.After != nil {
			texts[filepath.Join(string(task.Workspace), f.Path)] = strings.TrimPrefix(*f.After, "\ufeff")
		}
	}
	for _, review := range task.Reviews {
		severity := protocol.DiagnosticSeverityInformation
		if review.Blocks() {
			severity = protocol.DiagnosticSeverityWarning
		}
		for _, finding := range review.Findings {
			path := filepath.Join(string(task.Workspace), finding.Path)
			if text, changed := texts[path]; changed {
				shown = append(shown, shownFinding{
					mark:     fmt.Sprint(task.ID, task.Started.UnixNano(), "/", len(shown)),
					origin:   tasks.Selection{Path: path, Text: text, Span: lineSpan(text, finding.Line)},
					message:  sentence(review.Reviewer+" "+review.Mark()) + ": " + inert(finding.Message),
					severity: severity,
				})
			}
		}
	}
	return shown
}

// lineSpan returns a line, counted from 1, or the nearest that there is.
func lineSpan(text string, number int) (span assist.Span) {
	next := 0
	for line := range strings.Lines(text) {
		span = assist.Span{Start: next, End: next + len(strings.TrimRight(line, "\r\n"))}
		if next, number = next+len(line), number-1; number <= 0 {
			break
		}
	}
	return span
}

func (t *shownTask) findingDiagnostics(f *file) (diagnostics []protocol.Diagnostic) {
	for _, finding := range t.findings {
		if span, marked := f.marks[finding.mark]; marked {
			diagnostics = append(diagnostics, protocol.Diagnostic{
				Range: f.text.Range(f.text.Lines(span)), Severity: finding.severity,
				Source: protocol.NewOptional(serverName), Code: protocol.String(t.ID), Message: protocol.String(finding.message),
			})
		}
	}
	return diagnostics
}
