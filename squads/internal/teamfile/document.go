package teamfile

import (
	"slices"
	"strings"

	"squadls/internal/textfile"
)

// A document is a file that is edited by the line, so that all other lines keep their bytes.
type document struct {
	name     string
	saved    []byte // nil if the file is missing
	encoding textfile.Encoding
	newline  string   // for the lines that are added
	lines    []string // each with its own ending
	edited   bool
}

func newDocument(name string, saved []byte) *document {
	text, encoding := textfile.Editable(saved)
	d := &document{name: name, saved: saved, encoding: encoding, newline: "\n", lines: slices.Collect(strings.Lines(text))}
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		d.newline = "\r\n"
	}
	return d
}

// text returns the document as valid UTF-8 with LF line breaks.
func (d *document) text() string {
	return strings.ReplaceAll(strings.ToValidUTF8(strings.Join(d.lines, ""), "\ufffd"), "\r\n", "\n")
}

// bytes is in the file's own encoding or, if that lacks a new character, in UTF-8.
func (d *document) bytes() []byte {
	text := strings.Join(d.lines, "")
	if data, ok := d.encoding.Encode(text); ok {
		return data
	}
	return []byte(text)
}

func (d *document) line(i int) string { return strings.TrimRight(d.lines[i], "\r\n") }

func (d *document) setLine(i int, text string) {
	d.lines[i], d.edited = text+d.lines[i][len(d.line(i)):], true
}

// replace puts text in the place of the lines from start up to end.
func (d *document) replace(start, end int, text string) {
	if start > 0 && text != "" && !strings.HasSuffix(d.lines[start-1], "\n") {
		d.lines[start-1] += d.newline
	}
	added := slices.Collect(strings.Lines(strings.ReplaceAll(text, "\n", d.newline)))
	d.lines, d.edited = slices.Replace(d.lines, start, end, added...), true
}

func (d *document) append(text string) { d.replace(len(d.lines), len(d.lines), text) }

// lineAt returns the line, from 0, of an offset into text.
func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") }
