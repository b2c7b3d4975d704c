package wiki

import (
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/markdown"
)

// An Excerpt is a page, or the section of it that has a Heading.
type Excerpt struct{ Path, Heading, Text string }

// Linked returns what the wikilinks within a span lead to, each once. Their texts
// share maxBytes, and one that is cut short says so.
func (w *Wiki) Linked(doc Doc, within assist.Span, maxBytes int) (excerpts []Excerpt) {
	const minBytes, cutShort = 200, "\n[cut short; wiki_read has the rest]"
	s := w.parse(doc)
	pages, seen := w.readerOf(s), map[[2]string]bool{}
	for _, l := range s.linksWhere(func(l link) bool { return l.kind == wikiLink && l.span.Start < within.End && within.Start < l.span.End }) {
		t := w.target(s, l)
		if t.page == nil || t.isOwn() || len(excerpts) >= max(1, maxBytes/minBytes) {
			continue
		}
		page := pages.read(t)
		if page == nil {
			continue
		}
		part, _ := page.nearestPart(t)
		if key := [2]string{t.file, part.name}; !seen[key] && !seen[[2]string{t.file, ""}] {
			seen[key] = true
			excerpts = append(excerpts, Excerpt{t.page.Path, part.name, strings.TrimSpace(page.Text[part.start:part.body.End])})
		}
	}
	// The shortest go first, so that what they leave of their shares goes to the longer.
	bySize := make([]*Excerpt, len(excerpts))
	for i := range excerpts {
		bySize[i] = &excerpts[i]
	}
	slices.SortStableFunc(bySize, func(a, b *Excerpt) int { return len(a.Text) - len(b.Text) })
	for i, e := range bySize {
		if share := maxBytes / (len(bySize) - i); len(e.Text) > share {
			if e.Text, _ = markdown.Clip(e.Text, share-len(cutShort)); e.Text != "" {
				e.Text += cutShort
			}
		}
		maxBytes -= len(e.Text)
	}
	return excerpts
}
