package wiki

import (
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/fileuri"
	"squadls/internal/lazy"
	"squadls/internal/markdown"
)

// Explain previews the page, section or block that is linked under the cursor.
func (w *Wiki) Explain(doc Doc, offset int) (assist.Note, bool) {
	s := w.parse(doc)
	link, ok := s.linkAt(offset)
	if !ok {
		return assist.Note{}, false
	}
	t := w.target(s, link)
	if t.file == "" {
		return assist.Note{}, false
	}
	// People hover the same link again and again while they type.
	last := w.lastNote.Load()
	if last == nil || t.page == nil || t.file == doc.File || last.page != t.page || last.fragment != t.fragment || last.byAnchor != t.byAnchor || t.page.isAttachment() {
		last = &note{t.page, t.fragment, w.describe(s, t), t.byAnchor}
		w.lastNote.Store(last)
	}
	return assist.Note{Span: link.span, Markdown: last.markdown}, true
}

// A note is the hover for a section of one version of a page.
type note struct {
	page               *Page
	fragment, markdown string
	byAnchor           bool
}

func (w *Wiki) describe(s *source, t target) string {
	title, where := lastSegment(relative(w.workspace, t.file)), relative(w.workspace, t.file)
	if t.page != nil {
		where = t.page.Path
	}
	page, preview := w.readerOf(s).read(t), ""
	if page != nil {
		if t.page != nil {
			title = t.page.Title()
		}
		part, found := page.nearestPart(t)
		if !found && !lineRange().MatchString(t.fragment) && !w.readerOf(s).mayGain(page, t.fragment) {
			preview = "*It has no section “" + markdown.Text(t.fragment) + "”.*\n\n"
		} else if part.name != "" {
			title += " › " + part.name
		}
		preview += w.preview(page, part.body)
	}
	if text, lines, found := w.linkedLines(t); found {
		shown, _ := markdown.Clip(text[lines.Start:lines.End], markdown.MaxPreviewBytes)
		preview = markdown.Fence(fenceLanguage().FindString(strings.TrimPrefix(filepath.Ext(t.file), ".")), shown)
	}
	header := "**" + markdown.Text(title) + "** · " + markdown.Code(where)
	return strings.TrimSpace(header + "\n\n" + preview)
}

var fenceLanguage = lazy.Regexp(`^\w+$`)

// linkedLines returns the text of a file, and the lines of it that a fragment such as L10-L20 names.
func (w *Wiki) linkedLines(t target) (text string, lines assist.Span, found bool) {
	if !lineRange().MatchString(t.fragment) {
		return "", lines, false
	}
	text, _ = w.textOf(t)
	lines, found = linesAt(text, t.fragment)
	return text, lines, found
}

func (w *Wiki) preview(page *source, body assist.Span) string {
	uri := func(file string) string {
		if file == "" {
			return ""
		}
		return fileuri.Path(file).URI()
	}
	return markdown.Preview(strings.TrimLeft(page.slice(body), "\r\n"), markdown.Targets{
		LabelFirst: page.site.hosted,
		OfWikiLink: func(target string) string {
			// By file name alone, so that a hover never waits for every title.
			name, _, _ := strings.Cut(target, "#")
			if p := w.named(name, page.File); p != nil {
				return uri(p.File)
			}
			return target // Only a web address is kept.
		},
		OfDestination: func(destination string) string {
			if !isPath(destination) {
				return destination
			}
			alone := &source{Doc: Doc{Language: "markdown", Text: destination}}
			return uri(w.destinationTarget(page.File, alone, assist.Span{End: len(destination)}).file)
		},
	})
}

// Definition returns the file, heading, block or line that is linked under the cursor.
func (w *Wiki) Definition(doc Doc, offset int) (Place, bool) {
	s := w.parse(doc)
	l, ok := s.linkAt(offset)
	if !ok {
		return Place{}, false
	}
	t := w.target(s, l)
	_, span := w.readerOf(s).landing(t)
	return Place{File: t.file, Span: span}, t.file != "" && !isFolder(t.file)
}

// landing returns the text that a link leads to, and where in it the cursor goes.
func (r reader) landing(t target) (string, assist.Span) {
	if t.fragment == "" {
		return "", assist.Span{}
	}
	if text, lines, found := r.linkedLines(t); found {
		return text, assist.Span{Start: lines.Start, End: lines.Start}
	}
	if page := r.read(t); page != nil {
		part, _ := page.nearestPart(t)
		return page.Text, part.anchor
	}
	return "", assist.Span{}
}

// Links returns the links in a doc that lead to a file.
func (w *Wiki) Links(doc Doc) (links []assist.Link) {
	s := w.parse(doc)
	pages, breaks := w.readerOf(s), map[string][]int{}
	for _, l := range s.linksWhere(func(link) bool { return true }) {
		t := w.target(s, l)
		if t.file == "" || t.page == nil && isFolder(t.file) {
			continue
		}
		found := assist.Link{Span: l.span, Path: t.file}
		if l.kind == inlineLink || l.kind == definition { // The label may hold an image, which is a link too.
			found.Span = l.target
		}
		if text, at := pages.landing(t); at.Start > 0 {
			if breaks[t.file] == nil {
				breaks[t.file] = slices.Collect(indexes(text, "\n"))
			}
			found.Line, _ = slices.BinarySearch(breaks[t.file], at.Start)
			found.Line++
		}
		links = append(links, found)
	}
	return links
}
