package lines

import (
	"cmp"
	"slices"
	"strings"
)

// A Range is the lines [Start, End) of a text.
type Range struct{ Start, End int }

// A Region is a place where a merge differs from our text, or cannot be made.
type Region struct {
	Ours, Theirs Range
	// Conflict is set if a person must choose. Otherwise their lines replace ours.
	Conflict bool
}

// Merge carries the edits that lead from one text to theirs over to ours. It
// returns the regions in order, and how many of their edits ours had already.
func Merge(from, ours, theirs []string) (regions []Region, shared int) {
	b := newBase(from)
	edits := b.pairOff(b.edits(ours), b.edits(theirs))
	markClashes(edits)
	b.markRivals(edits)

	var ourGrowth, theirGrowth int
	for len(edits) > 0 {
		start, end, conflict := edits[0].Start, edits[0].End, false
		r := Region{Ours: Range{Start: start + ourGrowth}, Theirs: Range{Start: start + theirGrowth}}
		n := 0
		for last := 0; n <= last; n++ {
			e := edits[n]
			last, end, conflict = max(last, n+e.clashesAhead), max(end, e.End), conflict || e.clashes
			if e.ours {
				ourGrowth += e.growth()
			}
			if e.theirs {
				theirGrowth += e.growth()
			}
		}
		r.Ours.End, r.Theirs.End, r.Conflict = end+ourGrowth, end+theirGrowth, conflict
		switch {
		case conflict && slices.Equal(ours[r.Ours.Start:r.Ours.End], theirs[r.Theirs.Start:r.Theirs.End]), !conflict && edits[0].ours && edits[0].theirs:
			shared++
		case conflict || edits[0].theirs:
			regions = append(regions, r)
		}
		edits = edits[n:]
	}
	return regions, shared
}

// A claim is an edit of one side, or of both.
type claim struct {
	edit
	ours, theirs bool
	clashes      bool
	// clashesAhead is how many claims further on the last one is that it clashes with.
	clashesAhead int
}

// pairOff puts both sides' edits in order, with those that both made as one.
func (b base) pairOff(ours, theirs []edit) (all []claim) {
	// Blank lines at the end of the text stay at its end.
	start := func(e edit) int {
		if b.padsEnd(e.Hunk) {
			return e.Start + 1
		}
		return e.Start
	}
	for len(ours)+len(theirs) > 0 {
		order := cmp.Compare(len(theirs), len(ours))
		if len(ours) > 0 && len(theirs) > 0 {
			order = cmp.Or(cmp.Compare(start(ours[0]), start(theirs[0])), cmp.Compare(ours[0].End, theirs[0].End), slices.Compare(ours[0].Lines, theirs[0].Lines))
		}
		c := claim{ours: order <= 0, theirs: order >= 0}
		if c.ours {
			c.edit, ours = ours[0], ours[1:]
		}
		if c.theirs {
			c.edit, theirs = theirs[0], theirs[1:]
		}
		all = append(all, c)
	}
	return all
}

// markClashes finds the edits of one side that overlap those of the other, or meet them in doubt.
func markClashes(claims []claim) {
	var order, open []int
	for i, c := range claims {
		if c.ours != c.theirs {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(claims[i].from, claims[j].from), cmp.Compare(claims[i].to, claims[j].to))
	})
	for _, j := range order {
		lower := &claims[j]
		open = slices.DeleteFunc(open, func(i int) bool { return claims[i].to < lower.from })
		for _, i := range open {
			upper := &claims[i]
			if upper.ours != lower.ours && (upper.to > lower.from || !upper.bottom.fits(lower.top)) {
				first := &claims[min(i, j)]
				upper.clashes, lower.clashes, first.clashesAhead = true, true, max(first.clashesAhead, max(i, j)-min(i, j))
			}
		}
		open = append(open, j)
	}
}

// markRivals finds lines on whose place the sides differ from afar: one moves what
// both removed, or each adds the same new lines somewhere else in one block.
func (b base) markRivals(claims []claim) {
	dropped, adders := map[string]bool{}, map[string][]*claim{}
	for _, c := range claims {
		for _, line := range b.lines[c.Start:c.End] {
			if c.ours && c.theirs && b.distinctive(line) {
				dropped[strings.TrimSpace(line)] = true
			}
		}
	}
	for i := range claims {
		c := &claims[i]
		if c.ours == c.theirs {
			continue
		}
		c.clashes = c.clashes || slices.ContainsFunc(c.Lines, func(line string) bool { return dropped[strings.TrimSpace(line)] })
		isNew := func(line string) bool { return hasName(line) && b.count[strings.TrimSpace(line)] == 0 }
		if c.Start == c.End && slices.ContainsFunc(c.Lines, isNew) {
			text := strings.TrimSpace(strings.Join(c.Lines, "\n"))
			adders[text] = append(adders[text], c)
		}
	}
	for _, same := range adders {
		for i, lower := range same[1:] {
			if upper := same[i]; upper.ours != lower.ours && !b.apart(upper.Hunk, lower.Hunk) {
				upper.clashes, lower.clashes = true, true
			}
		}
	}
}

// apart reports whether two insertions are plain statements in separate blocks, each of which may need its own.
func (b base) apart(upper, lower Hunk) bool {
	inner := min(shallowest(upper.Lines), shallowest(lower.Lines))
	between := b.lines[max(upper.Start, lower.Start-maxReach):lower.Start]
	return !spansBlocks(upper.Lines) && shallowest(between) < inner
}
