package wiki

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/comment"
	"squadls/internal/lazy"
	"squadls/internal/markdown"
)

// outlineCode finds all in a source file that has the shape of a link to a page.
func outlineCode(doc Doc) *markdown.Outline {
	var outline markdown.Outline
	for at := range indexes(doc.Text, "[[") {
		if l, ok := markdown.WikiLinkAt(doc.Text, at); ok && !isCommentedOut(doc, l) {
			outline.WikiLinks = append(outline.WikiLinks, l)
		}
	}
	if !strings.Contains(doc.Text, ".md") {
		return &outline
	}
	for at := range indexes(doc.Text, "](") {
		if l, ok := markdown.LinkAt(doc.Text, at); ok {
			if name, _, _ := strings.Cut(doc.slice(l.Destination), "#"); IsMarkdown(name) {
				outline.Links = append(outline.Links, l)
			}
		}
	}
	return &outline
}

// indexes yields each offset at which text has a mark.
func indexes(text, mark string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			n := strings.Index(text[at:], mark)
			if at += n; n < 0 || !yield(at) {
				return
			}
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
func (s *source) inProse(links []link) []link {
	if s.isMarkdown() {
		return links
	}
	offsets := make([]int, len(links))
	for i, l := range links {
		offsets[i] = l.span.Start
	}
	offsets = s.comments().Prose(offsets)
	return slices.DeleteFunc(links, func(l link) bool {
		_, found := slices.BinarySearch(offsets, l.span.Start)
		return !found
	})
}

func (d Doc) comments() comment.Source {
	return comment.Source{Name: d.File, Language: d.Language, Text: d.Text}
}

var (
	// A page's name is words with hyphens between them, or has the extension.
	pageName = lazy.Regexp(`^(?:[\pL\d_-]+/)*(?:\pL\p{Ll}+(?:-[\pL\d]+)*-[\pL\d]{2,}|[\pL\d _-]+\.mdx?)$`)
	// Other languages' doc comments link to a [[Type]], a [[package.Type]] or a [[camelCase]] name.
	plainWords = lazy.Regexp(`^(?:\p{Ll}{3,}|\pL\p{Ll}+(?: [\pL\d]+)+)$`)
	attribute  = lazy.Regexp(`^(?:assume|deprecated|fallthrough|(?:un)?likely|nodiscard|noreturn|reproducible|unsequenced)$`) // of C and C++
	pointer    = lazy.Regexp(`(?i)\b(?:see|see also|wiki|docs):? $`)
)

// isPlainlyMeant reports whether double brackets that lead nowhere were still meant for the
// wiki, in a text where they can also be an attribute, a TOML table or a symbol's name.
func (s *source) isPlainlyMeant(l link, t target) bool {
	if s.isQuoted(l) {
		return false
	}
	name, after := s.slice(t.name), s.Text[l.span.End:]
	line, _, _ := strings.Cut(after[:min(len(after), markdown.MaxLinkBytes)], "\n")
	isTable := !strings.ContainsAny(name, " -/") && (strings.HasSuffix(s.File, ".toml") || strings.Contains(s.lineBefore(l)+line, ".toml"))
	if t.fragment == "" && (attribute().MatchString(name) || isTable && !IsMarkdown(name)) {
		return false
	}
	isPointedAt := pointer().MatchString(s.lineBefore(l)) || t.fragment != ""
	isAlone := strings.Trim(s.lineBefore(l), " \t/!#*;-") == "" && (after == "" || after[0] == '\r' || after[0] == '\n')
	return pageName().MatchString(name) && (isPointedAt || !isAlone) || isPointedAt && plainWords().MatchString(name) && !strings.HasSuffix(s.File, ".scala")
}

// isQuoted reports whether a link is an example in backticks or quotes, or an index such as a[[i]].
func (s *source) isQuoted(l link) bool {
	line := s.lineBefore(l)
	return line != "" && !strings.ContainsAny(line[len(line)-1:], " \t(!/#*") || strings.Count(line, "`")%2 == 1
}

func (s *source) lineBefore(l link) string {
	line := s.Text[max(0, l.span.Start-markdown.MaxLinkBytes):l.span.Start]
	return line[strings.LastIndexByte(line, '\n')+1:]
}
