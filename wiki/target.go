package wiki

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/markdown"
)

// A target is where a link leads.
type target struct {
	name     assist.Span // the part of the link that names the page; empty in [[#Heading]]
	fragment string      // what follows the first #
	file     string      // "" if the link is dead or leads to the web
	page     *Page       // nil unless the file is a page or an attachment
	defined  bool        // A link reference definition says where it leads.
}

func (t target) isDead() bool { return t.file == "" && !t.defined }
func (t target) isOwn() bool  { return t.name.Start == t.name.End }

// target resolves a link in a source.
func (w *Wiki) target(s *source, link markdown.WikiLink) target {
	return w.targetFrom(s.File, s, link)
}

// targetFrom resolves a link as if its source were in the file from.
func (w *Wiki) targetFrom(from string, s *source, link markdown.WikiLink) target {
	text := s.slice(link.Target)
	split := func(at int) (target, string) {
		name := strings.TrimRight(text[:at], " \t")
		span := assist.Span{Start: link.Target.Start, End: link.Target.Start + len(name)}
		return target{name: span, fragment: strings.TrimSpace(strings.TrimPrefix(text[at:], "#"))}, name
	}
	first := strings.IndexByte(text+"#", '#')
	// A file's name may hold a #, as "C# tips" does.
	for at, tries := len(text), 3; at > first && tries > 0; at, tries = strings.LastIndexByte(text[:at], '#'), tries-1 {
		if t, name := split(at); t.leadTo(w.named(name, from)) {
			return t
		}
	}
	t, name := split(first)
	if t.isOwn() {
		if s.isMarkdown() {
			t.file, t.page = from, w.at(from)
		}
	} else if !t.leadTo(w.resolve(name, from)) {
		if definition, found := s.definitionOf(link, name); found {
			t.defined, t.file = true, w.fileAt(s.slice(definition.Destination), from)
			t.page = w.at(t.file)
		}
	}
	return t
}

func (t *target) leadTo(p *Page) bool {
	if p != nil {
		t.page, t.file = p, p.File
	}
	return p != nil
}

// definitionOf returns the link reference definition that has a link's text, or its name, for a label.
func (s *source) definitionOf(link markdown.WikiLink, name string) (markdown.Link, bool) {
	if definition, found := s.definitions[fold(s.inner(link))]; found {
		return definition, true
	}
	definition, found := s.definitions[fold(name)]
	return definition, found
}

func (s *source) inner(link markdown.WikiLink) string {
	return s.Text[link.Span.Start+len("[[") : link.Span.End-len("]]")]
}

// splitDestination returns the file that a relative Markdown destination names,
// if it is one, and the length of that part, before any fragment or query.
func (w *Wiki) splitDestination(destination, from string) (file string, length int) {
	length = strings.IndexAny(destination+"#", "#?")
	name, err := url.PathUnescape(destination[:length])
	if err != nil {
		name = destination[:length] // A percent sign is only that.
	}
	if first, _, _ := strings.Cut(name, "/"); name == "" || strings.HasPrefix(name, "//") || strings.Contains(first, ":") {
		return "", 0
	}
	if strings.HasPrefix(name, "/") { // from the top of the repository, as on GitHub
		return filepath.Join(w.workspace, name), length
	}
	return filepath.Join(w.dirOf(from), name), length
}

// fileAt returns the existing file that a destination leads to, or "". A page's extension may be left out.
func (w *Wiki) fileAt(destination, from string) string {
	file, _ := w.splitDestination(destination, from)
	switch {
	case file == "", w.at(file) != nil:
		return file
	case w.at(file+".md") != nil:
		return file + ".md"
	}
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	return file
}

// A reader parses each page once, for one request about one source.
type reader map[string]*source

func readerOf(s *source) reader { return reader{s.File: s} }

// read returns the text that a link leads to, or nil if the wiki has none.
func (r reader) read(t target) *source {
	const maxKept = 64
	if t.file == "" {
		return nil
	}
	if s, found := r[t.file]; found || t.page == nil || t.page.isAttachment() {
		return s
	}
	text, err := t.page.Read()
	if err != nil {
		return nil
	}
	s := parse(Doc{File: t.file, Language: "markdown", Text: text})
	if isSmall := len(text) < headBytes; len(r) < maxKept || isSmall {
		r[t.file] = s
	}
	return s
}
