package wiki

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"squadls/internal/assist"
	"squadls/internal/lazy"
)

const (
	maxProblems = 1000
	// maxSuggestions bounds the searches for a near name, each of which looks at every page.
	maxSuggestions = 50
)

// Check returns the dead links in a page, or in Markdown at the top of the workspace.
// In any other file, it returns those that are plainly the wiki's.
func (w *Wiki) Check(doc Doc) (problems []assist.Problem) {
	isPage := w.Holds(doc.File)
	switch {
	case len(doc.Text) > maxPageBytes && isPage:
		return []assist.Problem{assist.Warning.At(doc.Text, assist.Span{}, "%s", tooLarge)}
	case len(doc.Text) > maxPageBytes, !doc.MayLink(), !isPage && (!contains(w.workspace, doc.File) || w.isFixture(doc.File)):
		return nil
	}
	s := w.parse(doc)
	c := checker{
		reader: w.readerOf(s), source: s, isPage: isPage, used: s.usedDefinitions(),
		contributors: contributorsTable(doc.Text), copied: sync.OnceValue(w.copiedByScripts),
	}
	for i, l := range s.linksWhere(c.isBroken) {
		if i == maxProblems {
			return append(problems, assist.Warning.At(doc.Text, l.span, "this page has %d dead links; those from here on are not checked", maxProblems))
		}
		problems = append(problems, c.problem(l, i < maxSuggestions))
	}
	return problems
}

var fixturePath = lazy.Regexp(`(?i)/_*(?:testdata|fixtures?)_*/|\.(?:txtar|patch|diff|golden)$`)

// isFixture reports whether a file holds the text of other files, whose links are not this project's.
func (w *Wiki) isFixture(file string) bool {
	return filepath.Base(file) != "README.md" && fixturePath().MatchString(filepath.ToSlash(strings.TrimPrefix(file, w.workspace)))
}

// A checker judges the links of one source.
type checker struct {
	reader
	source *source
	isPage bool
	used   map[assist.Span]bool
	broken int

	contributors assist.Span
	copied       func() []string
}

// contributorsTable returns what the tool All Contributors writes, in which links to the page itself are only placeholders.
func contributorsTable(text string) assist.Span {
	start, end := strings.Index(text, "ALL-CONTRIBUTORS-LIST:START"), strings.LastIndex(text, "ALL-CONTRIBUTORS-LIST:END")
	if start < 0 || end < start {
		return assist.Span{}
	}
	return assist.Span{Start: start, End: end}
}

// notALink knows what else pages hold in double brackets: GitLab's and Azure's table of
// contents, an include, a shell test, a list, an entity, and a template's placeholder.
var notALink = lazy.Regexp(`(?i)^_*toc_*(?:\|.*)?$|^include:|^ .* $|^[-\d. ]+,[-\d., \[\]]+$|^["'].*["'],|\]\[|&#|\{\{|<%`)

func (c *checker) isBroken(l link) bool {
	if l.kind == reference || l.kind == definition && !c.used[l.target] || c.broken > maxProblems && c.source.isMarkdown() {
		return false
	}
	if !c.source.isMarkdown() && c.source.isQuoted(l) {
		return false
	}
	t := c.target(c.source, l)
	if t.isOwn() && c.contributors.Holds(l.target.Start) {
		return false
	}
	isBroken := t.dead && c.isSurelyDead(l, t) || t.file != "" && t.fragment != "" && (c.judgesAll() || t.page != nil) && c.lacksFragment(t)
	if isBroken {
		c.broken++
	}
	return isBroken
}

// judgesAll is false for a comment, and for Markdown such as a template or a test's input.
func (c *checker) judgesAll() bool {
	return c.isPage || c.source.isMarkdown() && filepath.Dir(c.source.File) == c.workspace
}

func (c *checker) isSurelyDead(l link, t target) bool {
	s := c.source
	if l.kind == wikiLink {
		if c.isPage && s.site.wikiLinks {
			return !notALink().MatchString(s.inner(l))
		}
		return len(c.pages) > 0 && s.isPlainlyMeant(l, t)
	}
	file := c.meant(t)
	if !c.judgesAll() {
		// A folder of the wiki, that is: a vault may be the whole workspace.
		isInWiki := func(file string) bool {
			return slices.ContainsFunc(c.roots, func(r root) bool { return r.dir != c.workspace && contains(r.dir, file) && isFolder(r.dir) })
		}
		if !isInWiki(file) && !s.isMarkdown() {
			file = filepath.Join(c.workspace, unescape(s.slice(t.name)))
		}
		if !isInWiki(file) {
			return false
		}
	}
	if stem, isPage := strings.CutSuffix(file, ".html"); isPage && s.site.built {
		file = stem + ".md"
	}
	return !c.mayBeBuilt(file) && (!s.site.built || c.exists(file) || !slices.Contains(c.copied(), file))
}

// meant returns the file that a dead path names, read in the plainest way.
func (c *checker) meant(t target) string {
	name := unescape(c.source.slice(t.name))
	if !strings.HasPrefix(name, "/") {
		return filepath.Join(c.dirOf(c.source.File), name)
	}
	if c.source.site.dialect == plain {
		return filepath.Join(c.workspace, name)
	}
	return filepath.Join(c.source.site.top, name)
}

func (c *checker) lacksFragment(t target) bool {
	if t.byAnchor && lineRange().MatchString(t.fragment) {
		text, readable := c.textOf(t)
		_, found := linesAt(text, t.fragment)
		return readable && !found
	}
	page := c.read(t)
	if page == nil || strings.HasPrefix(t.fragment, ":~:") || strings.HasPrefix(t.fragment, "/") { // text to find, or a script's route
		return false
	}
	_, found := page.part(t)
	return !found && !c.mayGain(page, t.fragment) && !c.isShownElsewhere(page, t)
}

// isShownElsewhere recognises a link within a fragment of a page, which other pages include.
func (c *checker) isShownElsewhere(page *source, t target) bool {
	return t.isOwn() && page.site.built && (strings.HasPrefix(filepath.Base(page.File), "_") || strings.Contains(relative(page.site.top, page.File), "includes/"))
}

func (c *checker) problem(l link, withFixes bool) assist.Problem {
	switch t := c.target(c.source, l); {
	case !t.dead:
		return c.deadFragment(l, t, withFixes)
	case l.kind == wikiLink:
		return c.deadName(l, t, withFixes)
	default:
		return c.deadPath(l, t, withFixes)
	}
}
