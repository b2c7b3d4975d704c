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
	head, tail := string(e.head), string(e.tail)
	if e.isCut { // Half of a key would not be recognised, and so not redacted.
		const spaces = " \t\n"
		head = head[:max(0, strings.LastIndexAny(head, spaces))] + "\n…\n"
		tail = strings.TrimLeftFunc(tail, func(r rune) bool { return !strings.ContainsRune(spaces, r) })
	}
	return strings.TrimSpace(strings.ToValidUTF8(head+tail, ""))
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
