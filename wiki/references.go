package wiki

import (
	"context"
	"iter"
	"slices"
)

// References returns the links to the page or section that is linked under the
// cursor, or else to the subheading or page that the cursor is in. They are looked for in all
// pages, and in code, the project's other files, which may be nil.
func (w *Wiki) References(ctx context.Context, doc Doc, offset int, code iter.Seq[Doc]) []Place {
	s := w.parse(doc)
	wanted := target{file: doc.File}
	if l, ok := s.linkAt(offset); ok {
		wanted = w.target(s, l)
	} else if !doc.isMarkdown() {
		return nil
	} else if i := s.headingAt(offset); i >= 0 && s.Headings[i].Level > 1 {
		wanted.fragment, wanted.byAnchor = unescape(s.fragments()[i]), true
	}
	if wanted.file == "" {
		return nil
	}
	isWanted := func(t target) bool { return t.file == wanted.file && !t.isOwn() }
	if page := w.readerOf(s).read(wanted); page != nil && wanted.fragment != "" {
		if part, found := page.nearestPart(wanted); found {
			isWanted = func(t target) bool {
				if t.file != wanted.file || t.fragment == "" {
					return false
				}
				other, found := page.nearestPart(t)
				return found && other.anchor == part.anchor
			}
		}
	}
	return gather(ctx, w, code, Doc.MayLink, func(s *source) (places []Place) {
		used := s.usedDefinitions() // The links that use them stand for them.
		for _, l := range s.linksWhere(func(l link) bool { return (l.kind != definition || !used[l.target]) && isWanted(w.target(s, l)) }) {
			places = append(places, Place{File: s.File, Span: l.span})
		}
		return places
	})
}

// gather returns what find finds in every page and then in code, where there may be a link. It calls find concurrently.
func gather[T any](ctx context.Context, w *Wiki, code iter.Seq[Doc], mayLink func(Doc) bool, find func(*source) []T) []T {
	pages := w.Pages()
	found := make([][]T, len(pages))
	search := func(doc Doc) []T {
		if !mayLink(doc) {
			return nil
		}
		return find(w.parse(doc))
	}
	inParallel(ctx, pages, func(i int, p *Page) {
		if text, err := p.Read(); err == nil { // What cannot be read has no links.
			found[i] = search(Doc{File: p.File, Language: "markdown", Text: text})
		}
	})
	if code != nil {
		for doc := range code {
			if ctx.Err() != nil {
				break
			}
			if w.at(doc.File) == nil {
				found = append(found, search(doc))
			}
		}
	}
	return slices.Concat(found...)
}
