package handlers

import (
	"fmt"
	"maps"
	"os"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/handlers/internal/document"
	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/textfile"
	"squadls/squads/editors"
)

// A file is one version of an open buffer.
type file struct {
	uri      uri.URI
	path     string // with symlinks resolved
	language string
	version  int32
	text     document.Text
	saved    editors.Saved
	linked   string                 // a Markdown file's text with the headings that links are taken to name
	marks    map[string]assist.Span // by task: where its delegated text is now
}

func (s *Session) didOpen(params protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	if !item.URI.IsFile() {
		return nil // The squad works on files.
	}
	f := &file{
		uri:      item.URI,
		path:     paths.Real(item.URI.FsPath()),
		language: string(item.LanguageID),
		version:  item.Version,
		text:     document.New(item.Text, s.encoding),
	}
	f.saved = editors.AtOpen(f.path, f.text.String())
	if f.isMarkdown() {
		f.linked = f.text.String()
	}
	f = f.marking(maps.Values(s.tasks))
	s.files[f.uri] = f
	s.listEdited()
	s.publish(f)
	s.checkSoon(f.affects)
	s.publishClosed()
	if len(s.folders) == 0 && !f.isTaskDocument() {
		s.openLocked(s.rootOf(f.path))
	}
	return nil
}

// didChangeParams stands in for the protocol's type, which reads a null range as 0:0.
type didChangeParams struct {
	TextDocument   protocol.VersionedTextDocumentIdentifier `json:"textDocument"`
	ContentChanges []struct {
		Range *protocol.Range `json:"range"`
		Text  string          `json:"text"`
	} `json:"contentChanges"`
}

func (s *Session) didChange(params didChangeParams) error {
	previous, ok := s.files[params.TextDocument.URI]
	if !ok {
		return nil
	}
	f := *previous
	f.saved = f.saved.Refresh(f.text.String())
	f.version, f.marks = params.TextDocument.Version, maps.Clone(f.marks)
	for _, change := range params.ContentChanges {
		edit := document.Edit{Span: assist.Span{End: len(f.text.String())}, New: change.Text}
		if change.Range != nil {
			edit.Span = f.text.Span(*change.Range)
		}
		if len(f.marks) > 0 {
			parts := f.text.Refine(edit)
			for id, span := range f.marks {
				f.marks[id] = document.Follow(span, parts)
			}
		}
		f.text = f.text.Apply(edit)
		for e := range s.expected {
			e.observe(&f)
		}
	}
	f.saved = f.saved.Typed(f.text.String())
	if s.files[f.uri] = &f; f.edited() != previous.edited() {
		s.listEdited()
	}
	s.publish(&f)
	s.checkSoon(f.affects)
	return nil
}

func (s *Session) didClose(params protocol.DidCloseTextDocumentParams) error {
	f, open := s.files[params.TextDocument.URI]
	if !open {
		return nil
	}
	delete(s.files, f.uri)
	delete(s.problems, f.uri)
	s.editsEnded(f)
	s.checkSoon(f.affects)
	s.setDiagnostics(params.TextDocument.URI, nil)
	s.publishClosed()
	return nil
}

// fileAt returns the buffer for path, or nil. If symlinks give it several, it is always the same one.
func (st state) fileAt(path string) *file {
	var found *file
	for _, f := range st.files {
		if f.path == path && (found == nil || f.uri < found.uri) {
			found = f
		}
	}
	return found
}

// read returns an open file, or else the one on disk as an editor would show it.
func (v view) read(name uri.URI) (*file, error) {
	if f, ok := v.files[name]; ok {
		return f, nil
	}
	if !name.IsFile() {
		return nil, fault.Invalid.Errorf("%s is not a file; save it in the project first", name)
	}
	path := paths.Real(name.FsPath())
	if f := v.fileAt(path); f != nil {
		return f, nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, fault.NotFound.Errorf("there is no file %s", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the file: %w", err)
	}
	text, _ := textfile.Decode(content)
	return &file{uri: name, path: path, text: document.New(text, v.session.encoding)}, nil
}
