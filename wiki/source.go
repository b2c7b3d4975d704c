package wiki

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"squadls/internal/assist"
	"squadls/internal/lazy"
	"squadls/internal/markdown"
)

// A Doc is the text of any file. With no File and the Language "markdown", it is an instruction.
type Doc struct{ File, Language, Text string }

// A Place is a span in a buffer, or else in a file as an editor shows it.
type Place = assist.Place

func (d Doc) isMarkdown() bool { return d.Language == "markdown" || IsMarkdown(d.File) }

func (d Doc) slice(span assist.Span) string { return d.Text[span.Start:span.End] }

// MayLink is a quick test that rules out most source files.
func (d Doc) MayLink() bool {
	if d.isMarkdown() {
		return strings.ContainsAny(d.Text, "[<")
	}
	return strings.Contains(d.Text, "[[") || strings.Contains(d.Text, "](") && strings.Contains(d.Text, ".md")
}

// A source is a doc that has been parsed, for the length of one request.
type source struct {
	Doc
	*markdown.Outline
	site        *site
	links       []link                      // in order
	definitions map[string]markdown.Link    // by labelKey
	matches     map[*regexp.Regexp][]string // found so far, by one goroutine
	anchors     func() anchors
	ids         func() map[string]section
}

// A link is of any kind.
type link struct {
	kind   linkKind
	span   assist.Span
	target assist.Span // a wikilink's name and fragment, or a destination
	// other is the side of a wikilink's pipe that would be its target in a vault.
	other assist.Span
}

type linkKind int

const (
	wikiLink   linkKind = iota
	inlineLink          // or an image, or an HTML tag
	definition
	reference // whose target is in its definition
)

// parse outlines a doc. Outside Markdown, its links include the language's own
// brackets, since telling them apart is slow: see [source.linksWhere].
func (w *Wiki) parse(doc Doc) *source {
	s := &source{Doc: doc, site: w.siteOf(doc.File), definitions: map[string]markdown.Link{}, matches: map[*regexp.Regexp][]string{}}
	s.anchors, s.ids = sync.OnceValue(s.indexAnchors), sync.OnceValue(s.indexIDs)
	switch {
	case !doc.isMarkdown():
		s.Outline = outlineCode(doc)
	case s.site.mdx || strings.HasSuffix(doc.File, ".mdx"):
		s.Outline = markdown.ParseMDX(doc.Text)
	default:
		s.Outline = markdown.Parse(doc.Text)
	}
	for _, l := range s.WikiLinks {
		s.links = append(s.links, s.wikiLink(l))
	}
	for _, l := range s.Links {
		kind := inlineLink
		if l.IsDefinition {
			kind = definition
			s.define(l)
		}
		s.links = append(s.links, link{kind: kind, span: l.Span, target: l.Destination})
	}
	if s.site.htmlLinks {
		for _, l := range s.Tags {
			s.links = append(s.links, link{kind: inlineLink, span: l.Span, target: l.Destination})
		}
	}
	for _, r := range s.References {
		if len(s.definitions) == 0 {
			break
		}
		if defined, found := s.definitions[labelKey(doc.slice(r.Label))]; found {
			s.links = append(s.links, link{kind: reference, span: r.Span, target: defined.Destination})
		}
	}
	slices.SortFunc(s.links, func(a, b link) int { return a.span.Start - b.span.Start })
	return s
}

// define keeps the first definition of a label, unless the dialect takes the last.
func (s *source) define(l markdown.Link) {
	key := labelKey(s.slice(l.Label))
	if _, taken := s.definitions[key]; !taken || s.site.redefines {
		s.definitions[key] = l
	}
}

func labelKey(label string) string { return fold(strings.Join(strings.Fields(label), " ")) }

var imageOptions = lazy.Regexp(`^\s*(?:(?:alt|width|height|align)\s*=|(?:frame|float)\s*(?:$|[|,]))`)

// wikiLink takes the target from after the pipe in a hosted wiki, where only an image has it first.
func (s *source) wikiLink(l markdown.WikiLink) link {
	found := link{kind: wikiLink, span: l.Span, target: l.Target}
	if s.site.hosted && l.Label != "" && !imageOptions().MatchString(l.Label) && !assetExtension().MatchString(s.slice(l.Target)) {
		start := l.Span.Start + strings.LastIndex(s.slice(l.Span), l.Label)
		found.target, found.other = assist.Span{Start: start, End: start + len(l.Label)}, l.Target
	}
	return found
}

// linksWhere returns the true links that meet a condition.
func (s *source) linksWhere(wanted func(link) bool) (links []link) {
	for _, l := range s.links {
		if wanted(l) {
			links = append(links, l)
		}
	}
	return s.inProse(links)
}

// linkAt returns the link under a cursor. Of two, that is the later: the next, or the inner.
func (s *source) linkAt(offset int) (link, bool) {
	links := s.linksWhere(func(l link) bool { return l.span.Holds(offset) })
	if len(links) == 0 {
		return link{}, false
	}
	return links[len(links)-1], true
}

// usedDefinitions returns the destinations of those that some link names.
func (s *source) usedDefinitions() map[assist.Span]bool {
	used := map[assist.Span]bool{}
	for _, l := range s.links {
		if l.kind == reference {
			used[l.target] = true
		} else if l.kind == wikiLink && len(s.definitions) > 0 {
			name, _, _ := strings.Cut(s.slice(l.target), "#")
			if defined, found := s.definitionOf(l, name); found {
				used[defined.Destination] = true
			}
		}
	}
	return used
}
