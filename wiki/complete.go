package wiki

import (
	"cmp"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/markdown"
)

const maxCompletions = 50

// Complete offers pages after [[, files after ](, headings after # and blocks
// after #^. It is incomplete whenever typing on could bring other items.
func (w *Wiki) Complete(doc Doc, offset int) (items []assist.Completion, incomplete bool) {
	if start, found := destinationBefore(doc, offset); found {
		return w.completeDestination(doc, start, offset), true
	}
	from := max(0, offset-markdown.MaxLinkBytes)
	open := strings.LastIndex(doc.Text[from:offset], "[[")
	if open < 0 {
		return nil, false
	}
	open += from
	start := open + len("[[")
	if pipe := strings.IndexByte(doc.Text[start:offset], '|'); pipe >= 0 && w.siteOf(doc.File).hosted && !strings.Contains(doc.Text[start:offset], "]") {
		start += pipe + 1
	}
	typed := doc.Text[start:offset]
	if strings.ContainsAny(typed, "]|\r\n") || strings.HasPrefix(typed, " ") {
		return nil, false
	}
	s := w.parse(doc)
	if !slices.Contains(s.Brackets, open) && (s.isMarkdown() || len(s.comments().Prose([]int{open})) == 0) {
		return nil, false
	}

	stops := "#|"
	if hash := strings.LastIndexByte(typed, '#'); hash >= 0 {
		t := w.target(s, link{span: assist.Span{Start: open, End: open + len("[[]]")}, target: assist.Span{Start: start, End: start + hash + 1}})
		if page := w.readerOf(s).read(t); page != nil {
			items, incomplete = page.completeFragment(strings.TrimSuffix(t.fragment, "#"), typed[hash+1:])
		}
		start, stops = start+hash+1, "|"
	} else {
		items, incomplete = w.completeName(typed, doc.File), true
	}
	end, closer := restOfName(doc.Text, offset, stops)
	for i := range items {
		items[i].Span, items[i].Text = assist.Span{Start: start, End: end}, items[i].Text+closer
	}
	return items, incomplete
}

// restOfName returns where the name being typed ends, and the brackets that its link lacks.
func restOfName(text string, offset int, stops string) (end int, closer string) {
	rest := text[offset:min(len(text), offset+markdown.MaxLinkBytes)]
	rest = rest[:strings.IndexAny(rest+"\n", "[\r\n")]
	inner, _, closed := strings.Cut(rest, "]]")
	switch {
	case closed:
		return offset + len(strings.TrimSuffix(inner[:strings.IndexAny(inner+"|", stops)], `\`)), ""
	case strings.HasPrefix(rest, "]"):
		return offset + 1, "]]"
	}
	return offset, "]]"
}

func (w *Wiki) completeName(typed, from string) (items []assist.Completion) {
	matches := best{limit: maxCompletions}
	if key := fold(typed); isRelative(typed) {
		matches = w.relativeMatches(key, from)
	} else if strings.Contains(typed, "/") {
		for p := range w.all {
			matches.offer(p, "", p.key, key)
		}
	} else {
		matches = w.matches(key, maxCompletions)
	}
	for _, m := range matches.kept {
		name := w.nameFor(m.page, from, 1)
		item := assist.Completion{Label: cmp.Or(m.label, name), Detail: m.page.Path, Doc: markdown.Text(m.page.Title()), Text: name}
		if isRelative(typed) {
			item.Text = m.label
		} else if !strings.Contains(fold(item.Label), fold(typed)) {
			item.Label = trimExtension(m.page.Path)
		}
		items = append(items, item)
	}
	return items
}

// relativeMatches returns the pages under the folder that a path such as "../a" has reached.
func (w *Wiki) relativeMatches(key, from string) best {
	matches := best{limit: maxCompletions}
	for p := range w.all {
		if strings.HasPrefix(p.nameKey(), lastSegment(key)) || strings.Contains(p.key, strings.TrimLeft(key, "./")) {
			if name := w.relativeName(p, from); strings.HasPrefix(fold(name), key) {
				matches.offer(p, name, fold(name), key)
			}
		}
	}
	return matches
}

// completeFragment offers a page's blocks, or its headings, within the section outer.
func (s *source) completeFragment(outer, typed string) (items []assist.Completion, incomplete bool) {
	within, found := s.section(outer)
	if !found {
		return nil, false
	}
	if outer == "" {
		within.body.Start = 0
	}
	query := fold(typed)
	offer := func(at int, name, detail string) {
		if len(items) <= maxCompletions && within.body.Holds(at) && name != "" && strings.Contains(fold(name), query) {
			items = append(items, assist.Completion{Label: name, Detail: detail, Text: name})
		}
	}
	if strings.HasPrefix(typed, "^") {
		for _, block := range s.Blocks {
			const detailBytes = 80
			start, _ := markdown.Clip(s.slice(block.Span), detailBytes)
			offer(block.Span.Start, "^"+block.ID, strings.Join(strings.Fields(start), " "))
		}
	} else {
		for _, h := range s.Headings {
			offer(h.Span.Start, linkable(h.Text), strings.Repeat("#", h.Level)+" "+h.Text)
		}
	}
	// With nothing typed, a ^ may yet ask for blocks.
	return items[:min(len(items), maxCompletions)], typed == "" || len(items) > maxCompletions
}

// linkable spells a heading without what would end a link early.
func linkable(heading string) string {
	return strings.Join(strings.FieldsFunc(heading, func(r rune) bool { return strings.ContainsRune(" |[]^", r) }), " ")
}
