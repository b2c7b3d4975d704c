package lines

import (
	"strings"
	"unicode"
)

// Lines that are commented out, or back in, keep their words and change their
// meaning. What the other side puts among or beside them would not change with them.

// toggled reports whether two lines may differ by the mark of a comment: they start
// with other punctuation, or one is the other with something in front, such as REM.
func toggled(old, line string) bool {
	if lead(old) != lead(line) {
		return true
	}
	old, line = strings.TrimSpace(old), strings.TrimSpace(line)
	return strings.Index(old, line) > 0 || strings.Index(line, old) > 0
}

// lead returns the punctuation that a line starts with.
func lead(line string) string {
	rest := strings.TrimLeftFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.TrimSpace(line[:len(line)-len(rest)])
}

// spanLineComments puts in doubt the blank lines within what one side commented
// out or in, since editors leave those as they are.
func (b base) spanLineComments(edits []edit) {
	for i := 1; i < len(edits); i++ {
		upper, lower := edits[i-1], edits[i]
		if upper.Start == upper.End || lower.Start == lower.End || len(upper.Lines) == 0 || len(lower.Lines) == 0 {
			continue
		}
		if allBlank(b.lines[upper.End:lower.Start]) && toggled(b.lines[upper.End-1], upper.Lines[len(upper.Lines)-1]) && toggled(b.lines[lower.Start], lower.Lines[0]) {
			span(edits[i-1:i+1], lower.End)
		}
	}
}

// A blockComment is a pair of marks that turns off all lines between them.
type blockComment struct{ open, close string }

// Nothing in the shape of a text shows these, so they are listed. A mark
// that also starts code has a space after it.
var blockComments = []blockComment{
	{"/*", "*/"}, {"{/*", "*/"}, {"<!--", "-->"}, {`"""`, `"""`}, {"'''", "'''"}, {"#if 0", "#endif"}, {"=begin", "=end"},
	{"--[[", "]]"}, {"{- ", "-}"}, {"(* ", "*)"}, {"<#", "#>"}, {"{# ", "#}"}, {"#|", "|#"}, {"#= ", "=#"}, {"%{ ", "%}"},
}

// openAfter reports whether the comment is open after some lines, given whether it was before them.
func (c blockComment) openAfter(open bool, text []string) bool {
	for _, line := range text {
		if c.open == c.close {
			open = open != (strings.Count(line, c.close)%2 == 1)
		} else {
			open = (open || c.startsAt(line)) && !strings.Contains(line, c.close)
		}
	}
	return open
}

func (c blockComment) startsAt(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, c.open) || line == strings.TrimSpace(c.open)
}

// spanBlockComment puts in doubt the lines that the edits take into a comment, or out of one.
func (s side) spanBlockComment(c blockComment, edits []edit) {
	if c.openAfter(false, s.lines) || c.openAfter(false, s.text) {
		return // The marks mean something else here.
	}
	was, is, line := false, false, 0
	pass := func(end int) {
		was, is, line = c.openAfter(was, s.lines[line:end]), c.openAfter(is, s.lines[line:end]), end
	}
	first := 0
	for i, e := range edits {
		next := len(s.lines)
		if i+1 < len(edits) {
			next = edits[i+1].Start
		}
		if pass(e.Start); was == is {
			first = i
		}
		was, is, line = c.openAfter(was, s.lines[e.Start:e.End]), c.openAfter(is, e.Lines), e.End
		for was != is && line < next {
			pass(line + 1)
		}
		if was == is && (first < i || line > e.End) {
			span(edits[first:i+1], line)
		}
	}
}

// span makes each of some edits answer for all lines from the first of them to end,
// since one that the other side made too clashes with nothing.
func span(edits []edit, end int) {
	for i := range edits {
		e := &edits[i]
		e.from, e.to = min(e.from, edits[0].Start), max(e.to, end)
		e.top, e.bottom = max(e.top, rewritten), max(e.bottom, rewritten)
	}
}
