// Package lines compares texts line by line, and merges two sets of edits to one.
// The merge refuses more than git's where a line's place is in doubt, and less
// where both sides only edited neighbouring lines.
package lines

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A Hunk replaces the old lines [Start, End) with others.
type Hunk struct {
	Start, End int
	At         int // where Lines begins in the new text
	Lines      []string
}

// growth is how many lines longer h makes the text.
func (h Hunk) growth() int { return len(h.Lines) - (h.End - h.Start) }

// Diff returns the hunks that turn a into b, in order and with an unchanged
// line between any two.
func Diff(a, b []string) []Hunk {
	var hunks []Hunk
	for _, s := range compare(a, b, anchors(a, b)) {
		hunks = append(hunks, s.Hunk)
	}
	return hunks
}

// compare is Diff with the room that each hunk has to slide.
//
// The library gives up after about a hundred edits and reports the rest as one
// replacement, which would conflict with everything. So it is asked only about
// the gaps between anchors, and asked again about whatever it leaves.
func compare(a, b []string, anchors []pair) []slider {
	var edits []lcs.Diff
	var from pair
	for _, to := range append(slices.Clip(anchors), pair{len(a), len(b)}) {
		edits = refine(edits, a, b, lcs.Diff{Start: from.a, End: to.a, ReplStart: from.b, ReplEnd: to.b})
		from = pair{to.a + 1, to.b + 1}
	}
	return place(join(edits, a, b), a, b)
}

// A pair is one line's place in the old text and in the new.
type pair struct{ a, b int }

// anchors returns the longest run, in order on both sides, of lines that occur
// once in each text.
func anchors(a, b []string) []pair {
	type tally struct{ inA, inB, placeInB int }
	tallies := make(map[string]tally, len(a))
	for _, line := range a {
		tallies[line] = tally{inA: tallies[line].inA + 1}
	}
	for j, line := range b {
		if t, ok := tallies[line]; ok {
			tallies[line] = tally{t.inA, t.inB + 1, j}
		}
	}
	type link struct {
		pair
		previous *link
	}
	tails := []*link{nil} // tails[n] ends the best run of n pairs
	for i, line := range a {
		t := tallies[line]
		if t.inA != 1 || t.inB != 1 {
			continue
		}
		n := sort.Search(len(tails)-1, func(n int) bool { return tails[n+1].b > t.placeInB })
		if n+1 == len(tails) {
			tails = append(tails, nil)
		}
		tails[n+1] = &link{pair{i, t.placeInB}, tails[n]}
	}
	var run []pair
	for l := tails[len(tails)-1]; l != nil; l = l.previous {
		run = append(run, l.pair)
	}
	slices.Reverse(run)
	return run
}

// refine appends the smaller edits that e consists of.
func refine(edits []lcs.Diff, a, b []string, e lcs.Diff) []lcs.Diff {
	old, repl := a[e.Start:e.End], b[e.ReplStart:e.ReplEnd]
	if slices.Equal(old, repl) {
		return edits
	}
	if len(old) == 0 || len(repl) == 0 {
		return append(edits, e)
	}
	parts := lcs.DiffLines(old, repl)
	if len(parts) == 1 && parts[0] == (lcs.Diff{End: len(old), ReplEnd: len(repl)}) {
		parts = diffShared(old, repl)
	}
	for _, p := range parts {
		p = lcs.Diff{Start: e.Start + p.Start, End: e.Start + p.End, ReplStart: e.ReplStart + p.ReplStart, ReplEnd: e.ReplStart + p.ReplEnd}
		if p == e {
			return append(edits, e)
		}
		edits = refine(edits, a, b, p)
	}
	return edits
}

// diffShared trims a and b to their first and last shared lines, which gets the
// library past long runs of new text at both ends.
func diffShared(a, b []string) []lcs.Diff {
	startA, endA := sharedSpan(a, b)
	startB, endB := sharedSpan(b, a)
	if startA == endA {
		return []lcs.Diff{{End: len(a), ReplEnd: len(b)}}
	}
	return []lcs.Diff{
		{End: startA, ReplEnd: startB},
		{Start: startA, End: endA, ReplStart: startB, ReplEnd: endB},
		{Start: endA, End: len(a), ReplStart: endB, ReplEnd: len(b)},
	}
}

// sharedSpan returns the span of lines from the first to the last that other has too.
func sharedSpan(lines, other []string) (start, end int) {
	shared := make(map[string]bool, len(other))
	for _, line := range other {
		shared[line] = true
	}
	for end = len(lines); end > 0 && !shared[lines[end-1]]; {
		end--
	}
	for start < end && !shared[lines[start]] {
		start++
	}
	return start, end
}
