package comment

import (
	"regexp"
	"strings"
	"time"

	"squadls/internal/lazy"
)

// A verbatim is a kind of string that ends at a mark of the author's choosing. Lexers often miss these.
type verbatim struct {
	clue   string                      // is in the line that opens one
	opener func() *regexp.Regexp       // matches in that line; its group is the mark
	length func(rest, mark string) int // of the string that rest starts with, or -1
}

var hereDocument = &verbatim{
	clue:   "<<",
	opener: lazy.Regexp(`^(?:[^#]*[^<#])?<<[-~]? ?(?:['"\\]([A-Za-z_]\w*)|([A-Z_][A-Z\d_]*)\b).*\n`),
	length: func(rest, mark string) (length int) {
		for line := range strings.Lines(rest) {
			if strings.Trim(line, space) == mark {
				return length
			}
			length += len(line)
		}
		return -1
	},
}

var rawString = &verbatim{
	clue:   `R"`,
	opener: lazy.Regexp(`\b(?:u8|[uUL])?R"([^\s()\\]{0,16})\(`),
	length: func(rest, mark string) int { return strings.Index(rest, ")"+mark+`"`) },
}

// blank puts spaces in the strings that open before an offset, so that nothing in them is taken for a comment or a quote.
func (v *verbatim) blank(text string, before int, deadline time.Time) string {
	if v == nil || !strings.Contains(text[:min(before, len(text))], v.clue) {
		return text
	}
	source, blanked := Source{Text: text}, []byte(text)
	for at, next := 0, 0; at < min(before, len(text)); at = next {
		next = source.nextLine(at)
		line := text[at:next]
		if !strings.Contains(line, v.clue) || time.Now().After(deadline) {
			continue
		}
		if match := v.opener().FindStringSubmatchIndex(line); match != nil {
			start, mark := at+match[1], string(v.opener().ExpandString(nil, "$1$2", line, match))
			end := start + v.length(text[start:min(len(text), start+reach)], mark)
			for i := start; i < end; i++ {
				if text[i] != '\n' {
					blanked[i] = ' '
				}
			}
			next = max(next, end)
		}
	}
	return string(blanked)
}
