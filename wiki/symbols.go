package wiki

import (
	"cmp"
	"slices"
	"strings"
)

// A Symbol is a page, by its title.
type Symbol struct {
	Name, Container string
	Place
}

// Symbols returns up to limit pages whose name, title or alias holds a query, best first.
func (w *Wiki) Symbols(query string, limit int) (symbols []Symbol) {
	if limit <= 0 {
		return nil
	}
	query = fold(strings.TrimSpace(query))
	for _, m := range w.matches(query, limit).kept {
		name := m.page.Title()
		if !strings.Contains(fold(name), query) { // Editors filter by the name once more.
			name += " (" + cmp.Or(m.label, m.page.name()) + ")"
		}
		symbols = append(symbols, Symbol{name, m.page.Path, Place{File: m.page.File}})
	}
	return symbols
}

// matches returns the pages whose name, or else title or alias, best fits a folded query.
func (w *Wiki) matches(query string, limit int) best {
	w.titles() // reads them in parallel
	matches := best{limit: limit}
	for p := range w.all {
		if !matches.offer(p, "", p.nameKey(), query) {
			for _, name := range p.head().names {
				if matches.offer(p, name.text, name.key, query) {
					break
				}
			}
		}
	}
	return matches
}

// best keeps the best few of very many matches, in order.
type best struct {
	limit int
	kept  []match
}

type match struct {
	page  *Page
	label string // what matched, unless that is the page's name or path
	rank  int
	size  int
}

// offer considers a page that goes by key, and reports whether that holds the query.
func (b *best) offer(p *Page, label, key, query string) bool {
	at := strings.Index(key, query)
	if at < 0 {
		return false
	}
	m := match{page: p, label: label}
	if query != "" {
		m.size = len(key)
	}
	if at > 0 {
		if m.rank = 2; strings.IndexByte(" -_./", key[at-1]) >= 0 {
			m.rank = 1
		}
	}
	if len(b.kept) < b.limit || m.compare(b.kept[len(b.kept)-1]) < 0 {
		i, _ := slices.BinarySearchFunc(b.kept, m, match.compare)
		b.kept = slices.Insert(b.kept, i, m)
		b.kept = b.kept[:min(len(b.kept), b.limit)]
	}
	return true
}

func (m match) compare(other match) int {
	if order := cmp.Or(m.rank-other.rank, m.size-other.size); order != 0 {
		return order
	}
	return byPath(m.page, other.page)
}
