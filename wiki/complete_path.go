package wiki

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
	"squadls/internal/markdown"
)

var definitionStart = lazy.Regexp(`^ {0,3}\[[^\[\]^][^\[\]]*\]: +<?`)

// destinationBefore returns the start of the Markdown destination that is being typed, if one is.
func destinationBefore(doc Doc, offset int) (start int, found bool) {
	line := doc.Text[max(0, offset-markdown.MaxLinkBytes):offset]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	typed := line
	if i := strings.LastIndex(line, "]("); i >= 0 {
		typed = strings.TrimPrefix(line[i+len("]("):], "<")
	} else if strings.Contains(line, "]:") {
		typed = line[len(definitionStart().FindString(line)):]
	}
	return offset - len(typed), doc.isMarkdown() && typed != line && !strings.ContainsAny(typed, " \t)>[:")
}

func (w *Wiki) completeDestination(doc Doc, start, offset int) (items []assist.Completion) {
	s := w.parse(doc)
	if !s.IsProse(start - 1) {
		return nil
	}
	stops := "#) \t\r\n>"
	if name, fragment, found := strings.Cut(doc.Text[start:offset], "#"); found {
		t := target{file: doc.File}
		if name != "" {
			t = w.destinationTarget(doc.File, s, assist.Span{Start: start, End: start + len(name)})
		}
		if page := w.readerOf(s).read(t); page != nil {
			items = page.completeAnchor(fold(fragment))
		}
		start, stops = offset-len(fragment), stops[1:]
	} else {
		items = w.completePath(doc, unescape(name), start)
	}
	end := offset // What follows the cursor is replaced only if it is plainly the rest of the link.
	rest := doc.Text[offset:min(len(doc.Text), offset+markdown.MaxLinkBytes)]
	if n := strings.IndexAny(rest, stops); n >= 0 && strings.IndexByte("#)>", rest[n]) >= 0 && !strings.Contains(rest[:n], "[") {
		end += n
	}
	for i := range items {
		items[i].Span, items[i].Label = assist.Span{Start: start, End: end}, items[i].Text
	}
	return items[:min(len(items), maxCompletions)]
}

func (s *source) completeAnchor(query string) (items []assist.Completion) {
	offer := func(id, detail string) {
		if id != "" && strings.Contains(fold(id), query) && len(items) < maxCompletions &&
			!slices.ContainsFunc(items, func(item assist.Completion) bool { return item.Text == id }) {
			items = append(items, assist.Completion{Text: id, Detail: detail})
		}
	}
	for i, id := range s.fragments() {
		offer(id, strings.Repeat("#", s.Headings[i].Level)+" "+s.Headings[i].Text)
	}
	for _, a := range s.Anchors {
		offer(inDestination.Replace(a.ID), "")
	}
	return items
}

// completePath offers what is in the folder that a path has reached and, for a bare name, the pages that have it.
func (w *Wiki) completePath(doc Doc, typed string, start int) (items []assist.Completion) {
	offered := map[string]bool{}
	offer := func(name string, p *Page) {
		if item := (assist.Completion{Text: doc.asDestination(name, start)}); !offered[name] && name != "" {
			if offered[name] = true; p != nil && !p.isAttachment() {
				item.Detail, item.Doc = p.Path, markdown.Text(p.Title())
			}
			items = append(items, item)
		}
	}
	o, query := w.origin(doc.File), fold(lastSegment(typed))
	folder := typed[:len(typed)-len(lastSegment(typed))]
	dir := filepath.Join(o.dir, folder)
	if strings.HasPrefix(folder, "/") {
		if dir = filepath.Join(o.top, folder); o.dialect == plain {
			dir = filepath.Join(w.workspace, folder)
		}
	}
	entries, _ := os.ReadDir(dir) // A path that is being typed may lead nowhere.
	for _, entry := range entries {
		name, p := entry.Name(), w.at(filepath.Join(dir, entry.Name()))
		switch {
		case len(items) == maxCompletions, !strings.HasPrefix(fold(name), query), strings.HasPrefix(name, ".") && query == "":
		case entry.IsDir():
			offer(folder+name+"/", nil)
		case !o.hosted || !IsMarkdown(name):
			offer(folder+name, p)
		case folder != "":
			offer(folder+trimExtension(name), p)
		}
	}
	if folder == "" {
		matches := best{limit: maxCompletions}
		query = trimExtension(query)
		for p := range w.all {
			matches.offer(p, "", p.nameKey(), query)
		}
		for _, m := range matches.kept {
			if !o.built || w.siteOf(m.page.listedAt()) == o.site {
				offer(o.usualSpelling(m.page.listedAt()), m.page)
			}
		}
	}
	return items
}
