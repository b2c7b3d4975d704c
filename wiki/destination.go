package wiki

import (
	"html"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
	"squadls/internal/paths"
)

var (
	schemeOrVariable = lazy.Regexp(`^(?:[A-Za-z][A-Za-z0-9+.-]*:|//|[$%][A-Za-z_(]\w*(?:[%/)]|$))`)
	escape           = lazy.Regexp(`\\([[:punct:]])`)
)

// isPath is false for a URL with a scheme or a host, and for a template's placeholder.
func isPath(destination string) bool {
	return !strings.ContainsAny(destination, "{}") && !strings.Contains(destination, "<%") && !schemeOrVariable().MatchString(destination)
}

// destinationTarget resolves a Markdown link as if its source were in the file from.
func (w *Wiki) destinationTarget(from string, s *source, destination assist.Span) target {
	text := s.slice(destination)
	written, fragment, _ := strings.Cut(text, "#")
	written, _, _ = strings.Cut(written, "?")
	fragment, _, _ = strings.Cut(fragment, "?")
	t := target{name: assist.Span{Start: destination.Start, End: destination.Start + len(written)}, fragment: unescape(fragment), byAnchor: true}
	switch {
	case !isPath(text):
	case t.isOwn():
		if s.isMarkdown() && fragment != "" {
			t.file = from
		}
	case !s.isMarkdown(): // A comment may also name a page from the top of the project.
		t.file = w.first([]string{w.dirOf(from), w.workspace}, unescape(written), asWritten)
		t.dead = t.file == ""
	default:
		t.file, t.dead = w.locate(from, unescape(written))
	}
	t.page = w.at(t.file)
	return t
}

// locate returns the file that a path leads to from a Markdown file, or whether it is surely dead.
func (w *Wiki) locate(from, path string) (file string, dead bool) {
	file, dead = w.locateEntry(from, path)
	if file != "" && w.at(file) == nil {
		if target := w.moves.real(file); w.at(target) != nil {
			return target, false
		}
	}
	return file, dead
}

// locateEntry is [Wiki.locate], but stops at a symlink to a page.
func (w *Wiki) locateEntry(from, path string) (file string, dead bool) {
	o := w.origin(from)
	file, dead = o.locate(w, o, path)
	if p := w.at(from); file == "" && p != nil && p.link != "" { // A symlink is read in both its places.
		o = w.origin(p.listedAt())
		file, dead = o.locate(w, o, path)
	}
	return file, dead
}

func unescape(text string) string {
	if strings.Contains(text, `\`) {
		text = escape().ReplaceAllString(text, "$1")
	}
	if strings.Contains(text, ";") {
		text = html.UnescapeString(text)
	}
	if decoded, err := url.PathUnescape(text); err == nil { // Or else a percent sign is only that.
		return decoded
	}
	return text
}

// An ending is how a link may end, and how its file does then.
type ending struct{ written, saved string }

var (
	asWritten = []ending{{}}
	asPage    = []ending{{"", ".md"}, {"", ".mdx"}}
	asHTML    = []ending{{".html", ".md"}}
	asFolder  = []ending{{"", "/index.md"}, {"", "/README.md"}}
)

// first returns the first file that a path names, from any of some folders, or "".
func (w *Wiki) first(starts []string, path string, endings ...[]ending) string {
	for _, start := range starts {
		for _, e := range slices.Concat(endings...) {
			if stem, fits := strings.CutSuffix(filepath.Join(start, path), e.written); fits && start != "" {
				if file := filepath.FromSlash(stem + e.saved); w.exists(file) {
					return file
				}
			}
		}
	}
	return ""
}

// exists looks at the buffers and the disk, as they will be after any moves.
func (w *Wiki) exists(file string) bool {
	if _, open := w.buffers[file]; open || w.at(file) != nil {
		return true
	}
	if old := w.moves.undo(file); old != file {
		return paths.Exists(old)
	}
	return !slices.ContainsFunc(w.moves, func(move Move) bool { return contains(move.From, file) }) && paths.Exists(file)
}
