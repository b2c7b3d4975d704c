package search

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"squadls/internal/markdown"
	"squadls/wiki"
)

const (
	maxWordBytes  = 100 // the rest of a word is ignored
	maxRemembered = 30_000
	maxPreamble   = 16 << 10 // is searched for a page's names
)

// An analyzer turns words into terms, which are the same for all spellings and
// inflections. It remembers them, because stemming is slow.
type analyzer map[string]string

func (a analyzer) term(word string) string {
	word = word[:min(len(word), maxWordBytes)]
	term, known := a[word]
	if !known {
		if len(a) >= maxRemembered {
			clear(a)
		}
		word = strings.Clone(word) // Or it would keep its whole page in memory.
		term = stem(fold(word))
		a[word] = term
	}
	return term
}

var caseless = cases.Fold()

// fold removes letter case, accents and the joiners of compounds.
func fold(word string) string {
	var previous rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		letter := previous == 'и' && r == '\u0306' // й, which the stemmer needs
		previous = r
		switch {
		case r == '+' || r == '#' || r == '.' || letter:
			return r
		case r < utf8.RuneSelf && !isLetter(r), r == '’', r == utf8.RuneError,
			unicode.Is(unicode.Variation_Selector, r), r < 0x0700 && unicode.Is(unicode.Mn, r):
			return -1 // In later scripts, marks are vowels and the like.
		}
		if plain, ok := unstroked[r]; ok {
			return plain
		}
		return r
	}, ligatures.Replace(caseless.String(norm.NFKD.String(word)))))
}

// ligatures are those that Unicode does not take apart.
var ligatures = strings.NewReplacer("œ", "oe", "æ", "ae")

// unstroked has the accented letters that Unicode does not take apart.
var unstroked = map[rune]rune{'ø': 'o', 'ł': 'l', 'đ': 'd', 'ı': 'i'}

func stem(folded string) string {
	env := snowballstem.NewEnv(folded)
	if first, _ := utf8.DecodeRuneInString(folded); unicode.Is(unicode.Cyrillic, first) {
		russian.Stem(env)
	} else {
		english.Stem(env)
	}
	return env.Current()
}

// A level says how much a page is about a term. The index has each of a page's
// terms once, behind the digit of its level: "7retri".
type level byte

const (
	headingLevel level = 3 // is the least for a word in a heading, however long the page.
	firstName    level = 6 // Lower levels are for text, the others for names.
	levels       level = 10
)

// weights puts any name above any text, and a short name above a long one.
var weights = [levels]float32{0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 1.5, 1.7, 1.9, 2.1}

func (l level) mark(term string) string { return string('0'+rune(l)) + term }

// weigh returns what the index holds for a page.
func (a analyzer) weigh(page *wiki.Page, text string) string {
	// A page's first lines say what it is about.
	const leadBytes, leadCount = 300, 2
	counts, length := make(map[string]int, min(len(text)/12, 1000)), 0
	inHeading := map[string]bool{}
	count := func(text string, times int) {
		for w := range words(text) {
			term := a.term(text[w.start:w.end])
			if counts[term] += times; times == headingCount {
				inHeading[term] = true
			}
			length++
		}
	}
	count(path.Dir(page.Path[strings.Index(page.Path, "/")+1:]), 1)
	inCode, read := false, 0
	for line := range strings.Lines(text) {
		inCode = inCode != strings.HasPrefix(strings.TrimLeft(line, " "), "```")
		switch {
		case inCode:
			count(line, 1)
		case strings.HasPrefix(line, "#"):
			count(line, headingCount)
		case read < leadBytes:
			read += len(line)
			count(line, leadCount)
		default:
			count(line, 1)
		}
	}

	named := map[string]level{}
	for _, name := range namesOf(page, text) {
		l := nameLevel(name)
		for w := range words(name) {
			term := a.term(name[w.start:w.end])
			named[term] = max(named[term], l)
			delete(counts, term)
		}
	}
	out := make([]byte, 0, 10*len(counts))
	put := func(term string, l level) { out = append(append(out, ' ', '0'+byte(l)), term...) }
	for term, l := range named {
		put(term, l)
	}
	highest := firstName - 1
	if isChangelog(page.Path, text) {
		highest = 0
	}
	for term, n := range counts {
		l := textLevel(n, length)
		if inHeading[term] {
			l = max(l, headingLevel)
		}
		put(term, min(l, highest))
	}
	return string(out)
}

func namesOf(page *wiki.Page, text string) []string {
	file := path.Base(page.Path)
	title, aliases := markdown.Names(text[:min(len(text), maxPreamble)])
	return append(aliases, title, strings.TrimSuffix(file, path.Ext(file)))
}

func nameLevel(name string) level {
	var n level
	for w := range words(name) {
		if w.kind == simple || w.kind == glyph {
			n = min(n+1, levels-firstName)
		}
	}
	return levels - max(n, 1)
}

// textLevel is the term frequency part of BM25, against a page of a usual length.
func textLevel(count, length int) level {
	const k, b, usual = 1.6, 0.6, 400
	n := float64(count)
	return level(float64(firstName) * n / (n + k*(1-b+b*float64(length)/usual)))
}
