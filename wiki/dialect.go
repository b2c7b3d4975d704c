package wiki

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"squadls/internal/lazy"
)

// A dialect is how one tool reads links. Each has a file of its own.
type dialect struct {
	name string
	// locate returns the file that the path in a Markdown link leads to. If there is
	// none, it reports whether the tool could not have made one either.
	locate func(w *Wiki, from origin, path string) (file string, dead bool)

	// slugs make a heading's anchor. The first is the one to write. With none, a
	// heading goes by any spelling, as in a wikilink.
	slugs  []func(heading string) string
	repeat string // goes between a repeated anchor and its number
	built  bool   // A builder gives a heading one anchor, and its letter case counts.
	// numbersEmpty says that even the first heading with an empty slug gets a number.
	numbersEmpty bool
	// generates reports whether a page may gain an anchor that is not in its text.
	generates func(r reader, page *source, anchor string) bool

	wikiLinks bool // All double brackets in a page are meant as links.
	hosted    bool // A label comes first in a wikilink, and a space in a name is a hyphen.
	redefines bool // Of two definitions of a label, the last counts.
	htmlLinks bool // An href or src is read like a Markdown link, and not as a URL of the built site.
	mdx       bool // Every page is MDX.
}

// An origin is a file that links start from.
type origin struct {
	file, dir string
	*site
}

func (w *Wiki) origin(file string) origin { return origin{file, w.dirOf(file), w.siteOf(file)} }

// githubSlug makes an anchor as GitHub does, and as many tools do after it.
func githubSlug(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || unicode.In(r, unicode.Letter, unicode.Nd, unicode.Nl, unicode.Mark, unicode.Pc):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

var (
	hyphens      = lazy.Regexp(`-{2,}`)
	repeatNumber = lazy.Regexp(`[-_]\d+$`)
)

// matchesInProse returns the groups of each match of a pattern that is outside code and comments, joined.
func (s *source) matchesInProse(pattern *regexp.Regexp) []string {
	return s.matching(pattern, s.IsProse)
}

// matching is [source.matchesInProse] for the matches whose last byte counts. It searches once for each pattern.
func (s *source) matching(pattern *regexp.Regexp, counts func(offset int) bool) (found []string) {
	if known, isKnown := s.matches[pattern]; isKnown {
		return known
	}
	const maxMatches = 500 // Each link to the page may be compared with them all.
	for _, match := range pattern.FindAllStringIndex(s.Text, -1) {
		if len(found) == maxMatches || !counts(match[1]-1) {
			continue
		}
		if groups := pattern.FindStringSubmatch(s.Text[match[0]:match[1]]); groups != nil && !slices.Contains(found, strings.Join(groups[1:], "")) {
			found = append(found, strings.Join(groups[1:], ""))
		}
	}
	s.matches[pattern] = found
	return found
}

// mayInclude reports whether a file that a page includes may have an anchor. The
// pattern's group is the file's path. Any file that cannot be read here may.
func (r reader) mayInclude(page *source, pattern *regexp.Regexp, anchor string) bool {
	return slices.ContainsFunc(page.matchesInProse(pattern), func(name string) bool {
		file := r.first([]string{r.dirOf(page.File), page.site.home, page.site.top}, strings.TrimPrefix(name, "@site/"), asWritten)
		included := r.read(target{file: file, page: r.at(file)})
		if included == nil {
			text, readable := r.textOf(target{file: file})
			return !readable || strings.Contains(slug(text), slug(anchor)[1:])
		}
		_, found := included.part(target{fragment: anchor})
		_, isRepeat := included.part(target{fragment: repeatNumber().ReplaceAllString(anchor, "")})
		return found || isRepeat || included.matchesInProse(pattern) != nil
	})
}
