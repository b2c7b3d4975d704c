package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
)

const (
	hintLines     = 20     // lines or line numbers shown
	comparedLines = 50_000 // of a file, in looking for the closest
	comparedWidth = 80     // bytes of each
	minSimilarity = 0.4
)

// noMatch shows the lines that the caller most likely meant, ready to copy.
func noMatch(text, old, replacement string) error {
	if err := lookalike(text, old); err != nil {
		return err
	}
	wanted := strings.Split(strings.TrimSuffix(old, "\n"), "\n")
	anchor := slices.MaxFunc(wanted, func(a, b string) int { return cmp.Compare(len(gist(a)), len(gist(b))) })
	lines := strings.SplitN(text, "\n", comparedLines)
	around := func(line int) (number int, passage string) {
		first := max(0, line-min(slices.Index(wanted, anchor), hintLines/2))
		var shown []string
		for _, line := range lines[first:min(len(lines), first+min(len(wanted), hintLines))] {
			shown = append(shown, clip(line, 0, matchWidth))
		}
		return first + 1, strings.Join(shown, "\n")
	}

	line, found := closest(lines, anchor, "")
	if !found {
		return errors.New(`"old" is not in the file, nor is anything like it. Read the file again and copy the text exactly`)
	}
	number, passage := around(line)
	// Small models make an edit twice, and then report that it failed.
	if made := strings.TrimSpace(replacement); made != "" && !strings.Contains(old, made) && strings.Contains(passage, made) {
		return fmt.Errorf(`line %d has the "new" text already, so this edit has been made. Go on, or write your report`, number)
	}
	// They also edit whichever line they are shown, so it had better hold what they want to change.
	before, after := sharedEnds(old, replacement)
	if removed := old[before : len(old)-after]; strings.Contains(anchor, removed) {
		if line, found := closest(lines, anchor, strings.TrimSpace(removed)); found {
			number, passage = around(line)
		}
	}
	return fmt.Errorf("\"old\" is not in the file. Copy it exactly, with its spaces and tabs. The closest text starts at line %d:\n%s", number, passage)
}

// closest finds the line that is most like wanted, of those that hold part.
func closest(lines []string, wanted, part string) (index int, found bool) {
	best := minSimilarity
	for i, line := range lines {
		if !strings.Contains(line, part) {
			continue
		}
		if score := levenshtein.Similarity(gist(line), gist(wanted), nil); score > best {
			index, found, best = i, true, score
		}
	}
	return index, found
}

func gist(line string) string {
	line = strings.TrimSpace(line)
	return line[:min(len(line), comparedWidth)]
}

func severalMatches(text, old string) error {
	var numbers []string
	line, from := 1, 0
	for at := strings.Index(text, old); at >= 0; at = strings.Index(text[from:], old) {
		if len(numbers) == hintLines {
			numbers = append(numbers, "…")
			break
		}
		line += strings.Count(text[max(0, from-1):from+at], "\n")
		from += at + 1
		numbers = append(numbers, strconv.Itoa(line))
	}
	return fmt.Errorf(`"old" matches more than once, at lines %s. Add nearby lines to make it unique, or set "all" to true`, strings.Join(numbers, ", "))
}
