package lines

import (
	"slices"
	"strings"
)

// An edit is a hunk, or a part of one, with what its place depends on.
type edit struct {
	Hunk
	// from and to are the base lines whose place it puts in doubt: its own, and perhaps more.
	from, to    int
	top, bottom edge
}

// harmless returns an edit that puts no other line's place in doubt.
func harmless(h Hunk) edit { return edit{h, h.Start, h.End, kept, kept} }

// An edge says what an edit does at its first or last line, which decides what
// may lie against it.
type edge int

const (
	kept      edge = iota // the line is edited, and still recognisable
	rewritten             // each line gives way to one other
	removed
	added // a new line, which belongs with the one beyond
)

// fits reports whether two edits can meet with no doubt about either's place.
func (e edge) fits(other edge) bool { return e == kept || other == kept || e == other && e != added }

// A base is the text that both sides began with.
type base struct {
	lines []string
	count map[string]int // of each line, trimmed
	uses  map[string]int // of each name
}

func newBase(lines []string) base {
	b := base{lines, map[string]int{}, map[string]int{}}
	for _, line := range lines {
		b.count[strings.TrimSpace(line)]++
		for _, name := range names(line) {
			b.uses[name]++
		}
	}
	return b
}

// distinctive reports whether a line stands for one place in the base.
func (b base) distinctive(line string) bool {
	return b.count[strings.TrimSpace(line)] == 1 && hasName(line)
}

// A side is one party's version of the base.
type side struct {
	base
	text     []string
	anchored map[int]bool   // the base lines that stand only once in both texts, perhaps edited
	moved    map[string]int // where it adds each distinctive line that it removes elsewhere
}

// edits returns what turns the base into text, in order.
func (b base) edits(text []string) (edits []edit) {
	s := side{b, text, map[int]bool{}, map[string]int{}}
	unique := anchors(b.lines, text)
	for _, anchor := range unique {
		s.anchored[anchor.a] = hasName(b.lines[anchor.a])
	}
	sliders := compare(b.lines, text, unique)
	gone := map[string]bool{}
	for _, h := range sliders {
		for _, line := range b.lines[h.Start:h.End] {
			gone[strings.TrimSpace(line)] = b.distinctive(line)
		}
	}
	for _, h := range sliders {
		for j, line := range h.Lines {
			if line = strings.TrimSpace(line); gone[line] {
				s.moved[line] = h.At + j
			}
		}
	}
	for _, h := range sliders {
		edits = append(edits, s.split(h)...)
	}
	b.spanLineComments(edits)
	for _, c := range blockComments {
		s.spanBlockComment(c, edits)
	}
	return edits
}

func (s side) moves(line string) bool {
	_, moved := s.moved[strings.TrimSpace(line)]
	return moved
}

// split takes the lines that are merely edited off both ends of a hunk, each as an edit of its own.
func (s side) split(h slider) []edit {
	if s.rewords(h.Hunk) {
		return []edit{harmless(h.Hunk)}
	}
	var above, below []edit
	pair := func(i, j int) edit {
		s.anchored[i] = s.distinctive(s.lines[i])
		return harmless(Hunk{i, i + 1, h.At + j, h.Lines[j : j+1]})
	}
	for s.pairsUp(h.Hunk, h.Start, 0) {
		above = append(above, pair(h.Start, 0))
		h.Start, h.At, h.Lines = h.Start+1, h.At+1, h.Lines[1:]
	}
	for last := len(h.Lines) - 1; s.pairsUp(h.Hunk, h.End-1, last); last-- {
		below = append(below, pair(h.End-1, last))
		h.End, h.Lines = h.End-1, h.Lines[:last]
	}
	if h.Start < h.End || len(h.Lines) > 0 {
		above = append(above, s.whole(h))
	}
	slices.Reverse(below)
	return append(above, below...)
}

// maxRivals is the longest hunk in which a line is compared with all others.
const maxRivals = 40

// pairsUp reports whether h's new line j is base line i after an edit. If h
// changes the number of lines, no other line of it may be as likely.
func (s side) pairsUp(h Hunk, i, j int) bool {
	if h.Start == h.End || len(h.Lines) == 0 || !s.resembles(s.lines[i], h.Lines[j]) || toggled(s.lines[i], h.Lines[j]) {
		return false
	}
	if h.growth() == 0 {
		return true
	}
	if max(h.End-h.Start, len(h.Lines)) > maxRivals {
		return false
	}
	likely := 0
	for _, line := range h.Lines {
		if s.resembles(s.lines[i], line) {
			likely++
		}
	}
	for _, line := range s.lines[h.Start:h.End] {
		if s.resembles(line, h.Lines[j]) {
			likely++
		}
	}
	return likely == 2
}

// resembles reports whether a line is an old one after an edit: it stays where it
// was, at the same depth, and keeps most of the names that set it apart.
func (s side) resembles(old, line string) bool {
	if indentation(old) != indentation(line) || s.moves(old) || s.moves(line) {
		return false
	}
	has := map[string]bool{}
	for _, name := range names(line) {
		has[name] = true
	}
	balance := 0.0
	for _, name := range names(old) {
		weight := 1 / float64(s.uses[name])
		if !has[name] {
			weight = -weight
		}
		balance += weight
	}
	return balance > 0
}

// rewords reports whether h only changes what is in quotes in one statement. The head
// of a block does not count, since its string may be all that names the block.
func (s side) rewords(h Hunk) bool {
	if h.End-h.Start != 1 || len(h.Lines) != 1 {
		return false
	}
	old, line := s.lines[h.Start], h.Lines[0]
	isHead := strings.Trim(lead(old), `"'`) != "" || depthFrom(s.lines, h.End) > depth(old)
	return !isHead && !s.moves(old) && !s.moves(line) && withoutStrings(old) == withoutStrings(line)
}

// padsEnd reports whether h only adds blank lines at the end of the text, where they belong with no line.
func (b base) padsEnd(h Hunk) bool { return h.Start == len(b.lines) && allBlank(h.Lines) }

// whole describes a hunk in which no line can be followed.
func (s side) whole(h slider) edit {
	if s.padsEnd(h.Hunk) {
		return harmless(h.Hunk)
	}
	e := edit{Hunk: h.Hunk, from: h.Start - h.up, to: h.End, top: added, bottom: added}
	inPlace := func(old, line string) bool {
		return indentation(old) == indentation(line) && !blank(old) && !blank(line) && !s.moves(old) && !s.moves(line)
	}
	switch {
	case len(h.Lines) == 0:
		e.top, e.bottom = removed, removed
	case slices.EqualFunc(s.lines[h.Start:h.End], h.Lines, inPlace):
		e.top, e.bottom = rewritten, rewritten
	}
	if from := min(s.reachAbove(h.Hunk), s.movedAlong(h.Start, h.End, -1)+1); from < e.from {
		e.from, e.top = from, added
	}
	if to := max(s.reachBelow(h.Hunk), s.movedAlong(h.Start, h.End, 1)); to > e.to {
		e.to, e.bottom = to, added
	}
	return e
}
