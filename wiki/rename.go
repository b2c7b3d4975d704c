package wiki

import (
	"cmp"
	"context"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/markdown"
)

// An Edit replaces what is at a place with Text.
type Edit struct {
	Place
	Text string
}

// Rename returns the edits that keep every link leading where it does, once the
// moves are made. They name files as they are before that. Links are looked for
// in all pages, and in code, the project's other files, which may be nil.
func (w *Wiki) Rename(ctx context.Context, moves []Move, code iter.Seq[Doc]) []Edit {
	r := renaming{before: w, moves: moves}
	mayLink := Doc.MayLink
	if listedMoved := r.move(); !listedMoved { // Only a path can name such a file, so most pages need no parsing.
		mayLink = r.mayName
	}
	return gather(ctx, w, code, mayLink, func(s *source) []Edit {
		return inOrder(append(r.wikiLinks(s), r.destinations(s)...))
	})
}

// inOrder sorts the edits of one file, and keeps one for each place.
func inOrder(edits []Edit) []Edit {
	slices.SortFunc(edits, func(a, b Edit) int { return a.Span.Start - b.Span.Start })
	return slices.CompactFunc(edits, func(a, b Edit) bool { return a.Span == b.Span })
}

type renaming struct {
	before, after *Wiki
	moves         moves
}

// moved returns where a file will be.
func (r *renaming) moved(file string) string { return r.moves.apply(file) }

// move works out the wiki after the moves, and reports whether it differs.
func (r *renaming) move() (differs bool) {
	after := &listing{workspace: r.before.workspace, roots: slices.Clone(r.before.roots), rest: r.before.rest}
	for _, old := range r.before.sites {
		moved := *old
		moved.top, moved.home = r.moved(old.top), r.moved(old.home)
		after.sites = append(after.sites, &moved)
	}
	for i, root := range after.roots { // A wiki folder that moves takes its links along.
		after.roots[i].dir = r.moved(root.dir)
	}
	for _, p := range slices.Concat(r.before.Pages(), r.before.attachments) {
		if r.moved(p.File) != p.File || r.moved(p.link) != p.link {
			if differs, p = true, r.movedPage(p, after); p == nil {
				continue
			}
		}
		if p.isAttachment() {
			after.attachments = append(after.attachments, p)
		} else {
			after.pages = append(after.pages, p)
		}
	}
	r.after = after.index()
	r.after.moves = r.moves
	return differs
}

// movedPage returns what becomes of a page whose file or symlink moves, or nil if it leaves the wiki.
func (r *renaming) movedPage(old *Page, after *listing) *Page {
	file, link := r.moved(old.File), r.moved(old.link)
	if link == old.link { // A symlink that stays behind leads nowhere.
		link = ""
	}
	path := after.pathInRoots(cmp.Or(link, file))
	if path == "" {
		return nil
	}
	p := newPage(path, file)
	if p.link = link; !old.isAttachment() {
		text, _, _ := old.read(headBytes) // That is where its names are.
		p.buffer = &text
	}
	return p
}

// firstWord matches a part of a name that no link spells in another way.
var firstWord = lazy.Regexp(`[A-Za-z0-9]+`)

// mayName reports whether a doc moves, or has a word of the name of something that does.
func (r *renaming) mayName(doc Doc) bool {
	return r.moved(doc.File) != doc.File || slices.ContainsFunc(r.moves, func(move Move) bool {
		return strings.Contains(doc.Text, firstWord().FindString(filepath.Base(move.From)))
	})
}

func (r *renaming) wikiLinks(s *source) (edits []Edit) {
	for _, l := range s.linksWhere(func(l link) bool { return l.kind == wikiLink && r.newName(s, l) != "" }) {
		span, name := r.before.target(s, l).name, r.newName(s, l)
		edits = append(edits, Edit{Place{File: s.File, Span: span}, name})
		// Foam repeats each link as the label of a definition, for other tools to follow.
		if defined, found := s.definitionOf(l, s.slice(span)); found {
			label := name + s.Text[span.End:l.span.End-len("]]")]
			if fold(s.slice(defined.Label)) == fold(s.slice(span)) {
				label = name
			}
			edits = append(edits, Edit{Place{File: s.File, Span: defined.Label}, label})
		}
	}
	return edits
}

