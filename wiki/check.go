package wiki

import (
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
	"squadls/internal/markdown"
)

const (
	maxProblems = 1000
	// maxSuggestions bounds the searches for a near name, each of which looks at every page.
	maxSuggestions = 50
)

// Check returns a page's dead links and headings. Other files have none.
func (w *Wiki) Check(doc Doc) (problems []assist.Problem) {
	if !w.Holds(doc.File) {
		return nil
	}
	if len(doc.Text) > maxPageBytes {
		return []assist.Problem{assist.Warning.At(doc.Text, assist.Span{}, "%s", tooLarge)}
	}
	s := parse(doc)
	pages := readerOf(s)
	for _, link := range s.WikiLinks {
		if len(problems) == maxProblems {
			return append(problems, assist.Warning.At(doc.Text, link.Span, "this page has %d dead links; those from here on are not checked", maxProblems))
		}
		t, suggest := w.target(s, link), len(problems) < maxSuggestions
		if t.isDead() && !notALink().MatchString(s.inner(link)) {
			problems = append(problems, w.deadLink(s, link, t, suggest))
		} else if t.fragment != "" {
			if page := pages.read(t); page != nil {
				if _, found := page.section(t.fragment); !found {
					problems = append(problems, deadFragment(s, link, t, page, suggest))
				}
			}
		}
	}
	return problems
}

// notALink knows what else pages hold in double brackets: GitLab's and Azure's table
// of contents, a shell test, a list of numbers, and a template's placeholder.
var notALink = lazy.Regexp(`(?i)^_*toc_*$|^ .* $|^[-\d. ]+,[-\d., \[\]]+$|\{\{|<%`)

func (w *Wiki) deadLink(s *source, link markdown.WikiLink, t target, suggest bool) assist.Problem {
	name := s.slice(t.name)
	problem := assist.Warning.At(s.Text, link.Span, "there is no page %q", name)
	if !suggest {
		return problem
	}
	if p := w.suggest(name, s.File); p != nil {
		near := w.nameFor(p, s.File, 1)
		problem = withNearest(problem, t.name, near)
	}
	isEmbed := strings.HasSuffix(s.Text[:link.Span.Start], "!")
	if isAttachment := isEmbed && strings.Contains(lastSegment(trimExtension(name)), "."); !isAttachment {
		if file, err := w.NewPagePath(name, s.File); err == nil {
			problem = problem.FixedBy(assist.Fix{Title: "Create the page " + w.pathOf(file), Action: assist.CreateFile, Text: file})
		}
	}
	return problem
}

func deadFragment(s *source, link markdown.WikiLink, t target, page *source, suggest bool) assist.Problem {
	where, kind, last := "this page", "heading", lastPart(t.fragment)
	if !t.isOwn() {
		where = s.slice(t.name)
	}
	if strings.HasPrefix(last, "^") {
		kind = "block"
	}
	problem := assist.Warning.At(s.Text, link.Span, "%s has no %s %q", where, kind, t.fragment)
	if !suggest {
		return problem
	}
	var known []string
	for _, block := range page.Blocks {
		known = append(known, "^"+block.ID)
	}
	for _, h := range page.Headings {
		known = append(known, linkable(h.Text))
	}
	if near, found := assist.Nearest(last, known); found && near != last {
		problem = withNearest(problem, assist.Span{Start: link.Target.End - len(last), End: link.Target.End}, near)
	}
	return problem
}

func withNearest(problem assist.Problem, span assist.Span, near string) assist.Problem {
	problem.Message += `; did you mean "` + near + `"?`
	return problem.FixedBy(assist.Fix{Title: `Change to "` + near + `"`, Span: span, Text: near})
}
