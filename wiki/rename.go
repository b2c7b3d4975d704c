package wiki

import (
	"context"
	"iter"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/markdown"
	"squadls/internal/paths"
)

// An Edit replaces what is at a place with Text.
type Edit struct {
	Place
	Text string
}

// A Move takes a file or folder from one real path to another.
type Move struct{ From, To string }

// Rename returns the edits that keep every link leading where it does, once the
// moves are made. They name files as they are before that. Links are looked for
// in all pages, and in code, the project's other files, which may be nil.
func (w *Wiki) Rename(ctx context.Context, moves []Move, code iter.Seq[Doc]) []Edit {
	r := renaming{before: w, moves: moves}
	if !r.move() {
		return nil
	}
	return gather(ctx, w, code, func(doc Doc) []Edit {
		if !strings.Contains(doc.Text, "[") {
			return nil
		}
		s := parse(doc)
		edits := append(r.wikiLinks(s), r.destinations(s)...)
		slices.SortFunc(edits, func(a, b Edit) int { return a.Span.Start - b.Span.Start })
		return slices.CompactFunc(edits, func(a, b Edit) bool { return a.Span == b.Span })
	})
}

type renaming struct {
	before, after *Wiki
	moves         []Move
}

// moved returns where a file will be.
func (r *renaming) moved(file string) string {
	for _, move := range r.moves {
		if name, inside := paths.Within(move.From, file); inside {
			return filepath.Join(move.To, name)
		}
	}
	return file
}

// move works out the wiki after the moves, and reports whether it differs.
func (r *renaming) move() (differs bool) {
	after := &listing{workspace: r.before.workspace, roots: slices.Clone(r.before.roots)}
	for i, root := range after.roots { // A wiki folder that moves takes its links along.
		after.roots[i].dir = r.moved(root.dir)
	}
	for _, p := range slices.Concat(r.before.Pages(), r.before.attachments) {
		if file := r.moved(p.File); file != p.File {
			old, path := p, after.pathOf(file)
			if differs = true; path == "" {
				continue
			}
			if p = newPage(path, file); !old.isAttachment() {
				p.headOnce.Do(func() { p.loaded = *old.head() })
			}
		}
		if p.isAttachment() {
			after.attachments = append(after.attachments, p)
		} else {
			after.pages = append(after.pages, p)
		}
	}
	r.after = after.index()
	return differs
}

func (r *renaming) wikiLinks(s *source) (edits []Edit) {
	for _, link := range s.linksWhere(func(link markdown.WikiLink) bool { return r.newName(s, link) != "" }) {
		span, name := r.before.target(s, link).name, r.newName(s, link)
		edits = append(edits, Edit{Place{File: s.File, Span: span}, name})
		// Foam repeats each link as the label of a definition, for other tools to follow.
		if definition, found := s.definitionOf(link, s.slice(span)); found {
			label := name + s.Text[span.End:link.Span.End-len("]]")]
			if fold(s.slice(definition.Label)) == fold(s.slice(span)) {
				label = name
			}
			edits = append(edits, Edit{Place{File: s.File, Span: definition.Label}, label})
		}
	}
	return edits
}

// newName returns what a link will have to call its page, in the form it has now, or "" if it can stay.
func (r *renaming) newName(s *source, link markdown.WikiLink) string {
	t, from := r.before.target(s, link), r.moved(s.File)
	page, name := r.after.at(r.moved(t.file)), s.slice(t.name)
	if t.page == nil || t.isOwn() || page == nil {
		return ""
	}
	then := r.after.targetFrom(from, s, link)
	// A link by file name stays one, even if the title would catch it: other tools know no titles.
	isNamed := r.before.named(name, s.File) == nil || r.after.named(name, from) != nil
	if t.defined && then.defined || !then.defined && then.file == page.File && isNamed {
		return ""
	}
	next := r.after.nameFor(page, from, 1+strings.Count(strings.TrimPrefix(name, "/"), "/"))
	if isRelative(name) {
		next = r.after.relativeName(page, from)
	} else if rooted := r.after.named("/"+next, from); strings.HasPrefix(name, "/") && rooted == page {
		next = "/" + next
	}
	if isMarkdown(name) && !page.isAttachment() {
		next += filepath.Ext(page.File)
	}
	if link, ok := markdown.WikiLinkAt("[["+next+"]]", 0); !ok || link.Target.End-link.Target.Start != len(next) {
		return "" // No link can spell it. A dead link gets a warning, and a garbled one would not.
	}
	return next
}

var inDestination = strings.NewReplacer("%", "%25", " ", "%20", "(", "%28", ")", "%29", "#", "%23", "?", "%3F", "<", "%3C", ">", "%3E")

// destinations rewrites the relative Markdown links and definitions whose either end moves.
func (r *renaming) destinations(s *source) (edits []Edit) {
	from := r.moved(s.File)
	for _, link := range s.Links {
		old := s.slice(link.Destination)
		file, length := r.before.splitDestination(old, s.File)
		if file == "" {
			continue
		}
		span := assist.Span{Start: link.Destination.Start, End: link.Destination.Start + length}
		if r.before.fileAt(old, s.File) == "" {
			if name := r.shortest(s, old[:length]); name != "" {
				edits = append(edits, Edit{Place{File: s.File, Span: span}, inDestination.Replace(name)})
			}
			continue
		}
		isBare := r.before.at(file) == nil && r.before.at(file+".md") != nil
		to := r.moved(file)
		if isBare {
			to = trimExtension(r.moved(file + ".md"))
		}
		if then, _ := r.after.splitDestination(old, from); then == to {
			continue
		}
		name := relative(filepath.Dir(from), to)
		if strings.HasPrefix(old, "/") {
			name = "/" + relative(r.before.workspace, to)
		} else if strings.HasPrefix(old, "./") && !isRelative(name) {
			name = "./" + name
		}
		if strings.HasSuffix(old[:length], "/") {
			name += "/"
		}
		if name = inDestination.Replace(name); s.Text[link.Destination.Start-1] == '<' {
			name = strings.ReplaceAll(name, "%20", " ")
		}
		edits = append(edits, Edit{Place{File: s.File, Span: span}, name})
	}
	return edits
}

// shortest returns the new form of a destination that names a page as a wikilink
// would, which Obsidian allows, or "" if it is not one or can stay.
func (r *renaming) shortest(s *source, destination string) string {
	name, err := url.PathUnescape(destination)
	old := r.before.named(name, s.File)
	if err != nil || old == nil || !isMarkdown(name) {
		return ""
	}
	from, page := r.moved(s.File), r.after.at(r.moved(old.File))
	if page == nil || r.after.named(name, from) == page {
		return ""
	}
	return r.after.nameFor(page, from, 1) + filepath.Ext(page.File)
}
