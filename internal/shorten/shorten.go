// Package shorten fits text into a title or a line of a list.
package shorten

import (
	"fmt"
	"strings"
)

// Line returns text on one line of at most limit characters.
func Line(text string, limit int) string {
	return Runes(strings.Join(strings.Fields(text), " "), limit)
}

// Runes returns text in at most limit characters, of which the last is "…" if it was cut.
func Runes(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return strings.TrimSpace(string(runes[:limit-1])) + "…"
	}
	return text
}

// List joins the first names of a list that may be long.
func List(names []string) string {
	const shown = 20
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// Sentence returns the start of a text, on one line.
func Sentence(text string) string { return Line(text, 200) }
