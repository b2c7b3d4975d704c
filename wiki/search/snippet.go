package search

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"squadls/internal/lazy"
)

// A snippet has about so many bytes before its first match, and from there on.
const (
	lead  = 60
	reach = 160
)

// A passage is a stretch of text that fits in a snippet.
type passage struct {
	start    int
	needs    int // how many it meets
	adjacent int // how many of those follow straight on an earlier one
}

func (a analyzer) bestPassage(q query, text string) (best passage) {
	type occurrence struct {
		word
		need     int
		adjacent bool
	}
	const gap, maxWindow = 2, 32 // bytes between neighbours; occurrences
	var window []occurrence
	wanted := q.wanted()
	for w := range words(text) {
		need := q.find(a.term(text[w.start:w.end]))
		if need < 0 {
			continue
		}
		window = slices.DeleteFunc(window[max(0, len(window)-maxWindow):], func(o occurrence) bool { return w.end-o.start > reach })
		adjacent := slices.ContainsFunc(window, func(o occurrence) bool { return o.need < need && w.start-o.end <= gap })
		window = append(window, occurrence{w, need, adjacent})
		var met, following uint64 // sets of needs, of which there are at most maxNeeds
		for _, o := range window {
			met |= 1 << o.need
			if o.adjacent {
				following |= 1 << o.need
			}
		}
		here := passage{window[0].start, bits.OnesCount64(met), bits.OnesCount64(following)}
		if here.needs+here.adjacent > best.needs+best.adjacent {
			best = here
		}
		if best.adjacent == wanted-1 {
			break
		}
	}
	return best
}

// markup matches what a reader of Markdown does not see. It leaves alone the
// underscores and single stars that code is full of.
var markup = lazy.Regexp("(?m)^[ \t]*(?:(?:#+|>|[-*+]) )+|^```.*|^[-=|: ]{3,}\r?$|!?\\[\\[|\\]\\]|\\*\\*|`|" +
	`<a [^<>]*>|</a>|!?\[([^\[\]\n]*)\]\([^)\s]*\)?`)

// snippet returns the text around an offset, on one line.
func snippet(text string, at int) string {
	start := max(strings.LastIndexByte(text[:at], '\n')+1, at-lead)
	end := min(len(text), at+reach)
	var before, after string
	if start > 0 && text[start-1] != '\n' {
		before = "…"
		start = wordStart(text, start, at)
	}
	if strings.TrimSpace(text[end:]) != "" {
		after = "…"
		end = wordEnd(text, end, at)
	}
	plain := strings.ToValidUTF8(text[start:end], "")
	if strings.ContainsAny(plain, "#>-*+`=|:[]") { // The pattern is a third of a search's time.
		plain = markup().ReplaceAllString(plain, "$1")
	}
	fields := strings.FieldsFunc(plain, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return before + strings.Join(fields, " ") + after
}

// maxWord is how far a snippet grows to hold its match's word whole.
const maxWord = 2048

// wordStart moves a cut before the match to the start of a word. No word may be
// split, since redaction comes later and would not recognise half a key.
func wordStart(text string, cut, match int) int {
	if i := strings.IndexFunc(text[cut:match], partsWords); i >= 0 {
		return cut + i
	}
	from := max(0, cut-maxWord)
	if i := strings.LastIndexFunc(text[from:cut], partsWords); i >= 0 || from == 0 {
		return from + max(0, i)
	}
	return cut
}

// wordEnd is wordStart for a cut after the match.
func wordEnd(text string, cut, match int) int {
	to := min(len(text), cut+maxWord)
	next := strings.IndexFunc(text[cut:to], partsWords)
	if next < 0 && to == len(text) {
		next = to - cut
	}
	if last := strings.LastIndexFunc(text[match:cut], partsWords); last > 0 && (next < 0 || next > lead/2) {
		return match + last
	}
	return cut + max(0, next)
}

// partsWords is also true in scripts that are written without spaces.
func partsWords(r rune) bool {
	return unicode.IsSpace(r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
