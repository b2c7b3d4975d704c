package lines

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A hunk that only inserts or only deletes can slide over repeated lines, such
// as the brace that ends each function, and still give the same text.

// A slider is a hunk that would read just as well up to some lines higher.
type slider struct {
	Hunk
	up int
}

// slides reports whether e can move by one line: -1 for up, or 1 for down.
func slides(e lcs.Diff, a, b []string, by int) bool {
	text, start, end := slidingLines(e, a, b)
	if by < 0 {
		return start < end && text[start-1] == text[end-1]
	}
	return start < end && text[start] == text[end]
}

// slidingLines returns the lines that e inserts or deletes, and none if it does both.
func slidingLines(e lcs.Diff, a, b []string) (text []string, start, end int) {
	switch {
	case e.Start == e.End:
		return b, e.ReplStart, e.ReplEnd
	case e.ReplStart == e.ReplEnd:
		return a, e.Start, e.End
	}
	return nil, 0, 0
}

func moved(e lcs.Diff, by int) lcs.Diff {
	return lcs.Diff{Start: e.Start + by, End: e.End + by, ReplStart: e.ReplStart + by, ReplEnd: e.ReplEnd + by}
}

// join slides each edit into a neighbour if it can reach one, and else as low as it goes.
func join(edits []lcs.Diff, a, b []string) []lcs.Diff {
	var joined []lcs.Diff
	for i, e := range edits {
		for n, above := range slices.Backward(joined) {
			for e.Start > above.End && slides(e, a, b, -1) {
				e = moved(e, -1)
			}
			if e.Start > above.End {
				break
			}
			e.Start, e.ReplStart = above.Start, above.ReplStart
			joined = joined[:n]
		}
		floor := len(a)
		if i+1 < len(edits) {
			floor = edits[i+1].Start
		}
		for e.End < floor && slides(e, a, b, 1) {
			e = moved(e, 1)
		}
		joined = append(joined, e)
	}
	return joined
}

// place raises each joined edit to where it cuts the text most naturally. The
// same edit made on both sides of a merge then looks the same.
func place(edits []lcs.Diff, a, b []string) []slider {
	cost := func(e lcs.Diff) int {
		text, start, end := slidingLines(e, a, b)
		return cutCost(text, start) + cutCost(text, end)
	}
	var placed []slider
	ceiling := 0
	for _, e := range edits {
		best, least, up := e, cost(e), 0
		for e.Start > ceiling && slides(e, a, b, -1) {
			e = moved(e, -1)
			switch c := cost(e); {
			case c < least:
				best, least, up = e, c, 0
			case c == least:
				up = best.Start - e.Start
			}
		}
		placed = append(placed, slider{Hunk{best.Start, best.End, best.ReplStart, b[best.ReplStart:best.ReplEnd]}, up})
		ceiling = best.End + 1
	}
	return placed
}

// cutCost says how odd it is for a hunk to begin or end above line i. People add
// and remove whole blocks, so the least odd is above a shallow line, by a blank one.
func cutCost(text []string, i int) int {
	cost := 2 * depthFrom(text, i)
	if i > 0 && i < len(text) && !blank(text[i-1]) && !blank(text[i]) {
		cost++
	}
	return cost
}
