package change

import (
	"slices"
	"strings"

	"squadls/squads/internal/change/lines"
)

// A Hunk is one run of changed lines. Lines count from 1, and a side with none
// names the line before which they would be.
type Hunk struct {
	BeforeLine, BeforeCount int
	AfterLine, AfterCount   int
}

// Hunks returns the parts of f that can be taken one by one. A file that is
// added, deleted or binary has none.
func (f File) Hunks() (hunks []Hunk) {
	if !f.Before.HasLines() || !f.After.HasLines() {
		return nil
	}
	for _, h := range lines.Diff(f.Before.lines(), f.After.lines()) {
		hunks = append(hunks, Hunk{h.Start + 1, h.End - h.Start, h.At + 1, len(h.Lines)})
	}
	return hunks
}

// With returns f.Before with only the hunks of these indexes.
func (f File) With(indexes []int) Version {
	if len(indexes) == 0 {
		return f.Before
	}
	old := f.Before.lines()
	var text []string
	next := 0
	for i, h := range lines.Diff(old, f.After.lines()) {
		if slices.Contains(indexes, i) {
			text, next = append(append(text, old[next:h.Start]...), h.Lines...), h.End
		}
	}
	_, encoding := f.Before.content()
	data, _ := encoding.Encode(strings.Join(append(text, old[next:]...), "")) // Unicode lacks nothing.
	return Version{Mode: f.Before.Mode, Data: data}
}

// AddedLines returns the lines that f adds, but for blank ones.
func (f File) AddedLines() (added []string) {
	if f.Binary() {
		return nil
	}
	for _, h := range lines.Diff(f.Before.lines(), f.After.lines()) {
		added = append(added, h.Lines...)
	}
	return slices.DeleteFunc(added, func(line string) bool { return strings.TrimSpace(line) == "" })
}

// Touches reports whether f changes some lines of f.Before, or adds any beside them.
func (f File) Touches(r LineRange) bool {
	hunks := f.Hunks()
	return r == LineRange{} || hunks == nil || slices.ContainsFunc(hunks, func(h Hunk) bool {
		if h.BeforeCount == 0 {
			return r.First <= h.BeforeLine && h.BeforeLine <= r.Last+1
		}
		return h.BeforeLine <= r.Last && r.First < h.BeforeLine+h.BeforeCount
	})
}

// HunksIn returns, for each of f's hunks, the index of the same one in another change to f.Before, or -1.
func (f File) HunksIn(other File) (indexes []int) {
	if !f.Before.HasLines() || !f.After.HasLines() || !other.After.HasLines() {
		return nil
	}
	theirs := lines.Diff(f.Before.lines(), other.After.lines())
	for _, h := range lines.Diff(f.Before.lines(), f.After.lines()) {
		i, found := slices.BinarySearchFunc(theirs, h.Start, func(t lines.Hunk, start int) int { return t.Start - start })
		if !found || theirs[i].End != h.End || !slices.Equal(theirs[i].Lines, h.Lines) {
			i = -1
		}
		indexes = append(indexes, i)
	}
	return indexes
}

// Follow returns a function that finds a line of one version in another. If it is gone, that gives the line in its place.
func Follow(from, to Version) func(line int) (now int, kept bool) {
	hunks := File{Before: from, After: to}.Hunks()
	return func(line int) (int, bool) {
		now := line
		for _, h := range hunks {
			switch {
			case line >= h.BeforeLine+h.BeforeCount:
				now = line + h.AfterLine + h.AfterCount - h.BeforeLine - h.BeforeCount
			case line >= h.BeforeLine:
				return h.AfterLine + min(line-h.BeforeLine, max(h.AfterCount-1, 0)), false
			}
		}
		return now, to.HasLines()
	}
}
