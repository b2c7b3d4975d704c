package handlers

import (
	"reflect"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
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
