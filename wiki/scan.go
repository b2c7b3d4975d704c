package wiki

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"squadls/internal/paths"
	"squadls/internal/walk"
	"squadls/internal/watch"
)

const (
	homePages      = "pages"
	maxIgnoreBytes = 1 << 20
)

// Places says where to look for pages. The paths are absolute; an empty one is passed over.
type Places struct {
	Home      string // squadls' own, whose pages are in wiki/pages
	Workspace string
	Dirs      []string // wiki.dirs
}

// hasDefaultDirs reports whether the user has at most added to the folders, and so leaves it to squadls to find more.
func (p Places) hasDefaultDirs() bool {
	return !slices.ContainsFunc(DefaultSettings().Dirs, func(name string) bool { return !slices.Contains(p.Dirs, filepath.Join(p.Workspace, name)) })
}

// Scan lists the pages in all the places, and reads none. It keeps each page of
// previous, which may be nil, whose file is unchanged, and returns previous
// itself if nothing differs.
func Scan(tree *watch.Tree, places Places, previous *Wiki) *Wiki {
	s := scanner{tree: tree, listing: &listing{}, known: &listing{}, entered: map[folder]bool{}, seen: map[string]bool{}}
	if previous != nil {
		s.known = previous.listing
	}
	if places.Workspace != "" {
		s.workspace = paths.Real(places.Workspace)
	}
	if places.Home != "" {
		s.roots = append(s.roots, root{path: homePages, home: true, dir: s.realDir(filepath.Join(places.Home, "wiki", homePages))})
	}
	for _, dir := range places.Dirs {
		s.addRoot(dir, places.Workspace)
	}
	s.findSites(places.hasDefaultDirs())
	for i := range s.roots {
		s.roots[i].showsDots = s.siteOf(filepath.Join(s.roots[i].dir, "page")).hosted
		s.visit(&s.roots[i], "", tree.Stat(s.roots[i].dir))
	}
	// Symlinks come last, so that a page which has a path of its own goes by it.
	for i := 0; i < len(s.links); i++ {
		s.follow(s.links[i])
	}
	s.sort()
	if previous != nil && s.equals(previous.listing) {
		return previous
	}
	return s.index()
}

// A root is a wiki folder.
type root struct {
	dir       string // real
	path      string // what the Paths of its pages start with
	home      bool
	cloned    bool // It is in the workspace, so someone else may have made its symlinks.
	showsDots bool // A page's name may start with a dot, as ".NET" does.
	ignored   []gitignore.Pattern
}

func (r *root) pathTo(name string) string { return path.Join(r.path, name) }

// holds returns the name of a file within the folder, and whether a scan would list it.
func (r *root) holds(file string) (name string, held bool) {
	name, held = paths.Within(r.dir, file)
	for at := name; held && at != "."; at = path.Dir(at) {
		held = !r.ignores(at, at != name)
	}
	return name, held
}

func (r *root) ignores(name string, isDir bool) bool {
	base := lastSegment(name)
	return strings.HasPrefix(base, ".") && (!r.showsDots || isDir || !IsMarkdown(base)) ||
		isDir && slices.Contains([]string{"node_modules", "bower_components", "__pycache__", "site-packages"}, base) ||
		len(r.ignored) > 0 && gitignore.NewMatcher(r.ignored).Match(strings.Split(name, "/"), isDir)
}

type scanner struct {
	*listing
	tree    *watch.Tree
	known   *listing
	entered map[folder]bool
	seen    map[string]bool // the real paths that are listed or skipped
	links   []symlink
}

// A folder is entered once for each root that overlaps it, so that each has its ignore rules.
type folder struct {
	root *root
	real string
}

type symlink struct {
	root  *root
	name  string
	entry watch.Entry
}

// realDir watches the way to a folder that may not exist yet, and returns where it leads.
func (s *scanner) realDir(dir string) string { return paths.Real(s.tree.Stat(dir).Real) }

func (s *scanner) addRoot(dir, workspace string) {
	r := root{dir: s.realDir(dir), path: filepath.ToSlash(dir)}
	if workspace != "" {
		name, leadsIn := paths.Within(s.workspace, r.dir)
		if !leadsIn && (contains(workspace, dir) || contains(s.workspace, dir)) {
			s.skip(dir, "it is a link that leads out of the workspace; to use it, name its target in wiki.dirs")
			return
		}
		if leadsIn {
			r.path, r.cloned = name, true
		}
	}
	s.roots = append(s.roots, r)
}

