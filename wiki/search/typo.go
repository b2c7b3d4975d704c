package search

import (
	"database/sql"
	"slices"
	"unicode"
)

const (
	minTypoRunes = 5 // Nearly every shorter word is one edit from another.
	maxTypoRunes = 30
	maxTypos     = 3 // in a query
	typoWeight   = 0.8
)

// correct returns the commonest term that is one slip of the fingers from a word, or "".
// It edits the word and not its stem, since a slip changes where the stem ends.
func correct(tx *sql.Tx, buffers map[string]buffer, typed string) (string, error) {
	word := []rune(typed)
	if len(word) < minTypoRunes || len(word) > maxTypoRunes || slices.ContainsFunc(word, unicode.IsDigit) {
		return "", nil
	}
	pages := map[string]int{}
	for _, near := range slips(word) {
		pages[stem(near)] = 0
	}
	// Reading all terms would take too long, so the right word must begin with one of the first two letters.
	for _, initial := range slices.Compact(word[:2]) {
		for l := range levels {
			if err := countPages(tx, l, initial, pages); err != nil {
				return "", err
			}
		}
	}
	for term := range pages {
		for _, b := range buffers {
			if _, has := b.levels[term]; has {
				pages[term]++
			}
		}
	}
	best := ""
	for term, count := range pages {
		if count > pages[best] || count == pages[best] && term < best {
			best = term
		}
	}
	return best, nil
}

// countPages adds to the counts of those terms that begin with a letter.
func countPages(tx *sql.Tx, l level, initial rune, pages map[string]int) error {
	rows, err := tx.Query("SELECT substr(term, 2), doc FROM vocabulary WHERE term >= ? AND term < ?", l.mark(string(initial)), l.mark(string(initial+1)))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var term string
		var count int
		if err := rows.Scan(&term, &count); err != nil {
			return err
		}
		if _, wanted := pages[term]; wanted {
			pages[term] += count
		}
	}
	return rows.Err()
}

// slips returns the word with a letter dropped, swapped with the next, replaced or added.
func slips(word []rune) (near []string) {
	alphabet := "abcdefghijklmnopqrstuvwxyz"
	if unicode.Is(unicode.Cyrillic, word[0]) {
		alphabet = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
	}
	for i := range len(word) + 1 {
		before, from, after := string(word[:i]), string(word[i:]), string(word[min(i+1, len(word)):])
		near = append(near, before+after)
		if i+1 < len(word) {
			near = append(near, before+string(word[i+1])+string(word[i])+string(word[i+2:]))
		}
		for _, letter := range alphabet {
			near = append(near, before+string(letter)+after, before+string(letter)+from)
		}
	}
	return near
}
