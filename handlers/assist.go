package handlers

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/handlers/internal/document"
	"squadls/internal/assist"
	"squadls/internal/workspace"
)

// assistants help with the kinds of text that are squadls' own. Everywhere else
// they have nothing to say, which leaves the user's other servers undisturbed.
var assistants = []assistant{skillAssistant, mentionAssistant, configAssistant}

// An assistant serves some files. It leaves nil what it does not do.
type assistant struct {
	serves func(subject) bool
	// check runs on every keystroke, with the session locked, so it must not wait for a scan.
	check    func(subject) []assist.Problem
	explain  func(s subject, offset int) (assist.Note, bool)
	complete func(s subject, offset int) []assist.Completion
	links    func(subject) []assist.Link
}

// A subject is an open file in its workspace.
type subject struct {
	*file
	content   string
	workspace *workspace.Workspace
}

func (s *Session) subjectLocked(f *file) subject {
	return subject{f, f.text.String(), s.projectAt(s.rootOf(f.path)).workspace}
}

// assistantsOf returns an open file and those who serve it.
func (v view) assistantsOf(name uri.URI) (s subject, serving []assistant) {
	f, open := v.files[name]
	if !open {
		return s, nil
	}
	v.session.mu.Lock()
	s = v.session.subjectLocked(f)
	v.session.mu.Unlock()
	return s, s.assistants()
}

func (s subject) assistants() (serving []assistant) {
	for _, a := range assistants {
		if a.serves(s) {
			serving = append(serving, a)
		}
	}
	return serving
}

func (f *file) offsetOf(position protocol.Position) int {
	return f.text.Span(protocol.Range{Start: position, End: position}).Start
}

func (f *file) rangeOf(span assist.Span) protocol.Range { return f.text.Range(document.Span(span)) }

func markup(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

func (v view) hover(_ context.Context, params protocol.HoverParams) (*protocol.Hover, error) {
	s, serving := v.assistantsOf(params.TextDocument.URI)
	for _, a := range serving {
		if a.explain == nil {
			continue
		}
		if note, ok := a.explain(s, s.offsetOf(params.Position)); ok {
			return &protocol.Hover{Contents: markup(note.Markdown), Range: new(s.rangeOf(note.Span))}, nil
		}
	}
	return nil, nil
}

func (v view) completion(_ context.Context, params protocol.CompletionParams) (*protocol.CompletionList, error) {
	s, serving := v.assistantsOf(params.TextDocument.URI)
	var items []protocol.CompletionItem
	for _, a := range serving {
		if a.complete == nil {
			continue
		}
		for _, c := range a.complete(s, s.offsetOf(params.Position)) {
			item := protocol.CompletionItem{
				Label: c.Label, Kind: protocol.CompletionItemKindProperty, Detail: protocol.NewOptional(sentence(c.Detail)),
				TextEdit: &protocol.TextEdit{Range: s.rangeOf(c.Span), NewText: c.Text},
			}
			if c.Doc != "" {
				item.Documentation = markup(c.Doc)
			}
			items = append(items, item)
		}
	}
	if items == nil {
		return nil, nil
	}
	return &protocol.CompletionList{Items: items}, nil
}

func (v view) documentLinks(_ context.Context, params protocol.DocumentLinkParams) ([]protocol.DocumentLink, error) {
	s, serving := v.assistantsOf(params.TextDocument.URI)
	links := []protocol.DocumentLink{}
	for _, link := range s.links(serving) {
		links = append(links, protocol.DocumentLink{Range: s.rangeOf(link.Span), Target: new(uri.File(link.Path))})
	}
	return links, nil
}

// definition follows a link, for editors that have no document links.
func (v view) definition(_ context.Context, params protocol.DefinitionParams) (*protocol.Location, error) {
	s, serving := v.assistantsOf(params.TextDocument.URI)
	for _, link := range s.links(serving) {
		if link.Span.Holds(s.offsetOf(params.Position)) {
			return &protocol.Location{URI: uri.File(link.Path)}, nil
		}
	}
	return nil, nil
}

func (s subject) links(serving []assistant) (links []assist.Link) {
	for _, a := range serving {
		if a.links != nil {
			links = append(links, a.links(s)...)
		}
	}
	return links
}
