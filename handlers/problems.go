package handlers

import (
	"maps"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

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

func (s *Session) problemDiagnostics(f *file) []protocol.Diagnostic { return s.problems[f.uri] }

// checkSoon has the open files that affected picks checked again. That happens
// outside the lock, so a huge page delays only its own diagnostics.
func (s *Session) checkSoon(affected func(*file) bool) {
	for name, f := range s.files {
		if affected(f) {
			s.unchecked[name] = true
		}
	}
	if len(s.unchecked) > 0 && !s.checking && !s.closed {
		s.checking = true
		s.work.Go(func() {
			for v, names := s.takeUnchecked(); len(names) > 0; v, names = s.takeUnchecked() {
				for _, name := range names {
					v.check(name)
				}
			}
		})
	}
}

// affects reports whether a change to f may change the problems of other. Pages
// and comments link to the titles and headings of pages.
func (f *file) affects(other *file) bool {
	return f.uri == other.uri || f.isMarkdown() && other.doc().MayLink()
}

// takeUnchecked first lets the requests that follow a keystroke go ahead.
func (s *Session) takeUnchecked() (view, []uri.URI) {
	time.Sleep(10 * time.Millisecond)
	s.mu.Lock()
	defer s.mu.Unlock()
	names := slices.Collect(maps.Keys(s.unchecked))
	clear(s.unchecked)
	s.checking = len(names) > 0
	return s.viewLocked(), names
}

func (v view) check(name uri.URI) {
	s := v.session
	defer s.survivePanic()
	checked, serving := v.assistantsOf(name)
	if serving == nil {
		return
	}
	diagnostics := diagnosticsOf(checked.text, append(checked.problems(), s.toolProblems(checked)...))
	s.mu.Lock()
	defer s.mu.Unlock()
	// If the user has typed on, the ranges are stale and another check is due.
	if f, open := s.files[name]; open && !s.unchecked[name] {
		s.problems[name] = diagnostics
		s.publish(f)
	}
}

func diagnosticsOf(text document.Text, problems []assist.Problem) (diagnostics []protocol.Diagnostic) {
	for _, p := range problems {
		diagnostics = append(diagnostics, protocol.Diagnostic{
			Range: text.Range(p.Span), Severity: severities[p.Severity],
			Source: protocol.NewOptional(serverName), Message: protocol.String(inert(p.Message)),
		})
	}
	return diagnostics
}

// fixActions offers the fixes of the problems at the cursor, or else of those on its lines.
func (v view) fixActions(at cursor) (actions []action) {
	s, _ := v.assistantsOf(at.file.uri)
	problems, reach := s.problems(), at.span
	isReached := func(p assist.Problem) bool { return p.Span.Start <= reach.End && p.Span.End >= reach.Start }
	if !slices.ContainsFunc(problems, isReached) {
		reach = at.file.text.Lines(at.span)
	}
	offered := map[assist.Fix]bool{}
	for _, p := range problems {
		for _, fix := range p.Fixes {
			if !isReached(p) || offered[fix] {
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
