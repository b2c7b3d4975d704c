package handlers

import (
	"reflect"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/handlers/internal/document"
	"squadls/internal/assist"
	"squadls/internal/paths"
)

// diagnosticSources run on every keystroke, with the session locked.
var diagnosticSources = []func(*Session, *file) []protocol.Diagnostic{
	(*Session).taskDiagnostics,
	(*Session).problemDiagnostics,
}

func (s *Session) publishAll() {
	for _, f := range s.files {
		s.publish(f)
	}
}

func (s *Session) publish(f *file) {
	var diagnostics []protocol.Diagnostic
	for _, source := range diagnosticSources {
		diagnostics = append(diagnostics, source(s, f)...)
	}
	s.setDiagnostics(f.uri, diagnostics)
}

// publishClosed reports on files that affect the user although they are not open:
// config files, and pages that are left out of the wiki.
func (s *Session) publishClosed() {
	stale := s.closedFiles
	s.closedFiles = map[uri.URI]bool{}
	report := func(path, text string, problems ...assist.Problem) {
		if name := uri.File(path); s.fileAt(paths.Real(path)) == nil {
			s.closedFiles[name] = true
			s.setDiagnostics(name, diagnosticsOf(document.New(text, s.encoding), problems))
		}
	}
	for _, p := range s.projects {
		loaded := p.workspace.Snapshot()
		if loaded.Config != nil && p.stopWatching != nil {
			for _, f := range loaded.Config.Files {
				report(f.Path, f.Text, f.Problems...)
			}
		}
		if loaded.Wiki != nil && p.stopWatching != nil {
			for _, page := range loaded.Wiki.Skipped() {
				report(page.File, "", assist.Problem{Severity: assist.Warning, Message: page.Reason})
			}
		}
	}
	for name := range stale {
		if !s.closedFiles[name] && s.files[name] == nil {
			s.setDiagnostics(name, nil)
		}
	}
}

// setDiagnostics tells the client only what is news, so plain typing causes no traffic.
func (s *Session) setDiagnostics(name uri.URI, diagnostics []protocol.Diagnostic) {
	if reflect.DeepEqual(diagnostics, s.published[name]) {
		return
	}
	s.published[name] = diagnostics
	if len(diagnostics) == 0 {
		delete(s.published, name)
		diagnostics = []protocol.Diagnostic{}
	}
	s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: name, Diagnostics: diagnostics})
}
