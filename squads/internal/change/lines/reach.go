package lines

import (
	"math"
	"slices"
	"strings"
)

// A diff matches a common line, such as "return nil", by chance. Where a hunk takes
// away or brings in the head of a block, such lines beside it may be another block's
// by now. The doubt reaches as far as the first line that occurs only once.

// reachBelow returns the end of the lines that h may hold the head of.
func (s side) reachBelow(h Hunk) int {
	old := s.lines[h.Start:h.End]
	head := min(shallowest(old), shallowest(h.Lines))
	inParagraph := endsInNewParagraph(old) || endsInNewParagraph(h.Lines) || s.headsParagraph(h) && !blank(old[len(old)-1])
	to := h.End
	for i := to; i < min(len(s.lines), h.End+maxReach) && !s.anchored[i]; i++ {
		switch line := s.lines[i]; {
		case blank(line):
			inParagraph = false
		case depth(line) > head, inParagraph && depth(line) == head:
			to = i + 1
		default:
			return to
		}
	}
	return to
}

// reachAbove returns the start of the lines, such as decorators, that lead up to a
// head in h. What h adds to the block above reaches back to that, over blank lines.
func (s side) reachAbove(h Hunk) int {
	from := h.Start
	switch {
	case h.Start < h.End && (s.headsParagraph(h) || spansBlocks(s.lines[h.Start:min(len(s.lines), h.End+1)])):
		from = s.commonAbove(h.Start, s.lines[h.Start])
	case len(h.Lines) > 0 && leavesBlock(h.Lines):
		from = s.commonAbove(h.Start, h.Lines[0])
	}
	if depthFrom(h.Lines, 0) > depthFrom(s.lines, h.End) {
		for from > max(0, h.Start-maxReach) && blank(s.lines[from-1]) {
			from--
		}
	}
	return from
}

// movedAlong returns the first base line beyond [start, end), upwards for a step of -1,
// that is not also beside the new place of a line which was moved from there.
func (s side) movedAlong(start, end, step int) int {
	beyond, inner := end, end-1
	if step < 0 {
		beyond, inner = start-1, start
	}
	for ; start <= inner && inner < end; inner -= step {
		at, moved := s.moved[strings.TrimSpace(s.lines[inner])]
		if !moved {
			continue
		}
		for i, n := inner+step, 0; n < maxReach; i, n = i+step, n+1 {
			j := at + i - inner
			if min(i, j) < 0 || i >= len(s.lines) || j >= len(s.text) || s.lines[i] != s.text[j] {
				break
			}
			if (i-beyond)*step >= 0 && !blank(s.lines[i]) {
				beyond = i + step
			}
		}
		break
	}
	return beyond
}

// commonAbove returns the start of the common lines above base line i that are as deep as first.
func (s side) commonAbove(i int, first string) int {
	for limit := max(0, i-maxReach); i > limit && !blank(first); i-- {
		if above := s.lines[i-1]; s.anchored[i-1] || blank(above) || depth(above) != depth(first) {
			break
		}
	}
	return i
}

// headsParagraph reports whether h removes the first line that sets its paragraph apart.
func (s side) headsParagraph(h Hunk) bool {
	if !slices.ContainsFunc(s.lines[h.Start:h.End], s.distinctive) {
		return false
	}
	top := s.commonAbove(h.Start, s.lines[h.Start])
	return top == 0 || blank(s.lines[top-1])
}

// spansBlocks reports whether some lines go on into another paragraph, or a deeper block.
func spansBlocks(text []string) bool {
	return slices.ContainsFunc(text, func(line string) bool { return blank(line) || depth(line) > depth(text[0]) })
}

// leavesBlock reports whether some lines end the block or paragraph that they begin, and go on.
func leavesBlock(text []string) bool {
	return slices.ContainsFunc(text, blank) || spansBlocks(text) && depth(text[len(text)-1]) <= depth(text[0])
}

func endsInNewParagraph(text []string) bool {
	return slices.ContainsFunc(text, blank) && !blank(text[len(text)-1])
}

func shallowest(text []string) int {
	least := math.MaxInt
	for _, line := range text {
		if !blank(line) {
			least = min(least, depth(line))
		}
	}
	return least
}
