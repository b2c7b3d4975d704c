package wiki

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/assist"
)

// resolve returns the page or attachment that a name means in the file from, or nil.
func (w *Wiki) resolve(name, from string) *Page {
	if p := w.named(name, from); p != nil {
		return p
	}
	if o := w.siteOf(from); o.hosted && !o.unsure {
		return nil // Its host knows no titles.
	}
	key, loose := fold(name), slug(name)
	for _, fits := range []func(label) bool{
		func(l label) bool { return l.key == key },
		func(l label) bool { return githubSlug(l.key) == key },
	} {
		if titled := w.among(w.titles().candidates(loose), func(p *Page) bool { return slices.ContainsFunc(p.head().names, fits) }); titled != nil {
			return w.nearest(titled, name, from)
		}
	}
	return nil
}

// named resolves a file name or path, which takes no reading.
func (w *Wiki) named(name, from string) *Page {
	o := w.siteOf(from)
	p := w.namedIn(o, name, from)
	for i := 0; p == nil && o.hosted && i < len(otherMarkups); i++ {
		p = w.namedIn(o, name+otherMarkups[i], from)
	}
	return p
}

func (w *Wiki) namedIn(o *site, name, from string) *Page {
	spelt := func(name string) string { return name }
	if o.hosted {
		spelt = hyphenated
	}
	key := spelt(fold(trimExtension(name)))
	matches := func(p *Page) bool { return hasSegments(spelt(p.key), key) }
	switch {
	case isRelative(name):
		file := spelt(fold(filepath.Join(w.dirOf(from), trimExtension(name))))
		isAt := func(place string) bool { return spelt(fold(trimExtension(place))) == file }
		matches = func(p *Page) bool { return isAt(p.File) || isAt(p.link) }
	case strings.HasPrefix(name, "/"):
		matches = func(p *Page) bool {
			own := spelt(p.key)
			return own == key || own == key[1:] ||
				slices.ContainsFunc(w.roots, func(r root) bool { return own == spelt(fold(r.pathTo(key))) })
		}
	}
	return w.nearest(w.among(w.byName.candidates(hyphenated(lastSegment(key))), matches), name, from)
}

func isRelative(name string) bool {
	return strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")
}

// hasSegments reports whether suffix is whole segments at the end of name.
func hasSegments(name, suffix string) bool {
	rest, found := strings.CutSuffix(name, suffix)
	return found && suffix != "" && (rest == "" || strings.HasSuffix(rest, "/"))
}

// among returns those that match, of some saved pages and all the open ones.
func (w *Wiki) among(saved []*Page, matches func(*Page) bool) (found []*Page) {
	for _, p := range saved {
		if w.open[p.File] == nil && matches(p) {
			found = append(found, p)
		}
	}
	for _, p := range w.open {
		if matches(p) {
			found = append(found, p)
		}
	}
	return found
}

// nearest breaks a tie: by the fewest folders up from the linking file, then the
// fewest down, then the exact spelling.
func (w *Wiki) nearest(pages []*Page, name, from string) *Page {
	switch len(pages) {
	case 0:
		return nil
	case 1:
		return pages[0]
	}
	const separator = string(filepath.Separator)
	dir := w.dirOf(from) + separator
	shared := func(p *Page) int {
		n := 0
		for n < len(dir) && n < len(p.File) && dir[n] == p.File[n] {
			n++
		}
		return strings.Count(dir[:n], separator)
	}
	misspelled := func(p *Page) int {
		if hasSegments(trimExtension(p.Path), strings.TrimLeft(trimExtension(name), "./")) {
			return 0
		}
		return 1
	}
	return slices.MinFunc(pages, func(a, b *Page) int {
		return cmp.Or(shared(b)-shared(a), strings.Count(a.File, separator)-strings.Count(b.File, separator),
			misspelled(a)-misspelled(b), byPath(a, b))
	})
}

// dirOf returns the folder that a file's links start from. An instruction has no file.
func (w *Wiki) dirOf(file string) string {
	if file == "" {
		return w.workspace
	}
	return filepath.Dir(file)
}

// nameFor returns the shortest name, of at least so many segments, that leads to a page from a file.
func (w *Wiki) nameFor(p *Page, from string, segments int) string {
	parts := strings.Split(strings.TrimLeft(trimExtension(p.Path), "/"), "/")
	for i := max(0, len(parts)-segments); i >= 0; i-- {
		name := path.Join(parts[i:]...)
		if found := w.named(name, from); found != nil && found.File == p.File {
			return name
		}
	}
	return w.relativeName(p, from)
}

func (w *Wiki) relativeName(p *Page, from string) string {
	name := trimExtension(relative(w.dirOf(from), p.listedAt()))
	if isRelative(name) || filepath.IsAbs(name) {
		return name
	}
	return "./" + name
}

// relative returns the way from a folder to a file, with slashes.
func relative(dir, file string) string {
	if name, err := filepath.Rel(dir, file); err == nil { // There is none between Windows drives.
		file = name
	}
	return filepath.ToSlash(file)
}

// suggest returns the page that a dead name is most likely a slip for, or nil.
func (w *Wiki) suggest(name, from string) *Page {
	key := lastSegment(fold(trimExtension(name)))
	// Counting letters rules out most pages at a fraction of the cost of an edit distance.
	const maxEdits = 4
	var letters [32]int
	for _, r := range key {
		letters[r%32]++
	}
	var near []string
	for p := range w.all {
		left, strangers := letters, 0
		for _, r := range p.nameKey() {
			if left[r%32]--; left[r%32] < 0 && r != '-' && r != '_' && r != ' ' {
				strangers++
			}
		}
		if strangers <= min(maxEdits, 2+len(key)/12) {
			near = append(near, p.nameKey())
		}
	}
	if found, ok := assist.Nearest(key, near); ok {
		return w.named(found, from)
	}
	return nil
}
