package handlers

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/internal/assist"
	"squadls/workspace"
)

// assistants help with the kinds of text that are squadls' own. Everywhere else
// they have nothing to say, which leaves the user's other servers undisturbed.
var assistants = []assistant{skillAssistant, mentionAssistant, configAssistant, wikiAssistant}

// An assistant serves some files. It leaves nil what it does not do.
type assistant struct {
	serves   func(subject) bool
	check    func(subject) []assist.Problem
	explain  func(s subject, offset int) (assist.Note, bool)
	complete func(s subject, offset int) (items []assist.Completion, incomplete bool)
	define   func(s subject, offset int) (assist.Place, bool)
	links    func(subject) []assist.Link
}

// A subject is an open file in its workspace.
type subject struct {
	*file
	content   string
	workspace *workspace.Workspace
	open      state // for other buffers
}

// assistantsOf returns an open file and those who serve it.
func (v view) assistantsOf(name uri.URI) (s subject, serving []assistant) {
	f, open := v.files[name]
	if !open {
		return s, nil
	}
	root := v.rootOf(f.path)
	v.session.mu.Lock()
	s = subject{f, f.text.String(), v.session.projectAt(root).workspace, v.state}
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

func (f *file) rangeOf(span assist.Span) protocol.Range { return f.text.Range(span) }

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
	var list protocol.CompletionList
	for _, a := range serving {
		if a.complete == nil {
			continue
		}
		offers, incomplete := a.complete(s, s.offsetOf(params.Position))
		list.IsIncomplete = list.IsIncomplete || incomplete
		for _, c := range offers {
			item := protocol.CompletionItem{
				Label: c.Label, Kind: protocol.CompletionItemKindReference, Detail: protocol.NewOptional(sentence(c.Detail)),
				SortText: protocol.NewOptional(fmt.Sprintf("%04d", len(list.Items))),
				TextEdit: &protocol.TextEdit{Range: s.rangeOf(c.Span), NewText: c.Text},
			}
			if c.Doc != "" {
				item.Documentation = markup(c.Doc)
			}
			list.Items = append(list.Items, item)
		}
	}
	if list.Items == nil {
		return nil, nil
	}
	return &list, nil
}

func (v view) documentLinks(_ context.Context, params protocol.DocumentLinkParams) ([]protocol.DocumentLink, error) {
	s, serving := v.assistantsOf(params.TextDocument.URI)
	links, linked := []protocol.DocumentLink{}, map[int]bool{}
	for _, a := range serving {
		if a.links == nil {
			continue
		}
		for _, link := range a.links(s) {
			if linked[link.Span.End] { // A skill's link is a Markdown link too.
				continue
			}
			linked[link.Span.End] = true
			target := uri.File(link.Path)
			if link.Line > 0 {
				target += uri.URI(fmt.Sprint("#L", link.Line))
			}
			links = append(links, protocol.DocumentLink{Range: s.rangeOf(link.Span), Target: &target})
		}
	}
	return links, nil
}

func (v view) definition(_ context.Context, params protocol.DefinitionParams) (*protocol.Location, error) {
	s, serving := v.assistantsOf(params.TextDocument.URI)
	for _, a := range serving {
		if a.define == nil {
			continue
		}
		if place, ok := a.define(s, s.offsetOf(params.Position)); ok {
			return new(v.reader().locate(place)), nil
		}
	}
	return nil, nil
}
