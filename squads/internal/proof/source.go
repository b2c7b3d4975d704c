package proof

import (
	"regexp"
	"strings"
)

// LineOf returns the line, from 1, on which a test is declared in a file. It is zero if none is.
func LineOf(name, text string) int {
	match := rootName().FindStringSubmatch(name)
	if match == nil {
		return 0
	}
	word := regexp.QuoteMeta(strings.TrimSpace(match[1] + match[2]))
	for _, pattern := range []string{
		`\b(?:func|def|fn|void|fun|NAME)\s+` + word + `\b`, // Go, Python, Rust, Java, Kotlin and CMake
		`\(\s*["'` + "`" + `]` + word + `["'` + "`" + `]`,  // JavaScript
		`(?i:add_test|TEST(?:_[FP])?)\s*\((?:\w+,)?\s*` + word + `\b`,
	} {
		if declaration, err := regexp.Compile(pattern); err == nil {
			if at := declaration.FindStringIndex(text); at != nil {
				return 1 + strings.Count(text[:at[0]], "\n")
			}
		}
	}
	return 0
}

// MayHoldTests reports whether a file's name lets it be a source of tests.
func MayHoldTests(name string) bool { return isCode(name) || strings.HasSuffix(name, "CMakeLists.txt") }
