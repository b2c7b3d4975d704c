// Package markdown puts text into Markdown so that it stays text.
package markdown

import "strings"

// Fence returns text as a code block that nothing in it can close.
func Fence(language, text string) string {
	longest, run := 2, 0
	for _, b := range []byte(text) {
		if run++; b != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}
