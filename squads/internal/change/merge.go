package change

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"squadls/squads/internal/change/lines"
)

// A LineRange is the lines First to Last, counted from 1. The zero LineRange
// stands for a whole file.
type LineRange struct{ First, Last int }

// Merge carries the change f over to the present version of its file.
//
// Edits conflict where they overlap, or where a line's place is in doubt. The
// encoding, line endings and final newline merge apart from the text, and the
// present file has the last word. Where there is a conflict, merged keeps the
// present lines and has the rest of the change.
func Merge(f File, present Version) (merged Version, conflicts []LineRange) {
	before, after := f.Before, f.After
	mode := pick(before.Mode, after.Mode, present.Mode)
	switch {
	case present.Equal(before):
		return after, nil
	case present.Equal(after), before.Equal(after):
		return present, nil
	case mergesByLine(f, present):
		m := newTextMerge(f, present)
		return Version{Mode: mode, Data: m.bytes(func(t *text, r lines.Region) { t.take(m.present, r.Ours) })}, m.conflicts()
	case before.isFile() && after.isFile() && bytes.Equal(before.Data, after.Data) && present.isFile(),
		sameContent(present, after):
		return Version{Mode: mode, Data: present.Data}, nil
	case sameContent(present, before) && after.isFile():
		return Version{Mode: mode, Data: after.Data}, nil
	case sameContent(present, before),
		before.Mode == Absent && present.HasLines() && len(bytes.TrimSpace(present.Data)) == 0:
		return after, nil
	default:
		return present, []LineRange{{}}
	}
}

// Mark is [Merge] with both sides of each conflict written out between git's
// markers. It reports false for a file that cannot hold them, such as one that is gone.
func Mark(f File, present Version, theirs string) (Version, bool) {
	var m textMerge
	switch {
	case mergesByLine(f, present):
		m = newTextMerge(f, present)
	case present.HasLines() && (f.After.HasLines() || f.After.Mode == Absent) && !recoded(f, present):
		// With no base, all that differs is in conflict.
		m = textMerge{present: parse(present, style{}), after: parse(f.After, style{})}
		m.style = m.present.style
		m.regions = []lines.Region{{Ours: lines.Range{End: len(m.present.lines)}, Theirs: lines.Range{End: len(m.after.lines)}, Conflict: true}}
	default:
		return present, false
	}
	data := m.bytes(func(t *text, r lines.Region) {
		t.add("<<<<<<< yours")
		t.take(m.present, r.Ours)
		t.add("=======")
		t.take(m.after, r.Theirs)
		t.add(">>>>>>> " + theirs)
	})
	return Version{Mode: max(Regular, pick(f.Before.Mode, f.After.Mode, present.Mode)), Data: data, Access: f.After.Access}, true
}

// Lacks reports whether present has none of the change f, and could take all of it.
func Lacks(present Version, f File) bool {
	if !mergesByLine(f, present) {
		return present.Equal(f.Before) || sameContent(present, f.Before) && !sameContent(present, f.After)
	}
	m := newTextMerge(f, present)
	return m.shared == 0 && len(m.regions) > 0 && len(m.conflicts()) == 0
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
	if a.HasLines() && b.HasLines() {
		return slices.Equal(parse(a, style{}).lines, parse(b, style{}).lines)
	}
	return a.isFile() && b.isFile() && bytes.Equal(a.Data, b.Data)
}

func mergesByLine(f File, present Version) bool {
	return f.Before.HasLines() && f.After.HasLines() && present.HasLines() && !recoded(f, present)
}

// recoded reports whether one side brings lines in Unicode, and the other in an
// older encoding. No file can hold both.
func recoded(f File, present Version) bool {
	if utf8.Valid(f.After.Data) && utf8.Valid(present.Data) {
		return false
	}
	old := map[string]bool{}
	for _, line := range parse(f.Before, style{}).lines {
		old[line] = true
	}
	brings := func(v Version) (unicode, legacy bool) {
		t := parse(v, style{})
		unicode = t.encoding.Wide()
		for _, line := range t.lines {
			if !old[line] && !ascii(line) {
				unicode, legacy = unicode || utf8.ValidString(line), legacy || !utf8.ValidString(line)
			}
		}
		return unicode, legacy
	}
	ourUnicode, ourLegacy := brings(present)
	theirUnicode, theirLegacy := brings(f.After)
	return ourUnicode && theirLegacy || ourLegacy && theirUnicode
}

// A textMerge is a merge of three text files, with its conflicts still open.
type textMerge struct {
	present, after text
	style          style
	regions        []lines.Region
	shared         int // how many of the change's edits present had already
}

func newTextMerge(f File, present Version) textMerge {
	before := parse(f.Before, style{})
	m := textMerge{present: parse(present, before.style), after: parse(f.After, before.style)}
	m.style = style{
		encoding:     pick(before.encoding, m.after.encoding, m.present.encoding),
		newline:      pick(before.newline, m.after.newline, m.present.newline),
		unterminated: pick(before.unterminated, m.after.unterminated, m.present.unterminated),
	}
	m.regions, m.shared = lines.Merge(before.lines, m.present.lines, m.after.lines)
	return m
}

// bytes returns the merged file, with what resolve writes for each conflict.
func (m textMerge) bytes(resolve func(*text, lines.Region)) []byte {
	merged, taken := text{style: m.style}, 0
	for _, r := range m.regions {
		merged.take(m.present, lines.Range{Start: taken, End: r.Ours.Start})
		if taken = r.Ours.End; r.Conflict {
			resolve(&merged, r)
		} else {
			merged.take(m.after, r.Theirs)
		}
	}
	merged.take(m.present, lines.Range{Start: taken, End: len(m.present.lines)})
	return merged.bytes()
}

// conflicts gives them as lines of the present file.
func (m textMerge) conflicts() (ranges []LineRange) {
	for _, r := range m.regions {
		if first := max(1, min(r.Ours.Start+1, len(m.present.lines))); r.Conflict {
			ranges = append(ranges, LineRange{first, max(first, r.Ours.End)})
		}
	}
	return slices.Compact(ranges)
}
