package change

import (
	"cmp"
	"strings"

	"squadls/internal/textfile"
	"squadls/squads/internal/change/lines"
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
	encoding     textfile.Encoding
	newline      string // the commoner ending; empty if there is none
	unterminated bool   // the last line has no ending
}

// parse splits a file into lines. What it is too short to show comes from fallback.
func parse(v Version, fallback style) text {
	t := text{style: fallback}
	var content string
	if content, t.encoding = v.content(); t.encoding == textfile.UTF8 && strings.HasPrefix(content, bom) {
		content, t.encoding = content[len(bom):], textfile.UTF8BOM
	}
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

// take appends some lines of from. They keep their own endings unless from
// follows another convention than t.
func (t *text) take(from text, span lines.Range) {
	t.lines = append(t.lines, from.lines[span.Start:span.End]...)
	for _, ending := range from.endings[span.Start:span.End] {
		if ending == "" || from.newline != t.newline {
			ending = cmp.Or(t.newline, "\n")
		}
		t.endings = append(t.endings, ending)
	}
}

func (t *text) add(line string) {
	t.lines, t.endings = append(t.lines, line), append(t.endings, cmp.Or(t.newline, "\n"))
}

func (t *text) bytes() []byte {
	var content strings.Builder
	for i, line := range t.lines {
		content.WriteString(line)
		if i < len(t.lines)-1 || !t.unterminated || line == "" {
			content.WriteString(t.endings[i])
		}
	}
	data, _ := t.encoding.Encode(content.String()) // Unicode lacks nothing.
	return data
}