func (s *scanner) visit(r *root, name string, entry watch.Entry) {
	switch {
	case s.seen[entry.Real], s.entered[folder{r, entry.Real}], errors.Is(entry.Err, fs.ErrNotExist):
	case entry.Err != nil:
		s.skip(entry.Real, entry.Err.Error())
	case entry.Type.IsDir():
		s.entered[folder{r, entry.Real}] = true
		s.descend(r, name, entry)
	case entry.Type.IsRegular() && name != "":
		s.add(r, name, entry)
	}
}

func (s *scanner) descend(r *root, name string, dir watch.Entry) {
	entries, err := s.tree.ReadDir(dir)
	if err != nil {
		s.skip(dir.Real, err.Error())
		return
	}
	if i := slices.IndexFunc(entries, func(e watch.Entry) bool { return e.Name == ".gitignore" }); i >= 0 {
		r.ignored = append(r.ignored, ignoreRules(entries[i], name)...)
	}
	for _, entry := range entries {
		switch child := path.Join(name, entry.Name); {
		case r.ignores(child, entry.Type.IsDir()):
		case entry.Real != dir.Real+string(filepath.Separator)+entry.Name:
			s.links = append(s.links, symlink{r, child, entry})
		default:
			s.visit(r, child, entry)
		}
	}
}

// follow visits what a symlink leads to, unless a clone could use it to put private files into a prompt.
func (s *scanner) follow(link symlink) {
	target := link.entry.Real
	isOurs := contains(s.workspace, target) || slices.ContainsFunc(s.roots, func(r root) bool { return contains(r.dir, target) })
	file := filepath.Join(link.root.dir, link.name)
	switch isPage := IsMarkdown(link.name); {
	case link.root.cloned && !isOurs:
		if isPage || link.entry.Type.IsDir() {
			s.skip(file, "it is a link that leads out of the workspace; to use it, name its target's folder in wiki.dirs")
		}
	case isPage && link.entry.Type.IsRegular() && !IsMarkdown(target):
		s.skip(file, "it is a link to a file that is not Markdown")
	case link.entry.Type.IsDir() && contains(target, link.root.dir): // a loop
	default:
		s.visit(link.root, link.name, link.entry)
	}
}

func contains(dir, file string) bool {
	_, inside := paths.Within(dir, file)
	return inside
}

func (s *scanner) add(r *root, name string, entry watch.Entry) {
	path := r.pathTo(name)
	if !IsMarkdown(path) {
		entry.Stamp = watch.Stamp{} // Only an attachment's name matters.
	} else if entry.Size > maxPageBytes {
		s.skip(entry.Real, tooLarge)
		return
	}
	s.seen[entry.Real] = true
	p := s.known.saved(entry.Real)
	if p == nil || p.Stamp != entry.Stamp || strings.TrimPrefix(p.Path, "./") != path {
		p = newPage(path, entry.Real)
		p.Stamp = entry.Stamp
		if listed := filepath.Join(r.dir, name); listed != entry.Real {
			p.link = listed
		}
	}
	if p.isAttachment() {
		s.attachments = append(s.attachments, p)
	} else {
		s.pages = append(s.pages, p)
	}
}

func (s *scanner) skip(file, reason string) {
	if !s.seen[file] {
		s.seen[file], s.skipped = true, append(s.skipped, Skipped{file, reason})
	}
}

// sort orders what was found. Where the workspace's pages/a.md meets the home's, it becomes ./pages/a.md.
func (s *scanner) sort() {
	slices.SortStableFunc(s.pages, byPath)
	for i := len(s.pages) - 1; i > 0; i-- {
		if p := s.pages[i]; p.Path == s.pages[i-1].Path {
			s.pages[i] = &Page{Path: "./" + p.Path, File: p.File, Stamp: p.Stamp, key: p.key, link: p.link}
		}
	}
	slices.SortFunc(s.pages, byPath)
	slices.SortFunc(s.attachments, byPath)
}

func (l *listing) equals(other *listing) bool {
	return l.workspace == other.workspace && slices.Equal(l.pages, other.pages) && slices.Equal(l.attachments, other.attachments) &&
		slices.Equal(l.skipped, other.skipped) && reflect.DeepEqual(l.roots, other.roots) && reflect.DeepEqual(l.sites, other.sites)
}

func ignoreRules(file watch.Entry, dir string) []gitignore.Pattern {
	if file.Err != nil || !file.Type.IsRegular() || file.Size > maxIgnoreBytes {
		return nil
	}
	text, _ := os.ReadFile(file.Real) // Like git, go on without rules that cannot be read.
	return walk.ParseIgnore(text, strings.FieldsFunc(dir, func(r rune) bool { return r == '/' }))
}
