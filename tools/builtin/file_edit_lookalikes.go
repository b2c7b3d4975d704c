package builtin

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxComparedBytes bounds the file in which lookalikes are sought.
	maxComparedBytes = 4 << 20
	maxNamed         = 8 // characters, on each side
)

// lookalike explains an old that is in text but for characters that are easy to confuse or cannot be seen. Otherwise it is nil.
func lookalike(text, old string) error {
	wanted := looks(old)
	if len(text) > maxComparedBytes || strings.TrimSpace(wanted) == "" {
		return nil
	}
	at := strings.Index(looks(text), wanted)
	if at < 0 {
		return nil
	}
	start, end := offsetOfLook(text, at+1), offsetOfLook(text, at+len(wanted))
	_, last := utf8.DecodeRuneInString(text[end:])
	end += last
	// The match lacks what is unseen at its ends, which counts if old has some there too.
	if strings.TrimLeftFunc(old, isUnseen) != old {
		start = len(strings.TrimRightFunc(text[:start], isUnseen))
	}
	if strings.TrimRightFunc(old, isUnseen) != old {
		end = len(text) - len(strings.TrimLeftFunc(text[end:], isUnseen))
	}
	lines := strings.SplitN(text[start:end], "\n", hintLines+1)
	lines = lines[:min(len(lines), hintLines)]
	for i, line := range lines {
		lines[i] = clip(line, 0, matchWidth)
	}
	return fmt.Errorf("\"old\" is not in the file: %s. Copy it exactly from line %d:\n%s",
		difference(text[start:end], old), 1+strings.Count(text[:start], "\n"), strings.Join(lines, "\n"))
}

// looks returns what a reader sees of text, apart from its spacing.
func looks(text string) string {
	var seen strings.Builder
	for _, r := range text {
		seen.WriteString(lookOf(r))
	}
	return seen.String()
}

func lookOf(r rune) string {
	switch {
	case isUnseen(r):
		return ""
	case r < utf8.RuneSelf:
		return string(r)
	case strings.ContainsRune("‘’‚‛′ʼ´", r):
		return "'"
	case strings.ContainsRune("“”„‟″«»", r):
		return `"`
	case r == '−' || unicode.Is(unicode.Pd, r):
		return "-"
	}
	return strings.TrimRightFunc(norm.NFKD.String(string(r)), isUnseen)
}

// isUnseen includes accents, which can be written as part of a letter or after it.
func isUnseen(r rune) bool {
	return r != '\n' && (unicode.IsSpace(r) || unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Mn))
}

// offsetOfLook returns where the character is that brings the looks of text to a length.
func offsetOfLook(text string, length int) int {
	for i, r := range text {
		if length -= len(lookOf(r)); length <= 0 {
			return i
		}
	}
	return len(text)
}

// difference names the characters that each side has more of.
func difference(found, old string) string {
	excess := map[rune]int{}
	for _, r := range found {
		excess[r]++
	}
	for _, r := range old {
		excess[r]--
	}
	var inFile, inOld []string
	for _, r := range slices.Sorted(maps.Keys(excess)) {
		if excess[r] > 0 && len(inFile) < maxNamed {
			inFile = append(inFile, nameOf(r))
		} else if excess[r] < 0 && len(inOld) < maxNamed {
			inOld = append(inOld, nameOf(r))
		}
	}
	has, given := strings.Join(inFile, ", "), strings.Join(inOld, ", ")
	switch {
	case has != "" && given != "":
		return fmt.Sprintf("the file has %s where yours has %s", has, given)
	case has != "":
		return fmt.Sprintf("the file has %s that yours lacks", has)
	case given != "":
		return fmt.Sprintf("yours has %s that the file lacks", given)
	}
	return "the file has the same characters in other places"
}

func nameOf(r rune) string {
	switch {
	case r == ' ':
		return "spaces"
	case r == '\t':
		return "tabs"
	case unicode.Is(unicode.Zs, r):
		return fmt.Sprintf("a special space (%U)", r)
	case unicode.Is(unicode.Mn, r):
		return fmt.Sprintf("a combining mark (%U)", r)
	case isUnseen(r):
		return fmt.Sprintf("an invisible character (%U)", r)
	}
	return fmt.Sprintf("%c (%U)", r, r)
}
