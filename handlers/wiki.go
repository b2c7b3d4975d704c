package handlers

import (
	"context"
	"iter"

	"go.lsp.dev/protocol"

	"squadls/internal/assist"
	"squadls/wiki"
	"squadls/wiki/search"
)

// wikiAssistant serves every file, but asks the wiki only where there is
// Markdown or brackets: ordinary code must never wait for a scan.
var wikiAssistant = assistant{
	serves: func(s subject) bool { return !s.isTaskDocument() },
	check: func(s subject) []assist.Problem {
		if s.isMarkdown() {
			return s.wiki().Check(s.doc())
		}
		if pages := s.workspace.Snapshot().Wiki; pages != nil && s.doc().MayLink() {
			return pages.With(s.open.pageBuffers()).Check(s.doc())
		}
		return nil
	},
	explain: func(s subject, offset int) (assist.Note, bool) {
		if !s.hasBracketsNear(offset) {
			return assist.Note{}, false
		}
		return s.wiki().Withholding(s.workspace.Protects).Explain(s.doc(), offset)
	},
	complete: func(s subject, offset int) ([]assist.Completion, bool) {
		if !s.hasBracketsNear(offset) {
			return nil, false
		}
		return s.wiki().Complete(s.doc(), offset)
	},
	define: func(s subject, offset int) (assist.Place, bool) {
		if !s.hasBracketsNear(offset) {
			return assist.Place{}, false
		}
		return s.wiki().Definition(s.doc(), offset)
	},
	links: func(s subject) []assist.Link {
		if !s.doc().MayLink() {
			return nil
		}
		return s.wiki().Links(s.doc())
	},
}

func (f *file) doc() wiki.Doc {
	return wiki.Doc{File: f.path, Language: f.language, Text: f.text.String()}
}

func (f *file) isMarkdown() bool { return wiki.IsMarkdown(f.path) }

func (f *file) hasBracketsNear(offset int) bool {
	line := f.text.Slice(f.text.Lines(assist.Span{Start: offset, End: offset}))
	return f.isMarkdown() || wiki.Doc{File: f.path, Text: line}.MayLink() // In Markdown, a label may span lines.
}

// wiki returns the pages, with unsaved ones as they are in their buffers.
func (s subject) wiki() *wiki.Wiki { return s.workspace.Wiki().With(s.open.pageBuffers()) }

func (st state) pageBuffers() map[string]string {
	texts := map[string]string{}
	for _, f := range st.files {
		if f.isMarkdown() {
			texts[f.path] = f.text.String()
		}
	}
	return texts
}

// linkingCode yields the files of a workspace that may link to a page: all, or only the open ones and those at its top.
func (v view) linkingCode(ctx context.Context, root string, pages *wiki.Wiki, all bool) iter.Seq[wiki.Doc] {
	buffers := map[string]wiki.Doc{}
	for _, f := range v.files {
		if !f.isTaskDocument() && v.rootOf(f.path) == root {
			buffers[f.path] = f.doc()
		}
	}
	return v.session.open(root).LinkingCode(ctx, pages, buffers, all)
}

// references lists the backlinks of a page.
func (v view) references(ctx context.Context, params protocol.ReferenceParams) ([]protocol.Location, error) {
	s, serving := v.assistantsOf(params.TextDocument.URI)
	if serving == nil {
		return nil, nil
	}
	offset := s.offsetOf(params.Position)
	if !s.hasBracketsNear(offset) {
		return nil, nil
	}
	pages, texts := s.wiki(), v.reader()
	var locations []protocol.Location
	for _, place := range pages.References(ctx, s.doc(), offset, v.linkingCode(ctx, s.workspace.Root(), pages, true)) {
		locations = append(locations, texts.locate(place))
	}
	return locations, ctx.Err()
}

type searchWikiParams struct {
	scope
	Query string `json:"query"`
	Limit int    `json:"limit,omitzero"`
}

type pageList struct {
	Pages []search.Hit `json:"pages"`
}

func searchWiki(ctx context.Context, c call, params searchWikiParams) (pageList, error) {
	hits, err := c.workspace.SearchOpenWiki(ctx, c.pageBuffers(), params.Query, params.Limit)
	return pageList{hits}, err
}
