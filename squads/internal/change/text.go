package change

import (
	"cmp"
	"strings"
)

const bom = "\ufeff"

// A text is a file's lines, apart from the conventions it was saved with.
type text struct {
	lines   []string // without their endings
	endings []string // each line's own; the last may be empty
	style
}

// A style is what editors change about a file without being asked.
type style struct {
	bom          bool
	newline      string // the commoner ending; empty if there is none
	unterminated bool   // the last line has no ending
}

// parse splits data into lines. What data is too short to show comes from fallback.
func parse(data []byte, fallback style) text {
	t := text{style: fallback}
	var content string
	content, t.bom = strings.CutPrefix(string(data), bom)
	for line := range strings.Lines(content) {
		body, terminated := strings.CutSuffix(line, "\n")
		if terminated {
			body = strings.TrimSuffix(body, "\r")
		}
		t.lines = append(t.lines, body)
		t.endings = append(t.endings, line[len(body):])
		t.unterminated = !terminated
	}
	if all := strings.Count(content, "\n"); 2*strings.Count(content, "\r\n") > all {
		t.newline = "\r\n"
	} else if all > 0 {
		t.newline = "\n"
	}
	return t
}

// take appends the lines [start, end) of from. They keep their own endings
// unless from follows another convention than t.
func (t *text) take(from text, start, end int) {
	t.lines = append(t.lines, from.lines[start:end]...)
	for _, ending := range from.endings[start:end] {
		if ending == "" || from.newline != t.newline {
			ending = cmp.Or(t.newline, "\n")
		}
		t.endings = append(t.endings, ending)
	}
}

func (t *text) bytes() []byte {
	var data []byte
	if t.bom {
		data = append(data, bom...)
	}
	for i, line := range t.lines {
		data = append(data, line...)
		if i < len(t.lines)-1 || !t.unterminated || line == "" {
			data = append(data, t.endings[i]...)
		}
	}
	return data
}
