package testreport

import (
	"strings"

	"squadls/internal/lazy"
)

const maxExcerpt = 2000

var color = lazy.Regexp(`\x1b\[[0-9;]*[mK]|\x1b\(B`)

// An excerpt keeps the start and the end of a text, since some runners give the reason first and others last.
type excerpt struct {
	head, tail []byte
	isCut      bool
}

func (e *excerpt) add(text string) {
	const half = maxExcerpt / 2
	fits := min(len(text), half-len(e.head))
	e.head, e.tail = append(e.head, text[:fits]...), append(e.tail, text[max(fits, len(text)-half-1):]...)
	if over := len(e.tail) - half; over > 0 {
		e.tail, e.isCut = e.tail[over:], true
	}
}

func (e *excerpt) String() string {
	gap := ""
	if e.isCut {
		gap = "\n…\n"
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(e.head)+gap+string(e.tail), ""))
}

func excerptOf(text string) string {
	var short excerpt
	short.add(withoutColor(text))
	return short.String()
}

func withoutColor(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return color().ReplaceAllString(text, "")
}
