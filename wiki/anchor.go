package wiki

import (
	"sort"
	"strconv"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
)

// part finds what a link's fragment names in the page that it leads to.
func (s *source) part(t target) (section, bool) {
	if t.fragment == "" {
		return s.opening(), true
	}
	if t.byAnchor && s.hasExactAnchors() {
		return s.anchored(t.fragment)
	}
	if part, found := s.section(t.fragment); found {
		return part, true
	}
	return s.anchored(t.fragment)
}

// nearestPart is where to take a reader: the part, or a heading that is spelt like it, or the top.
func (s *source) nearestPart(t target) (part section, found bool) {
	if part, found = s.part(t); !found {
		part, found = s.section(t.fragment)
	}
	if !found {
		part = s.opening()
	}
	return part, found
}

// mayGain reports whether the page's builder may add an anchor that is not in its text.
func (r reader) mayGain(s *source, anchor string) bool {
	return s.site.generates != nil && s.site.generates(r, s, anchor) || strings.HasSuffix(s.File, ".mdx") && mdxGenerates(r, s, anchor)
}

func (s *source) hasExactAnchors() bool { return len(s.site.slugs) > 0 && !s.site.hasOwnSlugs }

// anchored finds the element that a URL's fragment names.
func (s *source) anchored(fragment string) (section, bool) {
	if part, found := s.ids()[s.idKey(fragment)]; found {
		return part, true
	}
	if !s.site.built { // GitHub puts these before the ids that it serves.
		for _, prefix := range []string{"user-content-", "wiki-"} {
			if part, found := s.ids()[s.idKey(strings.TrimPrefix(fragment, prefix))]; found {
				return part, true
			}
		}
	}
	return s.opening(), strings.EqualFold(fragment, "top") || fragment == "readme" && !s.site.built
}

// idKey drops the hyphens at the ends, which tools differ on where a heading has an image or a tag there.
func (s *source) idKey(id string) string {
	if id = strings.Trim(id, "-"); s.site.built {
		return id
	}
	return fold(id)
}

// referenceLabel matches the label of a link in a heading, which is not part of its words.
var referenceLabel = lazy.Regexp(`\]\[[^\]]*\]`)

// slugs returns each heading's anchor by one rule, with the repeated ones numbered.
func (s *source) slugs(rule func(string) string) []string {
	all, taken := make([]string, len(s.Headings)), map[string]int{}
	if s.site.numbersEmpty {
		taken[""] = 1
	}
	for i, h := range s.Headings {
		if all[i] = h.ID; h.ID != "" && s.site.built {
			continue
		}
		words := h.Text
		if strings.Contains(words, "][") {
			words = referenceLabel().ReplaceAllString(words, "")
		}
		base := rule(words)
		for all[i] = base; taken[all[i]] > 0; taken[base]++ {
			all[i] = base + s.site.repeat + strconv.Itoa(taken[base])
		}
		taken[all[i]]++
	}
	return all
}

// fragments returns how a Markdown link names each heading.
func (s *source) fragments() []string {
	if s.hasExactAnchors() {
		return s.slugs(s.site.slugs[0])
	}
	if s.site.dialect != obsidian { // A site that chooses its own rule mostly chooses this one.
		return s.slugs(githubSlug)
	}
	all := make([]string, len(s.Headings))
	for i, h := range s.Headings {
		all[i] = inDestination.Replace(linkable(h.Text))
	}
	return all
}

func (s *source) indexIDs() map[string]section {
	ids := map[string]section{}
	add := func(id string, part section) {
		if _, taken := ids[s.idKey(id)]; !taken && id != "" {
			ids[s.idKey(id)] = part
		}
	}
	for _, rule := range s.site.slugs {
		for i, id := range s.slugs(rule) {
			add(id, s.sectionUnder(i))
			add(s.Headings[i].ID, s.sectionUnder(i))
		}
	}
	for _, a := range s.Anchors {
		add(a.ID, s.sectionFrom(a.ID, a.At))
	}
	return ids
}

// sectionFrom returns what an anchor marks: the heading that it is in or just above, or the text up to the next.
func (s *source) sectionFrom(id string, at int) section {
	const maxTagBytes = 200
	end := len(s.Text)
	if i := sort.Search(len(s.Headings), func(i int) bool { return s.Headings[i].Lines.End > at }); i < len(s.Headings) {
		if end = s.Headings[i].Lines.Start; end <= at || end-at < maxTagBytes && onlyTags().MatchString(s.Text[at:end]) {
			return s.sectionUnder(i)
		}
	}
	return section{name: id, anchor: assist.Span{Start: at, End: at}, start: at, body: assist.Span{Start: at, End: end}}
}

var (
	onlyTags  = lazy.Regexp(`^(?:<[^<>]*>|\s)*$`)
	lineRange = lazy.Regexp(`^L(\d+)(?:C\d+)?(?:-L?(\d+)(?:C\d+)?)?$`)
)

// linesAt returns the lines that a fragment such as L10-L20 names, and whether the text has them.
func linesAt(text, fragment string) (span assist.Span, found bool) {
	match := lineRange().FindStringSubmatch(fragment)
	first, _ := strconv.Atoi(match[1]) // One that is too large is the largest.
	last, _ := strconv.Atoi(match[2])
	number, at := 0, 0
	for line := range strings.Lines(text) {
		if number++; number == first {
			span.Start, found = at, true
		}
		if at += len(line); found && number <= max(first, last) {
			span.End = at
		}
	}
	return span, found
}
