// Package markdown finds what is where in Markdown, and puts text into it so that it stays text.
package markdown

import "strings"

// Fence returns text as a code block that nothing in it can close.
func Fence(language, text string) string {
	fence := strings.Repeat("`", max(3, longestRun(text)+1))
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// Code returns text as a code span, on one line, that nothing in it can close.
func Code(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	ticks := strings.Repeat("`", longestRun(text)+1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Unlink breaks the links in text, for places that show links and no other Markdown.
func Unlink(text string) string { return strings.ReplaceAll(text, "](", "] (") }

// longestRun counts the most backticks in a row.
func longestRun(text string) int {
	longest, run := 0, 0
	for _, b := range []byte(text) {
		if run++; b != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
