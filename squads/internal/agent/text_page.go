package agent

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// TextPage returns up to room bytes of a text, from an offset on.
func TextPage(text string, offset, room int) (string, error) {
	if offset < 0 || offset >= len(text) {
		return "", fmt.Errorf("there is nothing at offset %d; use 0, or the one that the last result named", offset)
	}
	page := firstLines(text[offset:], room)
	if end := offset + len(page); end < len(text) {
		page += fmt.Sprintf("\n[It goes on at offset %d.]", end)
	}
	return strings.ToValidUTF8(page, ""), nil
}

// FindInText lists the lines from an offset on that hold some words, in about room bytes.
func FindInText(text, words string, offset, room int) string {
	const maxLineBytes = 400
	var found strings.Builder
	words, end := strings.ToLower(words), 0
	for line := range strings.Lines(text) {
		start := end
		if end += len(line); end <= offset || !strings.Contains(strings.ToLower(line), words) {
			continue
		}
		if found.Len() > room {
			return fmt.Sprintf("%s[There are more from offset %d on.]", &found, start)
		}
		fmt.Fprintf(&found, "offset %d: %s\n", start, firstLines(strings.TrimSuffix(line, "\n"), maxLineBytes))
	}
	return cmp.Or(found.String(), "No line has that.")
}

// firstLines returns the whole lines that fit a limit or, if none does, the characters.
func firstLines(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := strings.LastIndexByte(text[:limit], '\n') + 1
	if end == 0 {
		for end = limit; end > max(0, limit-utf8.UTFMax) && !utf8.RuneStart(text[end]); {
			end--
		}
	}
	return text[:end]
}
