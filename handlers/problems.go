package handlers

import (
	"go.lsp.dev/protocol"

	"squadls/handlers/internal/document"
	"squadls/internal/assist"
	"squadls/internal/fileuri"
)

var severities = map[assist.Severity]protocol.DiagnosticSeverity{
	assist.Error:   protocol.DiagnosticSeverityError,
	assist.Warning: protocol.DiagnosticSeverityWarning,
	assist.Hint:    protocol.DiagnosticSeverityHint,
}

func (s subject) problems() (problems []assist.Problem) {
	for _, a := range s.assistants() {
		if a.check != nil {
			problems = append(problems, a.check(s)...)
		}
	}
	return problems
}

func (s *Session) problemDiagnostics(f *file) []protocol.Diagnostic {
	return diagnosticsOf(f.text, s.subjectLocked(s.state, f).problems())
}

func diagnosticsOf(text document.Text, problems []assist.Problem) (diagnostics []protocol.Diagnostic) {
	for _, p := range problems {
		diagnostics = append(diagnostics, protocol.Diagnostic{
			Range: text.Range(document.Span(p.Span)), Severity: severities[p.Severity],
			Source: protocol.NewOptional(serverName), Message: protocol.String(inert(p.Message)),
		})
	}
	return diagnostics
}

// fixActions offers the fixes of the problems on the cursor's lines.
func (v view) fixActions(at cursor) (actions []action) {
	s, _ := v.assistantsOf(at.file.uri)
	lines := at.file.text.Lines(at.span)
	offered := map[assist.Fix]bool{}
	for _, p := range s.problems() {
		for _, fix := range p.Fixes {
			if p.Span.Start > lines.End || p.Span.End < lines.Start || offered[fix] {
				continue
			}
			offered[fix] = true
			a := action{title: inert(fix.Title)}
			switch fix.Action {
			case assist.TrustWorkspace:
				a.command, a.argument = trustCommand, scope{fileuri.Path(s.workspace.Root()).URI()}
			case assist.CreateFile:
				a = createPageAction(a.title, s.workspace, fix.Text)
			default:
				a.argument = protocol.TextEdit{Range: s.rangeOf(fix.Span), NewText: fix.Text}
			}
			actions = append(actions, a)
		}
	}
	return actions
}
