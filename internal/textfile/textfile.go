// Package textfile turns a file's bytes into the text that an editor shows, and back.
package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// An Encoding is the way that a file's text is saved. The zero Encoding is plain UTF-8.
type Encoding int

// The encodings. Bytes that are not Unicode are read as Windows-1252, as editors do.
const (
	UTF8 Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
	Windows1252
)

var encodings = [...]struct {
	name, mark string
	encoding.Encoding
}{
	UTF8:        {"UTF-8", "", encoding.Nop},
	UTF8BOM:     {"UTF-8 with a BOM", "\ufeff", encoding.Nop},
	UTF16LE:     {"UTF-16LE", "\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	UTF16BE:     {"UTF-16BE", "\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	Windows1252: {"Windows-1252", "", charmap.Windows1252},
}

func (e Encoding) String() string { return encodings[e].name }

// Wide reports whether even ASCII takes more than a byte.
func (e Encoding) Wide() bool { return e == UTF16LE || e == UTF16BE }

// Decode returns a file's text, without its byte order mark.
func Decode(data []byte) (string, Encoding) {
	for _, e := range []Encoding{UTF8BOM, UTF16LE, UTF16BE} {
		rest, marked := bytes.CutPrefix(data, []byte(encodings[e].mark))
		if !marked {
			continue
		}
		text, _ := encodings[e].NewDecoder().String(string(rest)) // What fails to decode does not come back the same.
		if again, ok := e.Encode(text); ok && bytes.Equal(again, data) {
			return text, e
		}
	}
	if utf8.Valid(data) {
		return string(data), UTF8
	}
	text, _ := encodings[Windows1252].NewDecoder().String(string(data)) // Every byte stands for something.
	return text, Windows1252
}

// Encode returns the bytes that saving text writes. It reports false if the encoding lacks one of its characters.
func (e Encoding) Encode(text string) ([]byte, bool) {
	data, err := encodings[e].NewEncoder().String(text)
	return []byte(encodings[e].mark + data), err == nil
}

// Same reports whether two texts differ only in what editors decide for themselves:
// a byte order mark, the kind of line break, and whether the last line has one.
func Same(a, b string) bool { return a == b || plain(a) == plain(b) }

func plain(text string) string {
	return strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\n")
}
