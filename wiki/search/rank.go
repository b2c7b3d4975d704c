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
	pairWeight   = 1.5
	vagueWeight  = 0.4
)

var roleWeights = [...]float32{wanted: 1, bonus: 0.6, filler: 0.1}

// A match is a page that meets some of a query's needs.
type match struct {
	id    int
	path  string
	score float32
	met   uint8 // how many wanted needs it meets
	named bool  // a name meets one
}

func bestFirst(a, b match) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.path, b.path))
}

// rank returns the best of so many pages for q, in order. It sets each need's worth, and corrects typos.
func (s *store) rank(q query, buffers map[string]buffer, pages, limit int) ([]match, error) {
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

	open, err := numberBuffers(tx, buffers, lastID)
	if err != nil {
		return nil, err
	}

	matches := make([]match, lastID+len(open)+1)
	found := postings{tx: tx, lookup: lookup, open: open, buffers: buffers, weights: make([]float32, len(matches))}
	for i := range q {
		n := &q[i]
		if err := found.load(n); err != nil {
			return nil, err
		}
		n.worth = n.worthIn(found.count, pages)
		for id, weight := range found.weights {
			m := &matches[id]
			m.score += weight * n.worth
			if weight > 0 && n.role == wanted {
				m.met, m.named = m.met+1, m.named || weight >= weights[firstName]
			}
		}
	}

	best := top(matches, q.wanted(), limit)
	for i := range best {
		if best[i].path = open[best[i].id]; best[i].path != "" {
			continue
		}
		if err := tx.QueryRow("SELECT path FROM pages WHERE id = ?", best[i].id).Scan(&best[i].path); err != nil {
			return nil, err
		}
	}
	return best, nil
}

// worthIn is the root of BM25's rarity, because a question's rarest word is often just the asker's own.
func (n *need) worthIn(count, pages int) float32 {
	rarity := float32(math.Sqrt(math.Log(1 + (float64(max(0, pages-count))+0.5)/(float64(count)+0.5))))
	switch {
	case n.role == filler:
		rarity = min(rarity, 1) // It was only counted in names.
	case slices.Contains(vagueWords, n.typed):
		rarity *= vagueWeight
	}
	return rarity * roleWeights[n.role]
}

// top favours pages with both words of a pair. A longer query is a question, with words to spare.
func top(matches []match, wanted, limit int) []match {
	var best []match
	for id, m := range matches {
		if wanted == 2 && m.met == 2 {
			m.score *= pairWeight
		}
		if m.id = id; m.met == 0 || len(best) == limit && m.score <= best[limit-1].score {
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
	tx      *sql.Tx
	lookup  *sql.Stmt
	open    map[int]string // the paths of buffers, by id
	buffers map[string]buffer
	typos   int // how many words were looked up as such

	weights []float32 // by id; 0 for the other pages
	count   int
}

func (p *postings) load(n *need) error {
	clear(p.weights)
	p.count = 0
	if n.role == filler {
		return p.add(firstName, 1, n.terms[:1], "")
	}
	err := p.add(0, 1, n.terms, "")
	if err == nil && n.prefix != "" && p.count < plenty {
		err = p.add(0, prefixWeight, n.guesses, n.prefix)
	}
	if err != nil || p.count > 0 || n.role != wanted || p.typos == maxTypos {
		return err
	}
	p.typos++
	meant, err := correct(p.tx, p.buffers, n.typed)
	if err != nil || meant == "" {
		return err
	}
	n.terms = append(n.terms, meant)
	return p.add(0, typoWeight, n.terms, "")
}

func (p *postings) raise(id int, weight float32) {
	if p.weights[id] == 0 && weight > 0 {
		p.count++
	}
	p.weights[id] = max(p.weights[id], weight)
}

// add takes in the pages that have one of the terms, or one with the prefix, at lowest or above.
func (p *postings) add(lowest level, factor float32, terms []string, prefix string) error {
	for id, path := range p.open {
		p.raise(id, factor*p.buffers[path].weight(lowest, terms, prefix))
	}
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
			if _, isOpen := p.open[id]; !isOpen {
				p.raise(id, factor*weights[l])
			}
		}
	}
	return nil
}
