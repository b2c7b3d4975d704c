package lines

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Indentation and blank lines show the blocks of nearly any language, so they
// are nearly all that this package knows of syntax.

// maxReach bounds how far anything looks from a hunk, which keeps a merge linear.
const maxReach = 200

func blank(line string) bool { return strings.TrimSpace(line) == "" }

func allBlank(text []string) bool {
	return !slices.ContainsFunc(text, func(line string) bool { return !blank(line) })
}

func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// depth orders lines by how far inside blocks they are. One that closes a block
// counts as just inside it.
func depth(line string) int {
	indent := indentation(line)
	columns := len(indent) + 3*strings.Count(indent, "\t")
	if closes(line) {
		return 2*columns + 1
	}
	return 2 * columns
}

func closes(line string) bool {
	line = strings.TrimSpace(line)
	switch line {
	case "end", "fi", "done", "esac", "#endif":
		return true
	}
	return strings.HasPrefix(line, "</") || strings.IndexAny(line, "})]") == 0
}

// depthFrom returns the depth of the first line from i on that is not blank.
func depthFrom(text []string, i int) int {
	for _, line := range text[i:min(len(text), i+maxReach)] {
		if !blank(line) {
			return depth(line)
		}
	}
	return 0
}

// names returns the words of a line in lower case, without its numbers.
func names(line string) []string {
	var found []string
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if strings.ContainsFunc(word, unicode.IsLetter) {
			found = append(found, strings.ToLower(word))
		}
	}
	return found
}

func hasName(line string) bool { return strings.ContainsFunc(line, unicode.IsLetter) }

var quoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(\\.|[^"\\])*"|\B'(\\.|[^'\\])*'\B`) })

// withoutStrings empties a line's strings, but for one that starts it, which is a key or an item.
func withoutStrings(line string) string {
	return quoted().ReplaceAllStringFunc(line, func(text string) string {
		if strings.HasPrefix(strings.TrimSpace(line), text) {
			return text
		}
		return `""`
	})
}
