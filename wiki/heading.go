package wiki

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/markdown"
)

// A Retitling gives a heading other words.
type Retitling struct {
	Span     assist.Span // of its words in the doc
	Old, New string      // as they are written; links name it by Old
	Earlier  assist.Span // of Old, in the earlier text
}

// headingAt returns the index of the heading whose line holds an offset, or -1.
func (s *source) headingAt(offset int) int {
	return slices.IndexFunc(s.Headings, func(h markdown.Heading) bool {
		return h.Lines.Start <= offset && (offset < h.Lines.End || offset == len(s.Text) && h.Span.End == offset)
	})
}

// Retitling returns how the heading at a selection would be renamed: from what it was in an
// earlier text of the doc, to the words of it that are selected, or else to what it is now.
func (w *Wiki) Retitling(doc Doc, earlier string, selection assist.Span) (r Retitling, found bool) {
	now := w.parse(doc)
	i := now.headingAt(selection.Start)
	if i < 0 {
		return r, false
	}
	r.Span = now.Headings[i].Span
	r.Old, r.New = now.slice(r.Span), now.slice(r.Span)
	if r.Span.Holds(selection.Start) && r.Span.Holds(selection.End) && selection.End > selection.Start {
		r.New = strings.TrimSpace(now.slice(selection))
	}
	then := w.parse(Doc{File: doc.File, Language: doc.Language, Text: earlier})
	if was := formerHeading(then.Headings, now.Headings, i); was >= 0 {
		r.Earlier = then.Headings[was].Span
		r.Old = then.slice(r.Earlier)
	}
	return r, r.Old != r.New && r.New != ""
}

// formerHeading returns which of the earlier headings has become the one with an index, or -1.
// Between two headings that are in both lists, the others pair off if there are as many of each.
func formerHeading(then, now []markdown.Heading, index int) int {
	places := map[string][]int{}
	for i, h := range then {
		places[h.Text] = append(places[h.Text], i)
	}
	fromThen, fromNow := 0, 0
	for i := 0; i <= len(now); i++ {
		match := len(then)
		if i < len(now) {
			same := places[now[i].Text]
			at, inStep := slices.BinarySearch(same, fromThen+i-fromNow) // Of repeated headings, that is the likeliest.
			if !inStep {
				at, _ = slices.BinarySearch(same, fromThen)
			}
			if at == len(same) {
				continue
			}
			match = same[at]
		}
		switch {
		case i == index:
			return match
		case i > index && match-fromThen == i-fromNow:
			return fromThen + index - fromNow
		case i > index:
			return -1
		}
		fromThen, fromNow = match+1, i+1
	}
	return -1
}

// Retitle returns the edits that rename a heading and keep every link to its page leading where
// it did. Links are looked for in all pages, and in code, the project's other files, which may be nil.
func (w *Wiki) Retitle(ctx context.Context, doc Doc, r Retitling, code iter.Seq[Doc]) []Edit {
	with := func(words string) (*Wiki, *source) {
		buffers := map[string]string{}
		maps.Copy(buffers, w.buffers)
		buffers[doc.File] = doc.Text[:r.Span.Start] + words + doc.Text[r.Span.End:]
		return w.With(buffers), w.parse(Doc{File: doc.File, Language: doc.Language, Text: buffers[doc.File]})
	}
	var h retitling
	h.oldWiki, h.before = with(r.Old)
	h.newWiki, h.after = with(r.New)
	if len(h.before.Headings) != len(h.after.Headings) {
		return nil
	}
	h.fragments = h.after.fragments()
	edits := gather(ctx, w, code, Doc.MayLink, h.editsIn)
	if doc.slice(r.Span) == r.New {
		return edits
	}
	edits = slices.DeleteFunc(edits, func(e Edit) bool { return e.File == doc.File && r.Span.Holds(e.Span.Start) })
	return append(edits, Edit{Place{File: doc.File, Span: r.Span}, r.New})
}

// A retitling is a page with a heading's old words, and with its new ones.
type retitling struct {
	before, after    *source
	oldWiki, newWiki *Wiki
	fragments        []string // of after
}

func (h retitling) editsIn(s *source) (edits []Edit) {
	for _, l := range s.linksWhere(func(l link) bool { return h.editsOf(s, l) != nil }) {
		own := h.editsOf(s, l)
		if edits = append(edits, own...); l.kind != wikiLink {
			continue
		}
		// Foam repeats each link as the label of a definition.
		if defined, found := s.definitions[labelKey(s.inner(l))]; found {
			label, start := s.inner(l), l.span.Start+len("[[")
			for _, e := range slices.Backward(own) {
				label = label[:e.Span.Start-start] + e.Text + label[e.Span.End-start:]
			}
			edits = append(edits, Edit{Place{File: s.File, Span: defined.Label}, label})
		}
	}
	return inOrder(edits)
}

// editsOf returns what a link needs, in order: a new name if it calls the page by its title, and a new fragment.
func (h retitling) editsOf(s *source, l link) (edits []Edit) {
	t := h.oldWiki.target(s, l)
	if l.kind == reference || t.file != h.before.File {
		return nil
	}
	if page := h.newWiki.at(t.file); l.kind == wikiLink && page != nil && h.newWiki.target(s, l).file != t.file {
		name := page.Title()
		if linkable(name) != name || h.newWiki.resolve(name, s.File) != page {
			name = h.newWiki.nameFor(page, s.File, 1)
		}
		edits = append(edits, Edit{Place{File: s.File, Span: t.name}, name})
	}
	if t.fragment != "" {
		if e, needed := h.relink(s, l, t); needed {
			edits = append(edits, e)
		}
	}
	return edits
}

// relink returns the edit that a link to the page needs, if any. Another heading's
// link can need one too, since repeated headings are numbered.
func (h retitling) relink(s *source, l link, t target) (Edit, bool) {
	index := func(page *source) int {
		part, found := page.part(t)
		return slices.IndexFunc(page.Headings, func(h markdown.Heading) bool { return found && h.Span == part.anchor })
	}
	i := index(h.before)
	if i < 0 || index(h.after) == i {
		return Edit{}, false
	}
	span := s.lastPartOf(t, l)
	span.Start = t.name.End + strings.IndexByte(s.Text[t.name.End:span.End], '#') + 1
	text := h.fragments[i]
	isSlug := t.fragment == githubSlug(t.fragment) && t.fragment != fold(h.before.Headings[i].Text)
	if !t.byAnchor {
		if text = linkable(h.after.Headings[i].Text); isSlug || h.headingNamed(text) != i {
			text = h.after.slugs(githubSlug)[i]
		}
	}
	return Edit{Place{File: s.File, Span: span}, text}, true
}

func (h retitling) headingNamed(name string) int {
	if i, found := h.after.heading(name, -1); found {
		return i
	}
	return -1
}
