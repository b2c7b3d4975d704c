package wiki

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"squadls/internal/assist"
)

// A section is a page, or the part of it under a heading, or a block.
type section struct {
	name   string      // of the heading or block
	anchor assist.Span // where the cursor goes
	start  int         // of the heading's line
	body   assist.Span
}

// section finds what a link names after its first #: "Heading", "Outer#Inner" or "^block".
func (s *source) section(fragment string) (section, bool) {
	if fragment == "" {
		return s.opening(), true
	}
	if id, isBlock := strings.CutPrefix(lastPart(fragment), "^"); isBlock {
		block, found := s.anchors().blocks[fold(id)]
		return section{name: "^" + id, anchor: assist.Span{Start: block.Start, End: block.Start}, start: block.Start, body: block}, found
	}
	i, found := s.nestedHeading(fragment)
	if !found {
		if i, found = s.heading(fragment, -1); !found { // The # may be part of it, as in "C# tips".
			return section{}, false
		}
	}
	return s.sectionUnder(i), true
}

// sectionUnder returns the section of the heading with an index.
func (s *source) sectionUnder(i int) section {
	h := s.Headings[i]
	return section{name: h.Text, anchor: h.Span, start: h.Lines.Start, body: assist.Span{Start: h.Lines.End, End: max(h.Lines.End, s.anchors().ends[i])}}
}

func lastPart(fragment string) string { return fragment[strings.LastIndexByte(fragment, '#')+1:] }

// opening is the whole page, with a body that leaves out the title.
func (s *source) opening() section {
	body := assist.Span{Start: s.Body, End: len(s.Text)}
	if len(s.Headings) > 0 {
		if h := s.Headings[0]; h.Level == 1 && strings.TrimSpace(s.Text[s.Body:h.Lines.Start]) == "" {
			body.Start = h.Lines.End
		}
	}
	return section{start: s.Body, body: body}
}

func (s *source) nestedHeading(fragment string) (i int, found bool) {
	i = -1
	for part := range strings.SplitSeq(fragment, "#") {
		if i, found = s.heading(strings.TrimSpace(part), i); !found {
			break
		}
	}
	return i, found
}

// heading returns the index of the first heading of a name under another, or anywhere if under is -1.
func (s *source) heading(name string, under int) (int, bool) {
	for _, key := range []string{fold(name), slug(name)} {
		found := s.anchors().headings[key]
		if at, _ := slices.BinarySearch(found, under+1); at < len(found) &&
			(under < 0 || s.Headings[found[at]].Lines.Start < s.anchors().ends[under]) {
			return found[at], true
		}
	}
	return 0, false
}

// anchors makes finding a section cheap, however many a page has.
type anchors struct {
	headings map[string][]int       // indices, by each spelling
	ends     []int                  // of each heading's section
	blocks   map[string]assist.Span // by folded id
}

func (s *source) indexAnchors() anchors {
	a := anchors{map[string][]int{}, make([]int, len(s.Headings)), map[string]assist.Span{}}
	for _, block := range slices.Backward(s.Blocks) {
		a.blocks[fold(block.ID)] = block.Span
	}
	var open []int // the sections that have not ended
	for i, h := range s.Headings {
		for len(open) > 0 && s.Headings[open[len(open)-1]].Level >= h.Level {
			a.ends[open[len(open)-1]], open = h.Lines.Start, open[:len(open)-1]
		}
		a.ends[i], open = len(s.Text), append(open, i)
		keys := []string{fold(h.Text), slug(h.Text), fold(h.ID)}
		if written := slug(s.slice(h.Span)); written != slug(h.Text) { // such as Option<T>, which reads as HTML
			keys = append(keys, written)
		}
		if repeats := len(a.headings[slug(h.Text)]); repeats > 0 {
			keys = append(keys, slug(h.Text)+strconv.Itoa(repeats)) // as GitHub numbers them
		}
		for _, key := range keys {
			if strings.TrimSpace(key) != "" {
				a.headings[key] = append(a.headings[key], i)
			}
		}
	}
	return a
}

// slug keeps what all tools' ways to spell a heading agree on. It starts with a
// line break, as no heading does.
func slug(heading string) string {
	return "\n" + strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			return r
		}
		return -1
	}, fold(heading))
}
