package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// Text returns a file's text for reading, with LF line breaks. It reports false if the file is binary.
func Text(data []byte) (text string, isText bool) {
	text, encoding := Editable(data)
	if encoding == UTF8 {
		text = strings.TrimPrefix(strings.ToValidUTF8(text, "\ufffd"), "\ufeff")
	}
	if isBinary(text) {
		return "", false
	}
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n"), true
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), true
}

// Editable is [Decode], except that UTF-8 with a few stray bytes stays UTF-8, and keeps them.
func Editable(data []byte) (string, Encoding) {
	text, encoding := Decode(data)
	if encoding == Windows1252 && mostlyUTF8(data) {
		return string(data), UTF8
	}
	return text, encoding
}

// mostlyUTF8 holds for a log that was cut within a character.
func mostlyUTF8(data []byte) bool {
	valid := bytes.ToValidUTF8(data, nil)
	return len(valid)-utf8.RuneCount(valid) > len(data)-len(valid)
}

// isBinary allows for the few controls that a terminal's log has. A PDF can be all ASCII, and still not be readable.
func isBinary(text string) bool {
	controls := 0
	for _, b := range []byte(text) {
		if b < ' ' && strings.IndexByte("\a\b\t\n\v\f\r\x1b", b) < 0 {
			controls++
		}
	}
	return controls > len(text)/20 || strings.ContainsRune(text, 0) || strings.HasPrefix(text, "%PDF-")
}
