package markdown

import (
	"bytes"

	"squadls/internal/lazy"
)

// These functions make goldmark see the blocks of other Markdowns. They keep every offset.

var container = lazy.Regexp(`^(?:(?:!!!|\?\?\?\+?) +\S|===[+!]* +"|: {3}\S|\[\^[^\]\s]+\]:)`)

// nestContainers turns admonitions, tabs, definitions and footnotes into list
// items, since what is indented under them is not code.
func nestContainers(source []byte) {
	for line := range bytes.Lines(source) {
		line = bytes.TrimLeft(line, " \t")
		if len(line) > len("-   x") && bytes.IndexByte([]byte("!?=:["), line[0]) >= 0 && container().Match(line) {
			copy(line, "-   x")
		}
	}
}

// flatten moves each line's indentation to the end of the line before, and makes text of tags.
func flatten(source []byte) {
	for at := 0; at < len(source); {
		line := source[at:]
		if n := bytes.IndexByte(line, '\n'); n >= 0 {
			line = line[:n+1]
		}
		words := bytes.TrimLeft(line, " \t")
		if indent := len(line) - len(words); indent > 0 && at > 0 {
			source[at-1], source[at+indent-1] = ' ', '\n'
			if at > 1 && source[at-2] == '\r' {
				source[at-2] = ' '
			}
		}
		if bytes.HasPrefix(words, []byte("<")) && !bytes.HasPrefix(words, []byte("<!--")) {
			words[0] = 'x'
		}
		at += len(line)
	}
}
