package assist

import (
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"
)

// Nearest returns the known word that word is most likely a slip for, if any is.
func Nearest(word string, known []string) (nearest string, found bool) {
	plain := strings.NewReplacer("_", "-", " ", "-")
	word = plain.Replace(strings.ToLower(word))
	// Two swapped letters count as two edits.
	allowed := min(2, utf8.RuneCountInString(word)/2) + utf8.RuneCountInString(word)/12
	for _, candidate := range known {
		limit := levenshtein.NewParams().MaxCost(allowed + 1)
		if distance := levenshtein.Distance(word, plain.Replace(strings.ToLower(candidate)), limit); distance <= allowed {
			nearest, found, allowed = candidate, true, distance-1
		}
		if allowed < 0 {
			break
		}
	}
	return nearest, found
}
