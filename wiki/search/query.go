package search

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// The rest of a longer query is ignored.
const (
	maxQueryBytes = 16 << 10
	maxNeeds      = 48
)

// A query is what the words of a text ask for, in their order.
type query []need

// A need is one word of a query.
type need struct {
	terms []string // any will do: the word's own, then those of compounds that it is in
	role  role
	typed string  // folded
	worth float32 // by its rarity and role, once the index has been asked

	// The last word may be unfinished.
	prefix  string
	guesses []string
}

type role int

const (
	wanted role = iota
	bonus       // a compound: it lifts pages that have it just so
	filler      // a stop word: it counts a little, and only in names
)

var stopWords = strings.Fields(`a about am an and any are as at be been but by can could d did do does for from
	had has have he her his how i if in into is it its ll m me my of on or our re s she should so some t than that
	the their them then there these they this those to us ve was we were what when where which who why will with
	would you your`)

// vagueWords say little about what a question is after, however rare they are in the pages.
var vagueWords = strings.Fields(`all also another anything each else enable every everything find get give go just keep know let like
	look make many more much need no not one only other own people please possible put same see several single someone
	something take tell thing try turn use using want way without work`)

func (a analyzer) parse(text string) query {
	text = text[:min(len(text), maxQueryBytes)]
	var q query
	var starts []int // of each need's word
	all := slices.Collect(words(text))
	for i, w := range all {
		// Pairs say more than their characters, which only count on their own.
		if w.kind == glyph && slices.ContainsFunc(all[i+1:min(i+3, len(all))], func(p word) bool { return p.kind == pair && p.start <= w.start }) {
			continue
		}
		term := a.term(text[w.start:w.end])
		if term == "" || slices.ContainsFunc(q, func(n need) bool { return n.terms[0] == term }) {
			continue
		}
		if len(q) == maxNeeds {
			break
		}
		folded := fold(text[w.start:w.end])
		n := need{terms: []string{term}, typed: folded}
		switch {
		case w.kind == compound:
			n.role = bonus
			for j := range q {
				if starts[j] >= w.start && q[j].role != bonus {
					q[j].terms = append(q[j].terms, term)
				}
			}
		case slices.Contains(stopWords, folded):
			n.role = filler
		}
		if w.kind == simple && w.end == len(strings.TrimRight(text, "* ")) && utf8.RuneCountInString(folded) > 1 {
			n.unfinish(folded)
		}
		q, starts = append(q, n), append(starts, w.start)
	}
	if q.wanted() == 0 {
		for i := range q {
			if q[i].role == filler {
				q[i].role = wanted
			}
		}
	}
	return q
}

func (q query) wanted() (count int) {
	for _, n := range q {
		if n.role == wanted {
			count++
		}
	}
	return count
}

// find returns the index of the wanted need that a term meets, or -1.
func (q query) find(term string) int {
	for i := range q {
		if n := &q[i]; n.role == wanted && (slices.Contains(n.terms, term) || n.begins(term)) {
			return i
		}
	}
	return -1
}

// endings are those that a stem lacks, and that someone may be halfway through.
var endings = []string{"ations", "ing", "ed", "ments", "ions", "ity", "ness", "able", "ive", "ally"}

// unfinish lets the need be met by words that begin with typed.
func (n *need) unfinish(typed string) {
	n.prefix = typed
	for _, ending := range endings {
		for i := 1; i < len(ending); i++ {
			if !strings.HasSuffix(typed, ending[:i]) {
				continue
			}
			// No term begins with "configurat", since that of "configuration" is "configur".
			if term := stem(typed + ending[i:]); len(term) > 2 && len(term) < len(typed) && term != n.terms[0] {
				n.guesses = append(n.guesses, term)
			}
		}
	}
}

func (n *need) begins(term string) bool {
	return n.prefix != "" && strings.HasPrefix(term, n.prefix) || slices.Contains(n.guesses, term)
}
