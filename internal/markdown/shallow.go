package markdown

import "bytes"

// shallow changes a text, but none of its offsets, so that goldmark can parse it in linear
// time and memory. Its cost on each line, even a blank one, grows with the depth
// of the quotes and lists that are open.
func shallow(source []byte) []byte {
	var blank []byte // the line before, if it was blank
	for line := range bytes.Lines(source) {
		if len(bytes.Trim(line, " \t\r\n")) > 0 {
			limitMarkers(line)
			blank = nil
			continue
		}
		if blank != nil {
			blank[len(blank)-1] = ' ' // Two blank lines become one.
		}
		blank = line
	}
	return source
}

// limitMarkers turns a quote or list marker into text if it is too deep.
func limitMarkers(line []byte) {
	const maxMarkers, maxIndent = 32, 128
	markers := 0
	for i, b := range line {
		switch {
		case b == '>', bytes.IndexByte([]byte("-*+.)"), b) >= 0 && (i+1 == len(line) || line[i+1] <= ' '):
			if markers++; markers > maxMarkers || i > maxIndent {
				line[i] = 'x'
				return
			}
		case bytes.IndexByte([]byte(" \t0123456789"), b) < 0:
			return
		}
	}
}
