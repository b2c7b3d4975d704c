package fakeeditor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf16"

	"golang.org/x/text/encoding"
)

// A Buffer is a text as an editor holds it. It is slow and strict: a position
// that does not lie exactly between two characters is an error.
type Buffer struct {
	Text    string
	Version int
	UTF8    bool              // positions count bytes, not UTF-16 units
	saved   encoding.Encoding // of its file
}

// A Position is a place between two characters. Both numbers count from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// A Range is the text between two positions.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// A TextEdit replaces a range.
type TextEdit struct {
	Range   Range  `json:"range"`
	NewText string `json:"newText"`
}

// A Stop is a place where a cursor can be.
type Stop struct {
	Offset   int
	Position Position
}

var character = regexp.MustCompile(`(?s)\r\n|.`)

// Stops lists every place where a cursor can be.
func (b *Buffer) Stops() []Stop {
	var at Stop
	stops := []Stop{at}
	for _, c := range character.FindAllString(b.Text, -1) {
		at.Offset += len(c)
		switch {
		case c[0] == '\r' || c[0] == '\n':
			at.Position = Position{Line: at.Position.Line + 1}
		case b.UTF8:
			at.Position.Character += len(c)
		default:
			at.Position.Character += len(utf16.Encode([]rune(c)))
		}
		stops = append(stops, at)
	}
	return stops
}

// Slice returns the text in a range.
func (b *Buffer) Slice(at Range) (string, error) {
	stops := b.Stops()
	first := slices.IndexFunc(stops, func(s Stop) bool { return s.Position == at.Start })
	last := slices.IndexFunc(stops, func(s Stop) bool { return s.Position == at.End })
	if first < 0 || last < first {
		return "", fmt.Errorf("bad range %+v in %q", at, b.Text)
	}
	return b.Text[stops[first].Offset:stops[last].Offset], nil
}

// Apply makes edits whose ranges all refer to the text before them.
func (b *Buffer) Apply(edits []TextEdit) error {
	offsets := map[Position]int{}
	for _, stop := range b.Stops() {
		offsets[stop.Position] = stop.Offset
	}
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b TextEdit) int { return cmp.Compare(offsets[a.Range.Start], offsets[b.Range.Start]) })

	text, done := "", 0
	for _, edit := range edits {
		start, startExists := offsets[edit.Range.Start]
		end, endExists := offsets[edit.Range.End]
		if !startExists || !endExists || start < done || end < start {
			return fmt.Errorf("bad range %+v in %q", edit.Range, b.Text)
		}
		text += b.Text[done:start] + edit.NewText
		done = end
	}
	b.Text = text + b.Text[done:]
	b.Version++
	return nil
}
