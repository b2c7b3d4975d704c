package search

import (
	"database/sql"
	"errors"
	"strings"

	"squadls/wiki"
)

// A buffer is a page as an editor has it. It stands in for the saved page in
// one search, and stays out of the index, which other processes share.
type buffer struct {
	text   string
	levels map[string]level // by term
}

// weighBuffers returns the open pages of w by Path. It reuses those of the last search that have not changed.
func (a analyzer) weighBuffers(w *wiki.Wiki, last map[string]buffer) map[string]buffer {
	buffers := map[string]buffer{}
	for page := range w.Open() {
		text, _ := page.Read() // A page that is too large is still found by name.
		b, known := last[page.Path]
		if !known || b.text != text {
			b = buffer{text, map[string]level{}}
			for marked := range strings.FieldsSeq(a.weigh(page, text)) {
				b.levels[marked[1:]] = level(marked[0] - '0')
			}
		}
		buffers[page.Path] = b
	}
	return buffers
}

// numberBuffers gives each buffer the id of its saved page or, with none, one after lastID.
func numberBuffers(tx *sql.Tx, buffers map[string]buffer, lastID int) (map[int]string, error) {
	paths := map[int]string{}
	for path := range buffers {
		var id int
		if err := tx.QueryRow("SELECT id FROM pages WHERE path = ?", path).Scan(&id); errors.Is(err, sql.ErrNoRows) {
			lastID++
			id = lastID
		} else if err != nil {
			return nil, err
		}
		paths[id] = path
	}
	return paths, nil
}

// weight is that of the buffer's best term among some, or with a prefix, at lowest or above.
func (b buffer) weight(lowest level, terms []string, prefix string) (best float32) {
	take := func(term string) {
		if l, has := b.levels[term]; has && l >= lowest {
			best = max(best, weights[l])
		}
	}
	for _, term := range terms {
		take(term)
	}
	if prefix != "" {
		for term := range b.levels {
			if strings.HasPrefix(term, prefix) {
				take(term)
			}
		}
	}
	return best
}
