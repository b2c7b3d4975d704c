package change

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A hunk replaces the old lines [start, end) with others.
type hunk struct {
	start, end int
	at         int // where lines begins in the new text
	lines      []string
}

// growth is how many lines longer h makes the text.
func (h hunk) growth() int { return len(h.lines) - (h.end - h.start) }

// lines splits the content after each newline.
func (v Version) lines() []string { return slices.Collect(strings.Lines(string(v.Data))) }

// diff returns the hunks that turn a into b, in order and with an unchanged
// line between any two.
//
// The library gives up after about a hundred edits and reports the rest as one
// replacement, which would conflict with everything. So it is asked only about
// the gaps between anchors, and asked again about whatever it leaves.
func diff(a, b []string) []hunk {
	var edits []lcs.Diff
	var from pair
	for _, to := range append(anchors(a, b), pair{len(a), len(b)}) {
		edits = refine(edits, a, b, lcs.Diff{Start: from.a, End: to.a, ReplStart: from.b, ReplEnd: to.b})
		from = pair{to.a + 1, to.b + 1}
	}
	var hunks []hunk
	for _, e := range settle(edits, a, b) {
		hunks = append(hunks, hunk{start: e.Start, end: e.End, at: e.ReplStart, lines: b[e.ReplStart:e.ReplEnd]})
	}
	return hunks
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

// settle gives one place to each insertion or deletion that repeated lines let
// slide: joined to a neighbour if it can reach one, else as low as it goes.
// The same edit made on both sides of a merge then looks the same.
func settle(edits []lcs.Diff, a, b []string) []lcs.Diff {
	// repeats reports whether e only inserts or only deletes, and its first and
	// last lines, each moved by the given amount, are equal.
	repeats := func(e lcs.Diff, first, last int) bool {
		if e.Start == e.End {
			return e.ReplStart < e.ReplEnd && b[e.ReplStart+first] == b[e.ReplEnd-1+last]
		}
		return e.ReplStart == e.ReplEnd && a[e.Start+first] == a[e.End-1+last]
	}
	moved := func(e lcs.Diff, by int) lcs.Diff {
		return lcs.Diff{Start: e.Start + by, End: e.End + by, ReplStart: e.ReplStart + by, ReplEnd: e.ReplEnd + by}
	}
	var settled []lcs.Diff
	for i, e := range edits {
		if n := len(settled) - 1; n >= 0 {
			for e.Start > settled[n].End && repeats(e, -1, 0) {
				e = moved(e, -1)
			}
			if e.Start == settled[n].End {
				e.Start, e.ReplStart = settled[n].Start, settled[n].ReplStart
				settled = settled[:n]
			}
		}
		floor := len(a)
		if i+1 < len(edits) {
			floor = edits[i+1].Start
		}
		for e.End < floor && repeats(e, 0, 1) {
			e = moved(e, 1)
		}
		settled = append(settled, e)
	}
	return settled
}
