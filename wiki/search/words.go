package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A word is a stretch of text that can be searched for.
type word struct {
	start, end int
	kind       kind
}

type kind int

const (
	simple   kind = iota // retry, c++, an emoji, one part of retryPolicy
	compound             // retryPolicy, retry_policy or main.go, after its parts
	glyph                // a character of a script that has no spaces
	pair                 // two such characters, after the second
)

// words yields the words of text, in the order in which they end.
func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		last := word{end: -2}
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			next := word{at, at + size, simple}
			more := true
			switch {
			case isUnspaced(r):
				next = word{at, at + max(size, norm.NFKC.NextBoundaryInString(text[at:], true)), glyph}
				more = yield(next) && (last.kind != glyph || last.end != at || yield(word{last.start, next.end, pair}))
				last = next
			case isLetter(r):
				next.end, more = yieldParts(text, at, yield)
				if more && last.kind == simple && isJoiner(text, last.end, at) {
					more = yield(word{last.start, next.end, compound})
				}
				last = next
			case r >= utf8.RuneSelf && r != utf8.RuneError && unicode.Is(unicode.So, r):
				more = yield(next)
			}
			if !more {
				return
			}
			at = next.end
		}
	}
}

// yieldParts yields the run of letters at start: its camel-case parts, and then the whole.
func yieldParts(text string, start int, yield func(word) bool) (end int, more bool) {
	part, previous := start, rune(0)
	for end = start; end < len(text); {
		r, size := utf8.DecodeRuneInString(text[end:])
		if r >= utf8.RuneSelf && unicode.IsMark(r) {
			end += size
			continue
		}
		if !isLetter(r) || isUnspaced(r) {
			break
		}
		if end > start && unicode.IsUpper(r) && (unicode.IsLower(previous) || startsLowerCase(text[end+size:])) {
			if !yield(word{part, end, simple}) {
				return end, false
			}
			part = end
		}
		previous, end = r, end+size
	}
	if end == start+1 {
		end += languageSuffix(text[end:])
	}
	return end, yield(word{part, end, simple}) && (part == start || yield(word{start, end, compound}))
}

// startsLowerCase asks for two letters, to split HTTPServer but not URLs.
func startsLowerCase(text string) bool {
	first, size := utf8.DecodeRuneInString(text)
	second, _ := utf8.DecodeRuneInString(text[size:])
	return unicode.IsLower(first) && unicode.IsLower(second)
}

// languageSuffix measures what makes C++ and C# differ from C.
func languageSuffix(text string) int {
	if strings.HasPrefix(text, "++") {
		return 2
	}
	if rest, sharp := strings.CutPrefix(text, "#"); sharp {
		if r, _ := utf8.DecodeRuneInString(rest); !isLetter(r) || isUnspaced(r) {
			return 1
		}
	}
	return 0
}

func isJoiner(text string, start, end int) bool {
	if start < 0 {
		return false
	}
	switch text[start:end] {
	case "_", "-", ".", "'", "’":
		return true
	}
	return false
}

func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func isUnspaced(r rune) bool {
	const first = 0x0E00 // Thai
	return r >= first && (r == 'ー' || r == 'ｰ' || unicode.In(r, unspaced...))
}
