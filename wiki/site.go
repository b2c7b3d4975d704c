package wiki

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/internal/textfile"
)

// A site is a folder of pages in one dialect.
type site struct {
	*dialect
	top  string // the real path of the folder
	home string // where its builder's config is

	unsure       bool     // It only looks like a hosted wiki, so a vault's links count too.
	hasMorePages bool     // Its builder adds pages.
	hasMoreURLs  bool     // Its builder may serve a page at a URL that is not its path.
	hasOwnSlugs  bool     // Its config changes how anchors are made.
	hasHooks     bool     // Its own code rewrites pages.
	theme        string   // a folder whose files join those of top
	route        string   // the URL of top
	redirects    []string // paths from top, or URLs, that work with no page
	unchecked    []string // patterns of the links that its own link checker is told to pass over
}

// A Site is a folder of pages, and the tool that it is written for.
type Site struct {
	Dir, Dialect string
	Pages        int
}

// Sites returns those that have pages, by folder.
func (w *Wiki) Sites() (sites []Site) {
	counts := map[*site]int{}
	for p := range w.all {
		counts[w.siteOf(p.listedAt())]++
	}
	for s, pages := range counts {
		sites = append(sites, Site{s.top, s.name, pages})
	}
	slices.SortFunc(sites, func(a, b Site) int { return strings.Compare(a.Dir, b.Dir) })
	return sites
}

// siteOf returns the innermost site that a file is in, or else the workspace as plain Markdown.
func (l *listing) siteOf(file string) *site {
	for _, s := range l.sites {
		if rest, found := strings.CutPrefix(file, s.top); found && strings.HasPrefix(rest, string(filepath.Separator)) {
			return s
		}
	}
	return &l.rest
}

func (s *site) isRedirected(file string) bool {
	name := relative(s.top, file)
	return slices.Contains(s.redirects, name) || slices.Contains(s.redirects, "/"+name)
}

// findSites recognises the dialect of each wiki folder, and the sites near the
// top of the workspace, which become wiki folders too if discover is set.
func (s *scanner) findSites(discover bool) {
	s.rest = site{dialect: plain, top: s.workspace}
	nearTop := s.nearTop()
	for _, dir := range nearTop {
		for _, found := range s.sitesAt(dir) {
			if !contains(s.workspace, found.top) {
				continue
			}
			if s.addSite(found); discover && !slices.ContainsFunc(s.roots, func(r root) bool { return r.dir == found.top }) {
				s.addRoot(found.top, s.workspace)
			}
		}
	}
	for _, dir := range nearTop {
		if discover && s.holdsOtherDocs(dir) {
			s.addRoot(dir, s.workspace)
		}
	}
	for _, r := range s.roots {
		for _, found := range s.sitesAt(r.dir) {
			s.addSite(found)
		}
		if slices.ContainsFunc(s.sites, func(other *site) bool { return contains(other.top, r.dir) }) {
			continue
		}
		found := &site{dialect: plain, top: r.dir}
		if slices.ContainsFunc(otherBuilders, func(name string) bool { return s.has(r.dir, name) }) {
			found.dialect = otherBuilder
		} else if strings.Contains(s.read(r.dir, ".gitignore")+s.read(s.workspace, ".gitignore"), ".obsidian") {
			found.dialect = obsidian // A clone has to pass the check that the vault does.
		}
		s.addSite(found)
	}
	slices.SortStableFunc(s.sites, func(a, b *site) int { return len(b.top) - len(a.top) })
}

// holdsOtherDocs reports whether a folder is named for docs, is apart from those that are known, and is no build's output.
func (s *scanner) holdsOtherDocs(dir string) bool {
	return dir != s.workspace && slices.Contains([]string{"doc", "docs", "documentation"}, strings.ToLower(filepath.Base(dir))) &&
		!slices.ContainsFunc(s.roots, func(r root) bool { return contains(r.dir, dir) || contains(dir, r.dir) }) &&
		!s.mayBeBuilt(filepath.Join(dir, "index.md"))
}

func (s *scanner) addSite(found *site) {
	if slices.ContainsFunc(s.sites, func(other *site) bool { return other.top == found.top }) {
		return
	}
	s.sites = append(s.sites, found)
	if found.dialect == docusaurus && found.home != s.workspace { // Its blog and other versions are there.
		s.addSite(&site{dialect: otherBuilder, top: found.home})
	}
}

// sitesAt returns the sites whose config or marks are in a folder.
func (s *scanner) sitesAt(dir string) []*site {
	sites := s.existing(s.docusaurusAt(dir)...)
	for _, recognise := range []func(string) *site{s.mkdocsAt, s.bookAt, s.vaultAt, s.hostedWikiAt} {
		if sites == nil {
			sites = s.existing(recognise(dir))
		}
	}
	return sites
}

func (s *scanner) existing(sites ...*site) (found []*site) {
	for _, one := range sites {
		if one == nil {
			continue
		}
		if one.top = s.realDir(one.top); isFolder(one.top) {
			found = append(found, one)
		}
	}
	return found
}

// nearTop returns the workspace, its folders, and theirs where sites are usually kept.
func (s *scanner) nearTop() []string {
	const maxFolders = 200
	if s.workspace == "" {
		return nil
	}
	dirs := []string{s.workspace}
	for _, parent := range []string{".", "docs", "doc", "apps", "packages", "src"} {
		entries, _ := os.ReadDir(filepath.Join(s.workspace, parent)) // Most do not exist.
		for _, entry := range entries {
			dir := filepath.Join(s.workspace, parent, entry.Name())
			if entry.IsDir() && !new(root).ignores(entry.Name(), true) && len(dirs) < maxFolders && paths.Real(dir) == dir {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// has reports whether a folder holds a name. A file that is there is watched, and so is
// the top of the workspace or of a wiki folder. Watching every folder for one would cost too much.
func (s *scanner) has(dir, name string) bool {
	file := filepath.Join(dir, name)
	isWatched := dir == s.workspace || slices.ContainsFunc(s.roots, func(r root) bool { return r.dir == dir })
	return dir != "" && (isWatched || paths.Exists(file)) && s.tree.Stat(file).Err == nil
}

// read returns the text of a config file, or "".
func (s *scanner) read(dir, name string) string {
	if !s.has(dir, name) {
		return ""
	}
	return cmp.Or(readSmall(filepath.Join(dir, name)), "\n")
}

// readSmall returns the text of a regular file, or "" if it is large, binary or cannot be read.
func readSmall(file string) string {
	const maxBytes = 2 << 20
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return ""
	}
	data, _ := os.ReadFile(file)
	text, _ := textfile.Decode(data)
	if strings.ContainsRune(text, 0) {
		return ""
	}
	return text
}

func isFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}
