// Package wiki makes folders of Markdown files into pages that links lead
// to, from other pages and from comments in any language.
//
// A scan only lists files. Titles are read when first needed and kept; bodies
// are read and parsed for each request, and never kept.
package wiki

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/conc"

	"squadls/internal/fault"
	"squadls/internal/paths"
)

// A Wiki is the pages that there were at one time. It is safe for concurrent use.
type Wiki struct {
	*listing
	open    map[string]*Page  // by File; these hide the listing's
	buffers map[string]string // by real path, pages or not
	moves   moves             // that the listing has made, and the disk has not

	protected func(file string) bool // may be nil
}

// A listing is what a scan found. Every view of it with other buffers shares it.
type listing struct {
	lastNote    atomic.Pointer[note]
	workspace   string
	roots       []root
	sites       []*site // innermost first
	rest        site    // for the files that are in none
	pages       []*Page // sorted by Path
	attachments []*Page // likewise; never read
	skipped     []Skipped

	byFile lookup
	byName lookup // by the last segment of the key, hyphenated

	titlesOnce sync.Once
	byTitle    lookup // by the slug of a title or alias

	routesLock sync.Mutex
	routesOf   map[string]routes // by the folder of the config
}

// Skipped is a file or folder that is left out of the wiki, against expectation.
type Skipped struct{ File, Reason string }

// index makes a wiki of a listing whose pages and attachments are sorted.
func (l *listing) index() *Wiki {
	all := slices.Concat(l.pages, l.attachments)
	l.byFile = newLookup(all, func(p *Page, add func(string)) { add(p.File) })
	l.byName = newLookup(all, func(p *Page, add func(string)) { add(hyphenated(p.nameKey())) })
	return &Wiki{listing: l}
}

// With returns the wiki with open buffers, by real path, counting instead of
// the disk. Its cost does not depend on the number of pages.
func (w *Wiki) With(buffers map[string]string) *Wiki {
	open := make(map[string]*Page, len(buffers))
	for file, text := range buffers {
		if !w.Holds(file) {
			continue
		}
		page := newPage(w.pathOf(file), file)
		page.buffer = &text
		if saved := w.saved(file); saved != nil {
			page.link = saved.link
		}
		open[file] = page
	}
	return &Wiki{listing: w.listing, open: open, buffers: buffers, protected: w.protected}
}

// Withholding returns the wiki in which a link to a protected file brings none of its text.
func (w *Wiki) Withholding(protected func(file string) bool) *Wiki {
	view := *w
	view.protected = protected
	return &view
}

// Pages returns the pages, sorted by Path. The caller must not change the slice.
func (w *Wiki) Pages() []*Page {
	if len(w.open) == 0 {
		return w.pages
	}
	return slices.SortedFunc(w.all, byPath)
}

// all yields the pages in no order.
func (w *Wiki) all(yield func(*Page) bool) {
	for _, p := range w.open {
		if !yield(p) {
			return
		}
	}
	for _, p := range w.pages {
		if w.open[p.File] == nil && !yield(p) {
			return
		}
	}
}

func byPath(a, b *Page) int { return strings.Compare(a.Path, b.Path) }

// Page returns the page with a Path, or else the one that a link of that name leads to.
func (w *Wiki) Page(path string) (*Page, error) {
	if i, found := slices.BinarySearchFunc(w.pages, &Page{Path: path}, byPath); found {
		return w.at(w.pages[i].File), nil
	}
	name := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(path), "[["), "]]")
	if p := w.resolve(filepath.ToSlash(name), ""); p != nil && !p.isAttachment() {
		return p, nil
	}
	if p := w.suggest(name, ""); p != nil {
		return nil, fault.NotFound.Errorf("there is no wiki page %q; did you mean %q?", path, p.Path)
	}
	return nil, fault.NotFound.Errorf("there is no wiki page %q; search or list the wiki to see what there is", path)
}

// at returns the page or attachment in a file, or nil.
func (w *Wiki) at(file string) *Page {
	if p := w.open[file]; p != nil {
		return p
	}
	return w.saved(file)
}

func (l *listing) saved(file string) *Page {
	for _, p := range l.byFile.candidates(file) {
		if p.File == file {
			return p
		}
	}
	return nil
}

// Skipped returns what the scan had to leave out, and why.
func (w *Wiki) Skipped() []Skipped { return w.skipped }

// Lists reports whether a path leads to a page or an attachment.
func (w *Wiki) Lists(file string) bool { return w.at(paths.Real(file)) != nil }

// Holds reports whether a real path is that of a Markdown file in a wiki folder, saved or not.
func (w *Wiki) Holds(file string) bool { return IsMarkdown(file) && w.pathOf(file) != "" }

// pathOf returns the Path that a file has or would have, or "" if it is outside the wiki.
func (l *listing) pathOf(file string) string {
	if p := l.saved(file); p != nil {
		return p.Path
	}
	return l.pathInRoots(file)
}

func (l *listing) pathInRoots(file string) string {
	for _, r := range l.roots {
		if name, held := r.holds(file); held {
			return r.pathTo(name)
		}
	}
	return ""
}

// Warm reads every page's title and aliases, so that no later request has to.
// It returns when that is done or ctx ends.
func (w *Wiki) Warm(ctx context.Context) {
	if inParallel(ctx, w.pages, func(_ int, p *Page) { p.head() }); ctx.Err() == nil {
		w.titles()
	}
}

// titles returns the saved pages by the slugs of their titles and aliases.
func (l *listing) titles() lookup {
	l.titlesOnce.Do(func() {
		inParallel(context.Background(), l.pages, func(_ int, p *Page) { p.head() })
		l.byTitle = newLookup(l.pages, func(p *Page, add func(string)) {
			for _, name := range p.head().names {
				add(slug(name.key))
			}
		})
	})
	return l.byTitle
}

// inParallel visits each page, unless ctx ends first.
func inParallel(ctx context.Context, pages []*Page, visit func(int, *Page)) {
	var next atomic.Int64
	var workers conc.WaitGroup // which hands a panic to the caller, who may survive it
	for range min(len(pages), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(pages) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				visit(i, pages[i])
			}
		})
	}
	workers.Wait()
}
