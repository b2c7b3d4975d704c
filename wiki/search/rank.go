package search

import (
	"cmp"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// An unfinished word is completed unless so many pages have it as it is.
	plenty       = 200
	prefixWeight = 0.5
)

var roleWeights = [...]float32{wanted: 1, bonus: 0.3, filler: 0.1}

// A match is a page that meets some of a query's needs.
type match struct {
	id       int
	path     string
	complete bool
	score    float32
}

// A tally is how one page fares.
type tally struct {
	score float32
	met   uint8 // of the wanted needs
	named bool  // a name meets one of them
}

// complete reports whether the page has all the words. A question has words to
// spare, so a page that is named after it may lack one.
func (t tally) complete(wanted int) bool {
	const question = 4 // words
	return int(t.met) == wanted || t.named && wanted >= question && int(t.met) == wanted-1
}

func bestFirst(a, b match) int {
	if a.complete != b.complete {
		if a.complete {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.path, b.path))
}

// rank returns the best of so many pages for q, in order.
func (s *store) rank(q query, pages, limit int) ([]match, error) {
	tx, err := s.db.Begin()
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // It only reads.
	var lastID int
	if err := tx.QueryRow("SELECT coalesce(max(id), 0) FROM pages").Scan(&lastID); err != nil {
		return nil, err
	}
	// One string is far quicker to get out of the driver than a row for each page.
	lookup, err := tx.Prepare("SELECT coalesce(group_concat(rowid), '') FROM terms WHERE terms MATCH ?")
	if err != nil {
		return nil, err
	}
	defer lookup.Close()

	tallies := make([]tally, lastID+1)
	found := postings{lookup: lookup, weights: make([]float32, lastID+1)}
	for _, n := range q {
		if err := found.load(n); err != nil {
			return nil, err
		}
		rarity := float32(math.Log(1 + (float64(max(0, pages-found.count))+0.5)/(float64(found.count)+0.5)))
		if n.role == filler {
			rarity = min(rarity, 1) // It was only counted in names.
		}
		for id, weight := range found.weights {
			t := &tallies[id]
			t.score += weight * rarity * roleWeights[n.role]
			if weight > 0 && n.role == wanted {
				t.met++
				t.named = t.named || weight >= weights[firstName]
			}
		}
	}

	best := top(tallies, q.wanted(), limit)
	for i := range best {
		if err := tx.QueryRow("SELECT path FROM pages WHERE id = ?", best[i].id).Scan(&best[i].path); err != nil {
			return nil, err
		}
	}
	return best, nil
}

func top(tallies []tally, wanted, limit int) []match {
	var best []match
	for id, t := range tallies {
		m := match{id: id, complete: t.complete(wanted), score: t.score}
		if t.met == 0 || len(best) == limit && bestFirst(m, best[limit-1]) >= 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, m, func(a, b match) int { return cmp.Or(bestFirst(a, b), a.id-b.id) })
		best = slices.Insert(best, at, m)
		best = best[:min(len(best), limit)]
	}
	return best
}

// postings are the pages that meet one need.
type postings struct {
	lookup  *sql.Stmt
	weights []float32 // by id; 0 for the other pages
	count   int
}

func (p *postings) load(n need) error {
	clear(p.weights)
	p.count = 0
	if n.role == filler {
		return p.add(firstName, 1, n.terms[:1], "")
	}
	if err := p.add(0, 1, n.terms, ""); err != nil || n.prefix == "" || p.count >= plenty {
		return err
	}
	return p.add(0, prefixWeight, n.guesses, n.prefix)
}

// add takes in the pages that have one of the terms, or one with the prefix, at lowest or above.
func (p *postings) add(lowest level, factor float32, terms []string, prefix string) error {
	for l := lowest; l < levels; l++ {
		var choices []string
		for _, term := range terms {
			choices = append(choices, `"`+l.mark(term)+`"`) // fold leaves no quotes.
		}
		if prefix != "" {
			choices = append(choices, `"`+l.mark(prefix)+`"*`)
		}
		var ids string
		if err := p.lookup.QueryRow(strings.Join(choices, " OR ")).Scan(&ids); err != nil {
			return err
		}
		if ids == "" {
			continue
		}
		for field := range strings.SplitSeq(ids, ",") {
			id, err := strconv.Atoi(field)
			if err != nil || id < 0 || id >= len(p.weights) {
				return fmt.Errorf("the index has terms for the unknown page %s", field)
			}
			if p.weights[id] == 0 {
				p.count++
			}
			p.weights[id] = max(p.weights[id], factor*weights[l])
		}
	}
	return nil
}
