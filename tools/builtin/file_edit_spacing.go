package builtin

import (
	"regexp"
	"strings"

	"squadls/internal/lazy"
)

const (
	blanks = " \t\n"
	// maxRespacedBytes bounds the pattern that respaced makes.
	maxRespacedBytes = 8 << 10
)

var spacing = lazy.Regexp(`[ \t\n]+`)

// respaced restates an edit whose old is in text once, but with other spacing: models turn
// tabs into spaces, and join lines. It does so only if the words that change are on one line
// and stand there exactly, so that the spacing of the replacement need not be guessed.
func respaced(text, old, replacement string) (exactOld, exactReplacement string, ok bool) {
	before, after := sharedEnds(old, replacement)
	head, tail := old[:before], old[len(old)-after:]
	head = head[:strings.LastIndexAny(head, blanks)+1]
	tail = tail[strings.IndexAny(tail+" ", blanks):]
	removed, added := old[len(head):len(old)-len(tail)], replacement[len(head):len(replacement)-len(tail)]
	if len(old) > maxRespacedBytes || !isPhrase(removed) || !isPhrase(added) {
		return "", "", false
	}
	head, tail = strings.TrimLeft(head, blanks), strings.TrimRight(tail, blanks)
	pattern, err := regexp.Compile(`(?:^|[ \t\n])(` + anySpacing(head) + ")" + regexp.QuoteMeta(removed) + "(" + anySpacing(tail) + `)(?:$|[ \t\n])`)
	if err != nil {
		return "", "", false
	}
	at := pattern.FindStringSubmatchIndex(text)
	if at == nil || pattern.MatchString(text[at[2]+1:]) {
		return "", "", false
	}
	return text[at[2]:at[5]], text[at[2]:at[3]] + added + text[at[4]:at[5]], true
}

// isPhrase reports whether text is some words on one line, with no space around them.
func isPhrase(text string) bool {
	return text != "" && text == strings.Trim(text, blanks) && !strings.Contains(text, "\n")
}

func anySpacing(text string) string {
	return spacing().ReplaceAllLiteralString(regexp.QuoteMeta(text), spacing().String())
}
