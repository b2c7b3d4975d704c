package wiki

import (
	"context"
	"iter"
	"slices"
	"strings"

	"squadls/internal/markdown"
)

// References returns the links to the page or section that is linked under the
// cursor, or else to the page that the cursor is in. They are looked for in all
// pages, and in code, the project's other files, which may be nil.
func (w *Wiki) References(ctx context.Context, doc Doc, offset int, code iter.Seq[Doc]) []Place {
	s := parse(doc)
	wanted := target{file: doc.File}
	if link, ok := s.linkAt(offset); ok {
		wanted = w.target(s, link)
	} else if !w.Holds(doc.File) {
		return nil
	}
	if wanted.file == "" {
		return nil
	}
	isWanted := func(t target) bool { return t.file == wanted.file && !t.isOwn() }
	if page := readerOf(s).read(wanted); page != nil && wanted.fragment != "" {
		if part, found := page.section(wanted.fragment); found {
			isWanted = func(t target) bool {
				if t.file != wanted.file || t.fragment == "" {
					return false
				}
				other, found := page.section(t.fragment)
				return found && other.anchor == part.anchor
			}
		}
	}
	return gather(ctx, w, code, func(doc Doc) (places []Place) {
		if !strings.Contains(doc.Text, "[[") {
			return nil
		}
		s := parse(doc)
		for _, link := range s.linksWhere(func(link markdown.WikiLink) bool { return isWanted(w.target(s, link)) }) {
			places = append(places, Place{File: doc.File, Span: link.Span})
		}
		return places
	})
}

// gather returns what find finds in every page and then in code. It calls find concurrently.
func gather[T any](ctx context.Context, w *Wiki, code iter.Seq[Doc], find func(Doc) []T) []T {
	pages := w.Pages()
	found := make([][]T, len(pages))
	inParallel(ctx, pages, func(i int, p *Page) {
		if text, err := p.Read(); err == nil { // What cannot be read has no links.
			found[i] = find(Doc{File: p.File, Language: "markdown", Text: text})
		}
	})
	if code != nil {
		for doc := range code {
			if ctx.Err() != nil {
				break
			}
			if w.at(doc.File) == nil {
				found = append(found, find(doc))
			}
		}
	}
	return slices.Concat(found...)
}
