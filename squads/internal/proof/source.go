package proof

import (
	"regexp"
	"strings"
)

// A Declaration holds the ways in which a test may be declared, the likeliest first.
type Declaration []*regexp.Regexp

// DeclarationOf returns those of the test that has a name.
func DeclarationOf(name string) (d Declaration) {
	match := rootName().FindStringSubmatch(name)
	if match == nil {
		return nil
	}
	word := regexp.QuoteMeta(strings.TrimSpace(match[1] + match[2]))
	for _, pattern := range []string{
		`\b(?:func|def|fn|void|fun|NAME)\s+` + word + `\b`, // Go, Python, Rust, Java, Kotlin and CMake
		`\(\s*["'` + "`" + `]` + word + `["'` + "`" + `]`,  // JavaScript
		`(?i:add_test|TEST(?:_[FP])?)\s*\((?:\w+,)?\s*` + word + `\b`,
	} {
		if way, err := regexp.Compile(pattern); err == nil {
			d = append(d, way)
		}
	}
	return d
}

// LineIn returns the line, from 1, on which the test is declared in a file. It is zero if none is.
func (d Declaration) LineIn(text string) int {
	for _, way := range d {
		if at := way.FindStringIndex(text); at != nil {
			return 1 + strings.Count(text[:at[0]], "\n")
		}
	}
	return 0
}

// MayHoldTests reports whether a file's name lets it be a source of tests.
func MayHoldTests(name string) bool { return isCode(name) || strings.HasSuffix(name, "CMakeLists.txt") }
