package change

import (
	"bytes"
	"slices"
	"strings"
)

// A LineRange is the lines First to Last, counted from 1. The zero LineRange
// stands for a whole file.
type LineRange struct{ First, Last int }

// Merge carries the change f over to the present version of its file.
//
// Only changes to the same lines conflict. Different insertions at one point
// are both kept, the present one first. Line endings, a BOM and the final
// newline merge apart from the text, and the present file has the last word.
// Where there is a conflict, merged keeps the present lines and has the rest
// of the change.
func Merge(f File, present Version) (merged Version, conflicts []LineRange) {
	before, after := f.Before, f.After
	mode := pick(before.Mode, after.Mode, present.Mode)
	switch {
	case present.Equal(before):
		return after, nil
	case present.Equal(after), before.Equal(after):
		return present, nil
	case before.hasLines() && after.hasLines() && present.hasLines():
		data, conflicts := mergeText(before.Data, after.Data, present.Data)
		return Version{mode, data}, conflicts
	case before.isFile() && after.isFile() && bytes.Equal(before.Data, after.Data) && present.isFile(),
		sameContent(present, after):
		return Version{mode, present.Data}, nil
	case sameContent(present, before) && after.isFile():
		return Version{mode, after.Data}, nil
	case sameContent(present, before),
		before.Mode == Absent && present.hasLines() && len(bytes.TrimSpace(present.Data)) == 0:
		return after, nil
	default:
		return present, []LineRange{{}}
	}
}

// pick merges one value three ways.
func pick[T comparable](before, after, present T) T {
	if present == before {
		return after
	}
	return present
}

// sameContent reports whether two files differ at most in mode and style.
func sameContent(a, b Version) bool {
	if a.hasLines() && b.hasLines() {
		return slices.Equal(parse(a.Data, style{}).lines, parse(b.Data, style{}).lines)
	}
	return a.isFile() && b.isFile() && bytes.Equal(a.Data, b.Data)
}

func mergeText(beforeData, afterData, presentData []byte) ([]byte, []LineRange) {
	before := parse(beforeData, style{})
	after, present := parse(afterData, before.style), parse(presentData, before.style)
	merged := text{style: style{
		bom:          pick(before.bom, after.bom, present.bom),
		newline:      pick(before.newline, after.newline, present.newline),
		unterminated: pick(before.unterminated, after.unterminated, present.unterminated),
	}}

	var conflicts []LineRange
	typed := diff(before.lines, present.lines)
	var passed hunk // the nearest typed hunk above
	shift, taken := 0, 0
	for _, h := range diff(before.lines, after.lines) {
		for ; len(typed) > 0 && typed[0].end < h.start; typed = typed[1:] {
			passed = typed[0]
			shift += passed.growth()
		}
		if raised, ok := h.raise(passed.end, before.lines, after.lines); ok && passed.includes(raised) {
			continue
		}
		start, end, clashes, needed := locate(h, typed)
		for _, clash := range clashes {
			first := max(1, min(clash.at+1, len(present.lines)))
			conflicts = append(conflicts, LineRange{first, max(first, clash.at+len(clash.lines))})
		}
		if needed && len(clashes) == 0 {
			merged.take(present, taken, start+shift)
			merged.take(after, h.at, h.at+len(h.lines))
			taken = end + shift
		}
	}
	merged.take(present, taken, len(present.lines))
	return merged.bytes(), slices.Compact(conflicts)
}

// locate moves h's range past the typed hunks that touch it. It returns those
// that clash with h, and whether h is still needed after them.
func locate(h hunk, typed []hunk) (start, end int, clashes []hunk, needed bool) {
	start, end = h.start, h.end
	for _, t := range typed {
		switch {
		case t.start > h.end:
			return start, end, clashes, true
		case t.includes(h):
			return 0, 0, nil, false
		case h.includes(t) && !t.blank():
			end += t.growth()
		case t.start < h.end && h.start < t.end, t.surrounds(h):
			clashes = append(clashes, t)
		case t.end <= h.start:
			start += t.growth()
			end += t.growth()
		}
	}
	return start, end, clashes, true
}

// raise returns an insertion as it would read at an earlier line, if repeated
// lines let it slide that far.
func (h hunk) raise(line int, before, after []string) (hunk, bool) {
	at, n := h.at-(h.start-line), len(h.lines)
	if h.start != h.end || at < 0 || !slices.Equal(before[line:h.start], after[at+n:h.at+n]) {
		return hunk{}, false
	}
	return hunk{start: line, end: line, at: at, lines: after[at : at+n]}, true
}

// includes reports whether h does all that part does, and perhaps more beside it.
func (h hunk) includes(part hunk) bool {
	extra := len(h.lines) - len(part.lines)
	switch {
	case part.start < h.start || part.end > h.end || extra < 0:
		return false
	case len(part.lines) == 0:
		return extra == 0
	default:
		return part.start == h.start && slices.Equal(h.lines[:len(part.lines)], part.lines) ||
			part.end == h.end && slices.Equal(h.lines[extra:], part.lines)
	}
}

// surrounds reports whether both hunks insert at one point and part's lines are
// among h's. That may or may not be the same insertion, so a person must look.
func (h hunk) surrounds(part hunk) bool {
	if h.start != h.end || part.start != h.start || part.end != h.end || part.blank() {
		return false
	}
	block := func(lines []string) string { return "\n" + strings.Join(lines, "\n") + "\n" }
	return strings.Contains(block(h.lines), block(part.lines))
}

// blank reports whether h adds lines, all of them empty. Finding such lines on
// the other side too is chance.
func (h hunk) blank() bool {
	return len(h.lines) > 0 && strings.TrimSpace(strings.Join(h.lines, "")) == ""
}
