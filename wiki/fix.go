package wiki

import (
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/assist"
)

func (c *checker) deadName(l link, t target, withFixes bool) assist.Problem {
	s := c.source
	name := s.slice(t.name)
	problem := assist.Warning.At(s.Text, l.span, "there is no page %q", name)
	if !withFixes {
		return problem
	}
	if p := c.suggest(name, s.File); p != nil {
		problem = withNearest(problem, t.name, c.nameFor(p, s.File, 1))
	}
	isEmbed := strings.HasSuffix(s.Text[:l.span.Start], "!") && strings.Contains(lastSegment(trimExtension(name)), ".")
	if isEmbed || assetExtension().MatchString(name) {
		return problem
	}
	return c.withNewPage(problem, name)
}

func (c *checker) deadPath(l link, t target, withFixes bool) assist.Problem {
	s := c.source
	name, file := unescape(s.slice(t.name)), c.meant(t)
	if c.exists(file) && !contains(s.site.top, file) {
		return assist.Warning.At(s.Text, l.span, "%q is outside the folder that %s builds; link to its URL, or move it in", name, s.site.name)
	}
	kind := "file"
	if IsMarkdown(name) || filepath.Ext(name) == "" && s.site.dialect != plain {
		kind = "page"
	}
	problem := assist.Warning.At(s.Text, l.span, "there is no %s %q", kind, name)
	if !withFixes {
		return problem
	}
	p := c.named(lastSegment(strings.TrimSuffix(name, "/")), s.File) // It may have moved.
	if p == nil {
		p = c.suggest(name, s.File)
	}
	if p != nil && p.isAttachment() == (kind == "file" && filepath.Ext(name) != "") {
		problem = withNearest(problem, t.name, s.asDestination(c.origin(s.File).usualSpelling(p.File), t.name.Start))
	}
	switch {
	case s.site.hosted && kind == "page":
		return c.withNewPage(problem, name)
	case IsMarkdown(name) && s.isMarkdown():
		return c.withNewPage(problem, "./"+relative(c.dirOf(s.File), file))
	}
	return problem
}

func (c *checker) deadFragment(l link, t target, withFixes bool) assist.Problem {
	s := c.source
	where, kind, last := "this page", "heading", lastPart(t.fragment)
	if !t.isOwn() {
		where = s.slice(t.name)
	}
	if t.byAnchor && lineRange().MatchString(last) {
		kind, withFixes = "line", false
	} else if strings.HasPrefix(last, "^") {
		kind = "block"
	}
	problem := assist.Warning.At(s.Text, l.span, "%s has no %s %q", where, kind, t.fragment)
	page := c.read(t)
	if !withFixes || page == nil {
		return problem
	}
	var known []string
	for _, block := range page.Blocks {
		known = append(known, "^"+block.ID)
	}
	for _, a := range page.Anchors {
		known = append(known, a.ID)
	}
	names := page.fragments()
	for i, h := range page.Headings {
		if !t.byAnchor {
			names[i] = linkable(h.Text)
		}
	}
	near, found := assist.Nearest(last, slices.Concat(names, known))
	if i, isLike := page.heading(last, -1); isLike {
		near, found = names[i], true
	}
	if !found || near == last {
		return problem
	}
	return withNearest(problem, s.lastPartOf(t, l), near)
}

// lastPartOf returns the span of what follows a link's last #.
func (s *source) lastPartOf(t target, l link) assist.Span {
	end := l.target.End
	if t.name.Start == l.other.Start {
		end = l.other.End
	}
	return assist.Span{Start: strings.LastIndexByte(s.Text[:end], '#') + 1, End: end}
}

func withNearest(problem assist.Problem, span assist.Span, near string) assist.Problem {
	problem.Message += `; did you mean "` + near + `"?`
	return problem.FixedBy(assist.Fix{Title: `Change to "` + near + `"`, Span: span, Text: near})
}

func (c *checker) withNewPage(problem assist.Problem, name string) assist.Problem {
	if c.source.site.hosted {
		name = hyphenated(name)
	}
	file, err := c.NewPagePath(name, c.source.File)
	if err != nil {
		return problem
	}
	return problem.FixedBy(assist.Fix{Title: "Create the page " + c.pathOf(file), Action: assist.CreateFile, Text: file})
}
