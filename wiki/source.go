package wiki

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"squadls/internal/assist"
	"squadls/internal/comment"
	"squadls/internal/markdown"
)

// A Doc is the text of any file. With no File and the Language "markdown", it is an instruction.
type Doc struct{ File, Language, Text string }

// A Place is a span in a buffer, or else in a file as an editor shows it.
type Place = assist.Place

func (d Doc) isMarkdown() bool { return d.Language == "markdown" || isMarkdown(d.File) }

func (d Doc) slice(span assist.Span) string { return d.Text[span.Start:span.End] }

// A source is a doc that has been parsed, for the length of one request.
type source struct {
	Doc
	*markdown.Outline
	definitions map[string]markdown.Link // by folded label
	anchors     func() anchors
}

// parse outlines a doc. Outside Markdown, its WikiLinks include the language's own
// brackets, since telling them apart is slow: see [source.inProse].
func parse(doc Doc) *source {
	s := &source{Doc: doc, Outline: &markdown.Outline{}, definitions: map[string]markdown.Link{}}
	s.anchors = sync.OnceValue(s.indexAnchors)
	if !doc.isMarkdown() {
		s.WikiLinks = bracketed(doc)
		return s
	}
	s.Outline = markdown.Parse(doc.Text)
	for _, link := range slices.Backward(s.Links) { // The first definition counts.
		if link.IsDefinition {
			s.definitions[fold(doc.slice(link.Label))] = link
		}
	}
	return s
}

// bracketed returns all in a doc that has the shape of a link.
func bracketed(doc Doc) (links []markdown.WikiLink) {
	text := doc.Text
	for at := 0; ; at++ {
		n := strings.Index(text[at:], "[[")
		if n < 0 {
			return links
		}
		at += n
		if link, ok := markdown.WikiLinkAt(text, at); ok && !isCommentedOut(doc, link) {
			links = append(links, link)
		}
	}
}

// isCommentedOut recognises brackets that are code even in a comment: a shell's
// [[ test ]], and a TOML header with nothing but # before it.
func isCommentedOut(doc Doc, link markdown.WikiLink) bool {
	if strings.HasPrefix(doc.slice(link.Span), "[[ ") {
		return true
	}
	if !strings.EqualFold(filepath.Ext(doc.File), ".toml") {
		return false
	}
	before := strings.TrimRight(doc.Text[:link.Span.Start], "# \t")
	after := strings.TrimLeft(doc.Text[link.Span.End:], " \t\r")
	return (before == "" || strings.HasSuffix(before, "\n")) && (after == "" || after[0] == '\n') && !strings.ContainsAny(doc.slice(link.Span), "#| ")
}

// inProse keeps those of some links, in order, that are not the language's own brackets.
func (s *source) inProse(links []markdown.WikiLink) []markdown.WikiLink {
	if s.isMarkdown() {
		return links
	}
	offsets := make([]int, len(links))
	for i, link := range links {
		offsets[i] = link.Span.Start
	}
	offsets = s.comments().Prose(offsets)
	return slices.DeleteFunc(links, func(link markdown.WikiLink) bool {
		_, found := slices.BinarySearch(offsets, link.Span.Start)
		return !found
	})
}

func (d Doc) comments() comment.Source {
	return comment.Source{Name: d.File, Language: d.Language, Text: d.Text}
}

// linksWhere returns the true links that meet a condition.
func (s *source) linksWhere(wanted func(markdown.WikiLink) bool) (links []markdown.WikiLink) {
	for _, link := range s.WikiLinks {
		if wanted(link) {
			links = append(links, link)
		}
	}
	return s.inProse(links)
}

// linkAt returns the link under a cursor. Between two, that is the second.
func (s *source) linkAt(offset int) (markdown.WikiLink, bool) {
	links := s.linksWhere(func(link markdown.WikiLink) bool { return link.Span.Holds(offset) })
	if len(links) == 0 {
		return markdown.WikiLink{}, false
	}
	return links[len(links)-1], true
}
