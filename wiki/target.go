package wiki

import (
	"path/filepath"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
	"squadls/internal/markdown"
	"squadls/internal/paths"
)

// A target is where a link leads.
type target struct {
	name     assist.Span // the part of the link that names the file; empty in [[#Heading]]
	fragment string      // what follows the first #
	byAnchor bool        // The fragment is a URL's, and not a wikilink's.
	file     string      // "" if the link is dead, leads to the web, or cannot be judged
	page     *Page       // nil unless the file is a page or an attachment
	dead     bool
	defined  bool // A link reference definition says where the wikilink leads.
}

func (t target) isOwn() bool { return t.name.Start == t.name.End }

// target resolves a link in a source.
func (w *Wiki) target(s *source, l link) target { return w.targetFrom(s.File, s, l) }

// targetFrom resolves a link as if its source were in the file from.
func (w *Wiki) targetFrom(from string, s *source, l link) target {
	if l.kind != wikiLink {
		return w.destinationTarget(from, s, l.target)
	}
	t := w.wikiTarget(from, s, l)
	if t.dead && s.site.unsure && l.other != (assist.Span{}) {
		if other := w.wikiTarget(from, s, link{span: l.span, target: l.other}); !other.dead {
			return other
		}
	}
	return t
}

var webAddress = lazy.Regexp(`^(?:[a-z][a-z0-9+.-]*://|mailto:)`)

func (w *Wiki) wikiTarget(from string, s *source, l link) target {
	text := s.slice(l.target)
	if strings.Contains(text, ":") && webAddress().MatchString(text) {
		return target{name: l.target}
	}
	split := func(at int) (target, string) {
		name := strings.TrimRight(text[:at], " \t")
		span := assist.Span{Start: l.target.Start, End: l.target.Start + len(name)}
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
	switch {
	case t.isOwn():
		if s.isMarkdown() {
			t.file, t.page = from, w.at(from)
		}
	case t.leadTo(w.resolve(name, from)):
	case s.site.hosted && t.leadTo(w.named(strings.ReplaceAll(unescape(name), "/", "-"), from)):
	default:
		if defined, found := s.definitionOf(l, name); found {
			by := w.destinationTarget(from, s, defined.Destination)
			t.defined, t.file, t.page = true, by.file, by.page
		} else if t.dead = true; s.site.hosted {
			t.file, t.dead = w.locate(from, name)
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

// definitionOf returns the link reference definition that has a wikilink's text, or its name, for a label.
func (s *source) definitionOf(l link, name string) (markdown.Link, bool) {
	if defined, found := s.definitions[labelKey(s.inner(l))]; found {
		return defined, true
	}
	defined, found := s.definitions[labelKey(name)]
	return defined, found
}

func (s *source) inner(l link) string {
	return s.Text[l.span.Start+len("[[") : l.span.End-len("]]")]
}

// A reader parses each page once, for one request about one source.
type reader struct {
	*Wiki
	parsed map[string]*source
}

func (w *Wiki) readerOf(s *source) reader { return reader{w, map[string]*source{s.File: s}} }

// read returns the Markdown that a link leads to, or nil if there is none.
func (r reader) read(t target) *source {
	const maxKept = 64
	if s, found := r.parsed[t.file]; found && t.file != "" && s.isMarkdown() {
		return s
	}
	if !IsMarkdown(t.file) {
		return nil
	}
	text, readable := r.textOf(t)
	if !readable {
		return nil
	}
	s := r.parse(Doc{File: t.file, Language: "markdown", Text: text})
	if isSmall := len(text) < headBytes; len(r.parsed) < maxKept || isSmall {
		r.parsed[t.file] = s
	}
	return s
}

// textOf reads a page, or another file of the workspace.
func (w *Wiki) textOf(t target) (text string, readable bool) {
	if w.withholds(t) {
		return "", false
	}
	if t.page != nil && !t.page.isAttachment() {
		text, err := t.page.Read()
		return text, err == nil
	}
	file := paths.Real(t.file)
	if !contains(w.workspace, file) || IsMarkdown(file) != IsMarkdown(t.file) || strings.Contains(lastSegment(file), ".db") {
		return "", false // Closing a database's file would drop SQLite's locks.
	}
	if text, open := w.buffers[file]; open {
		return text, true
	}
	text = readSmall(file)
	return text, text != ""
}

// withholds judges a file by each of its names. Git's own files can hold a remote's password.
func (w *Wiki) withholds(t target) bool {
	if w.protected == nil {
		return false
	}
	file := paths.Real(t.file)
	return w.protected(t.file) || w.protected(file) || t.page != nil && w.protected(t.page.listedAt()) ||
		strings.Contains(fold(filepath.ToSlash(file)), "/.git/")
}
