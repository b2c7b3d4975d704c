package wiki

import (
	"cmp"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/fileuri"
	"squadls/internal/markdown"
)

// Explain previews the page, section or block that is linked under the cursor.
func (w *Wiki) Explain(doc Doc, offset int) (assist.Note, bool) {
	s := parse(doc)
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
	if last == nil || t.page == nil || t.file == doc.File || last.page != t.page || last.fragment != t.fragment {
		last = &note{t.page, t.fragment, w.describe(s, t)}
		w.lastNote.Store(last)
	}
	return assist.Note{Span: link.Span, Markdown: last.markdown}, true
}

// A note is the hover for a section of one version of a page.
type note struct {
	page               *Page
	fragment, markdown string
}

func (w *Wiki) describe(s *source, t target) string {
	title, where := lastSegment(relative(w.workspace, t.file)), relative(w.workspace, t.file)
	if t.page != nil {
		where = t.page.Path
	}
	page, preview := readerOf(s).read(t), ""
	if page != nil {
		if t.page != nil {
			title = t.page.Title()
		}
		part, found := page.section(t.fragment)
		if !found {
			part, preview = page.opening(), "*It has no section “"+markdown.Text(t.fragment)+"”.*\n\n"
		} else if part.name != "" {
			title += " › " + part.name
		}
		preview += w.preview(page, part.body)
	}
	header := "**" + markdown.Text(title) + "** · " + markdown.Code(where)
	return strings.TrimSpace(header + "\n\n" + preview)
}

func (w *Wiki) preview(page *source, body assist.Span) string {
	uri := func(file string) string {
		if file == "" {
			return ""
		}
		return fileuri.Path(file).URI()
	}
	return markdown.Preview(strings.TrimLeft(page.slice(body), "\r\n"), markdown.Targets{
		OfWikiLink: func(target string) string {
			// By file name alone, so that a hover never waits for every title.
			name, _, _ := strings.Cut(target, "#")
			if p := w.named(name, page.File); p != nil {
				return uri(p.File)
			}
			return ""
		},
		OfDestination: func(destination string) string {
			if file, _ := w.splitDestination(destination, page.File); file != "" {
				return uri(cmp.Or(w.fileAt(destination, page.File), file))
			}
			return destination
		},
	})
}

// Definition returns the page, heading or block that is linked under the cursor.
func (w *Wiki) Definition(doc Doc, offset int) (Place, bool) {
	s := parse(doc)
	link, ok := s.linkAt(offset)
	if !ok {
		return Place{}, false
	}
	t := w.target(s, link)
	place := Place{File: t.file}
	if page := readerOf(s).read(t); page != nil {
		part, _ := page.section(t.fragment) // The top of the page is the next best.
		place.Span = part.anchor
	}
	return place, t.file != ""
}

// Links returns the links in a doc that lead to a file.
func (w *Wiki) Links(doc Doc) (links []assist.Link) {
	s := parse(doc)
	for _, link := range s.inProse(s.WikiLinks) {
		if t := w.target(s, link); t.file != "" {
			links = append(links, assist.Link{Span: link.Span, Path: t.file})
		}
	}
	return links
}
