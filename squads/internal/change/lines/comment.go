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
		upper, lower := &edits[i-1], &edits[i]
		if upper.Start == upper.End || lower.Start == lower.End || len(upper.Lines) == 0 || len(lower.Lines) == 0 {
			continue
		}
		if allBlank(b.lines[upper.End:lower.Start]) && toggled(b.lines[upper.End-1], upper.Lines[len(upper.Lines)-1]) && toggled(b.lines[lower.Start], lower.Lines[0]) {
			span(upper, lower)
		}
	}
}

// A blockComment is a pair of marks that turns off all lines between them.
type blockComment struct{ open, close string }

// Nothing in the shape of a text shows these, so they are listed.
var blockComments = []blockComment{
	{"/*", "*/"}, {"{/*", "*/}"}, {"<!--", "-->"}, {`"""`, `"""`}, {"'''", "'''"}, {"#if 0", "#endif"}, {"=begin", "=end"},
	{"--[[", "]]"}, {"{-", "-}"}, {"(*", "*)"}, {"<#", "#>"}, {"{#", "#}"}, {"#|", "|#"}, {"#=", "=#"}, {"%{", "%}"},
}

// leftOpen reports whether some lines open the comment and do not close it.
func (c blockComment) leftOpen(text []string) (open bool) {
	if c.open == c.close {
		return c.closings(text)%2 == 1
	}
	for _, line := range text {
		if !open {
			line, open = strings.CutPrefix(strings.TrimSpace(line), c.open)
		}
		open = open && !strings.Contains(line, c.close)
	}
	return open
}

func (c blockComment) closings(text []string) (n int) {
	for _, line := range text {
		n += strings.Count(line, c.close)
	}
	return n
}

// spanBlockComments puts in doubt all that lies between the marks of a comment that one side added or removed.
func (b base) spanBlockComments(edits []edit) {
	for _, c := range blockComments {
		var opener *edit
		for i := range edits {
			e := &edits[i]
			switch old := b.lines[e.Start:e.End]; {
			case opener != nil && c.closings(old) != c.closings(e.Lines):
				span(opener, e)
				opener = nil
			case opener == nil && c.leftOpen(old) != c.leftOpen(e.Lines):
				opener = e
			}
		}
	}
}

// span makes two edits answer for the lines between them, and keeps new lines away from both ends.
func span(upper, lower *edit) {
	upper.to, lower.from = max(upper.to, lower.End), min(lower.from, upper.Start)
	for _, e := range []*edge{&upper.top, &upper.bottom, &lower.top, &lower.bottom} {
		*e = max(*e, rewritten)
	}
}