// newName returns what a link will have to call its page, in the form it has now, or "" if it can stay.
func (r *renaming) newName(s *source, l link) string {
	t, from := r.before.target(s, l), r.moved(s.File)
	page, name := r.after.at(r.moved(t.file)), s.slice(t.name)
	if t.page == nil || t.isOwn() || page == nil {
		return ""
	}
	then := r.after.targetFrom(from, s, l)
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
	if s.site.hosted && strings.Contains(name, " ") && !page.isAttachment() { // The name is the label too.
		next = strings.ReplaceAll(next, "-", " ")
	}
	if IsMarkdown(name) && !page.isAttachment() {
		next += filepath.Ext(page.File)
	}
	if link, ok := markdown.WikiLinkAt("[["+next+"]]", 0); !ok || link.Target.End-link.Target.Start != len(next) {
		return "" // No link can spell it. A dead link gets a warning, and a garbled one would not.
	}
	return next
}

// destinations rewrites the Markdown links and definitions that would no longer lead where they do.
func (r *renaming) destinations(s *source) (edits []Edit) {
	for _, l := range s.linksWhere(func(l link) bool { return (l.kind == inlineLink || l.kind == definition) && r.newPath(s, l) != "" }) {
		span := r.before.target(s, l).name
		edits = append(edits, Edit{Place{File: s.File, Span: span}, s.asDestination(r.newPath(s, l), span.Start)})
	}
	return edits
}

// newPath returns the path that a Markdown link will need, in the form it has now, or "" if it can stay.
func (r *renaming) newPath(s *source, l link) string {
	t, from := r.before.target(s, l), r.moved(s.File)
	to := r.moved(t.file)
	if t.file == "" && !t.isOwn() {
		return r.rebased(s, t)
	}
	if t.isOwn() || r.after.targetFrom(from, s, l).file == to {
		return ""
	}
	old := unescape(s.slice(t.name))
	names := r.respell(r.placeOf(s.File, old), old, r.entryOf(s, t))
	name := names[0] // A comment's link has no dialect, and one that leaves its site has no right form.
	if s.isMarkdown() {
		name = cmp.Or(r.after.spell(from, to, names), relative(filepath.Dir(from), to))
	}
	if strings.HasPrefix(old, "./") && !isRelative(name) && r.after.spell(from, to, []string{"./" + name}) != "" {
		name = "./" + name
	}
	if strings.HasSuffix(old, "/") && path.Ext(name) == "" {
		name += "/"
	}
	return name
}

// rebased keeps a path pointing where it did though no file is there: at one that
// a build makes, or at a page of the host such as ../../issues.
func (r *renaming) rebased(s *source, t target) string {
	from, old := r.moved(s.File), unescape(s.slice(t.name))
	if from == s.File || !s.isMarkdown() || s.site.dialect != plain && s.site.dialect != mdBook || !isPath(s.slice(t.name)) || strings.HasPrefix(old, "/") {
		return ""
	}
	file := filepath.Join(filepath.Dir(s.File), old)
	if t.dead && !r.before.mayBeBuilt(file) || filepath.Join(filepath.Dir(from), old) == r.moved(file) {
		return ""
	}
	name := relative(filepath.Dir(from), r.moved(file))
	if strings.HasSuffix(old, "/") {
		name += "/"
	}
	return name
}

// placeOf returns the file that a path works from, which for a symlinked page may be the symlink.
func (r *renaming) placeOf(file, path string) string {
	if p := r.before.at(file); p != nil && p.link != "" {
		o := r.before.origin(file)
		if found, _ := o.locate(r.before, o, path); found == "" {
			return p.listedAt()
		}
	}
	return file
}

// entryOf returns what a link has to follow: its target, or a symlink that will still lead there.
func (r *renaming) entryOf(s *source, t target) string {
	if t.page == nil || !s.isMarkdown() {
		return t.file
	}
	entry, _ := r.before.locateEntry(s.File, unescape(s.slice(t.name)))
	if entry == t.file {
		entry = t.page.listedAt()
	}
	if r.moves.real(r.moved(entry)) != r.moved(t.file) {
		return t.file
	}
	return entry
}

// respell returns the paths that may lead to a file after the moves, those of the old one's form first.
func (r *renaming) respell(from, old, file string) []string {
	names := r.after.spellings(r.moved(from), r.moved(file))
	way := slices.IndexFunc(r.before.spellings(from, file), func(name string) bool {
		return strings.EqualFold(hyphenated(name), hyphenated(path.Clean(old)))
	})
	return slices.Insert(names, 0, names[max(0, way)])
}
