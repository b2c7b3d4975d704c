// Package document converts between the byte offsets that the core speaks and
// the lines and characters of LSP, and keeps both right as a text is edited.
package document

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"squadls/internal/assist"

	"go.lsp.dev/protocol"
)

// A Text is one version of a document. It never changes, so requests can read
// it while the user types on.
type Text struct {
	content  string
	lines    []int // the offset at which each line starts
	encoding protocol.PositionEncodingKind
}

// New indexes content, for positions in utf-8 or else utf-16.
func New(content string, encoding protocol.PositionEncodingKind) Text {
	return Text{content, appendLineStarts(nil, content, 0, len(content)), encoding}
}

func (t Text) String() string { return t.content }

// Slice returns the text in span.
func (t Text) Slice(span assist.Span) string { return t.content[span.Start:span.End] }

// Apply returns the text after an edit. Only the new bytes are scanned.
func (t Text) Apply(edit Edit) Text {
	content := t.content[:edit.Start] + edit.New + t.content[edit.End:]
	before, _ := slices.BinarySearch(t.lines, edit.Start)
	after, _ := slices.BinarySearch(t.lines, edit.End+1)

	lines := append(make([]int, 0, len(t.lines)+1), t.lines[:before]...)
	lines = appendLineStarts(lines, content, edit.Start, edit.Start+len(edit.New))
	for _, start := range t.lines[after:] {
		lines = append(lines, start+edit.growth())
	}
	return Text{content, lines, t.encoding}
}

// Span returns the bytes of a range, whichever of its ends comes first.
func (t Text) Span(r protocol.Range) assist.Span {
	start, end := t.offset(r.Start), t.offset(r.End)
	return assist.Span{Start: min(start, end), End: max(start, end)}
}

// Range is the inverse of [Text.Span].
func (t Text) Range(span assist.Span) protocol.Range {
	return protocol.Range{Start: t.position(span.Start), End: t.position(span.End)}
}

// Lines widens span to the lines that it touches, without the last line break.
// A span that ends with a line break does not touch the line after it.
func (t Text) Lines(span assist.Span) assist.Span {
	last := max(span.Start, span.End-1)
	return assist.Span{Start: t.line(t.lineAt(span.Start)).Start, End: t.line(t.lineAt(last)).End}
}

// offset moves a position past the end of its line or of the text back to that
// end, and one inside a character back to the character's start.
func (t Text) offset(p protocol.Position) int {
	if int64(p.Line) >= int64(len(t.lines)) {
		return len(t.content)
	}
	line := t.line(int(p.Line))
	remaining := int64(p.Character)
	for i, r := range t.Slice(line) {
		if remaining -= int64(t.width(r)); remaining < 0 {
			return line.Start + i
		}
	}
	return line.End
}

func (t Text) position(offset int) protocol.Position {
	number := t.lineAt(offset)
	line := t.line(number)
	character := 0
	for _, r := range t.content[line.Start:min(offset, line.End)] {
		character += t.width(r)
	}
	return protocol.Position{Line: uint32(number), Character: uint32(character)}
}

func (t Text) width(r rune) int {
	if t.encoding == protocol.PositionEncodingKindUTF8 {
		return utf8.RuneLen(r)
	}
	return utf16.RuneLen(r)
}

func (t Text) lineAt(offset int) int {
	next, _ := slices.BinarySearch(t.lines, offset+1)
	return next - 1
}

// line returns a line without its line break.
func (t Text) line(number int) assist.Span {
	start, end := t.lines[number], len(t.content)
	if number+1 < len(t.lines) {
		end = t.lines[number+1]
	}
	return assist.Span{Start: start, End: start + len(strings.TrimRight(t.content[start:end], "\r\n"))}
}

// appendLineStarts adds each offset from first to last at which a line starts.
func appendLineStarts(lines []int, content string, first, last int) []int {
	for i := first; i <= last; i++ {
		if i == 0 || content[i-1] == '\n' || content[i-1] == '\r' && !insideCRLF(content, i) {
			lines = append(lines, i)
		}
	}
	return lines
}

func insideCRLF(content string, i int) bool {
	return i > 0 && strings.HasPrefix(content[i-1:], "\r\n")
}
