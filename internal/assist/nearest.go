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
	length := utf8.RuneCountInString(word)
	allowed := min(2, length/2) + min(2, length/12)
	for _, candidate := range known {
		other := plain.Replace(strings.ToLower(candidate))
		// Lengths rule most out cheaply. The library's own cut-off understates distances.
		if gap := utf8.RuneCountInString(other) - length; max(gap, -gap) > allowed {
			continue
		}
		if distance := levenshtein.Distance(word, other, nil); distance <= allowed {
			nearest, found, allowed = candidate, true, distance-1
		}
		if allowed < 0 {
			break
		}
	}
	return nearest, found
}
