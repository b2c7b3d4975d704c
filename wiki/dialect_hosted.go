package wiki

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"squadls/internal/lazy"
)

var (
	githubWiki = &dialect{name: "GitHub wiki", locate: locateOnGitHub, slugs: []func(string) string{githubSlug}, repeat: "-", wikiLinks: true, hosted: true}
	gitlabWiki = &dialect{name: "GitLab wiki", locate: locateOnGitLab, slugs: []func(string) string{githubSlug, olderGitLabSlug}, repeat: "-", wikiLinks: true, hosted: true}

	wikiRemote = lazy.Regexp(`(?m)^\s*url\s*=\s*(\S+\.wiki)(?:\.git)?/?\s*$`)
)

// otherMarkups are the extensions of a hosted wiki's pages that are not Markdown.
var otherMarkups = []string{".adoc", ".asciidoc", ".creole", ".mediawiki", ".org", ".pod", ".rdoc", ".rest", ".rst", ".textile", ".wiki"}

// hostedWikiAt recognises a clone of a wiki by its remote or its special pages.
func (s *scanner) hostedWikiAt(dir string) *site {
	found := &site{dialect: githubWiki, top: dir}
	remote := wikiRemote().FindStringSubmatch(readSmall(filepath.Join(dir, ".git", "config")))
	redirects := s.read(dir, ".gitlab/redirects.yml")
	switch hasHome := s.has(dir, "Home.md") || s.has(dir, "home.md"); {
	case remote != nil && strings.Contains(remote[1], "gitlab"), redirects != "":
		found.dialect = gitlabWiki
	case remote != nil && strings.Contains(remote[1], "github"):
	case !hasHome && remote == nil, s.has(dir, "index.html"): // docsify has a _sidebar.md too
		return nil
	case s.has(dir, "_Sidebar.md"), s.has(dir, "_Footer.md"):
	case s.has(dir, "_sidebar.md"):
		found.dialect = gitlabWiki
	case remote != nil:
	case dir != s.workspace && !strings.HasSuffix(dir, "wiki"), s.has(dir, "README.md") && !isMostlyPages(dir):
		return nil
	default:
		found.unsure = true
	}
	var moved map[string]string
	_ = yaml.Unmarshal([]byte(redirects), &moved) // GitLab follows none that it cannot read.
	for slug := range moved {
		found.redirects = append(found.redirects, slug)
	}
	slices.Sort(found.redirects)
	return found
}

// isMostlyPages tells a wiki that someone gave a README from a project with a Home.md.
func isMostlyPages(dir string) bool {
	const minPages = 10
	entries, _ := os.ReadDir(dir) // The scan reports a folder that cannot be read.
	all := len(entries)
	pages := len(slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !IsMarkdown(entry.Name()) }))
	return pages >= minPages && pages > all*2/3
}

// locateOnGitHub reads a path as a URL under /wiki/, where every page is, whatever its folder.
func locateOnGitHub(w *Wiki, from origin, link string) (string, bool) {
	if file := w.first([]string{from.top, from.dir}, link, asWritten); file != "" && (w.at(file) != nil || strings.Contains(link, "/")) {
		return file, false
	}
	name := strings.TrimPrefix(path.Clean(link), "../wiki/")
	for _, name := range []string{name, strings.ReplaceAll(name, "+", " "), strings.TrimPrefix(name, "wiki/")} {
		if p := w.named(name, from.file); p != nil {
			return p.File, false
		}
	}
	if rest, isRooted := strings.CutPrefix(name, "/"); isRooted { // It may be /owner/project/issues.
		folder, _, _ := strings.Cut(rest, "/")
		return "", folder != rest && isFolder(filepath.Join(from.top, folder)) && path.Ext(rest) != ""
	}
	isHosts := strings.EqualFold(name, "Home") || name == "." || name == ".." || strings.HasPrefix(name, "../") || strings.HasPrefix(lastSegment(name), "_")
	return "", !isHosts
}

// locateOnGitLab starts a bare slug at the top, and a file or a dotted path beside the page.
func locateOnGitLab(w *Wiki, from origin, link string) (string, bool) {
	starts := []string{from.top, from.dir}
	switch {
	case strings.HasPrefix(link, "/"):
		starts = starts[:1]
	case strings.HasPrefix(link, "."):
		starts = starts[1:]
	case path.Ext(link) != "":
		slices.Reverse(starts)
	}
	for _, start := range starts {
		if p := w.named("./"+relative(from.dir, filepath.Join(start, link)), from.file); p != nil {
			return p.File, false
		}
	}
	if folder := w.first(starts, link, asWritten); folder != "" {
		return folder, false
	}
	file := filepath.Join(starts[0], link)
	isProjects := strings.HasPrefix(link, "/uploads/") || strings.Contains(link, "/-/") || !contains(from.top, file)
	return "", !isProjects && !from.isRedirected(trimExtension(file))
}

func olderGitLabSlug(heading string) string {
	return hyphens().ReplaceAllString(githubSlug(heading), "-")
}

// hyphenated is a name as a hosted wiki spells it.
func hyphenated(name string) string { return strings.ReplaceAll(name, " ", "-") }
