package client

import (
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/squads/internal/agent"
	"squadls/squads/tasks"
	"squadls/wiki"
)

// How much of a selection a prompt quotes. Agents can read the rest.
const (
	maxExcerptBytes    = 12 << 10
	linesAfterAComment = 30
	maxLinkedBytes     = 16 << 10
)

// linkedPages returns what the words and the code of a request link to in the wiki.
func linkedPages(current func() *wiki.Wiki, words string, s *tasks.Selection) (pages []agent.Page) {
	add := func(doc wiki.Doc, span assist.Span) {
		if !strings.Contains(doc.Text[span.Start:span.End], "[[") {
			return
		}
		for _, excerpt := range current().Linked(doc, span, maxLinkedBytes) {
			if page := agent.Page(excerpt); !slices.Contains(pages, page) {
				pages = append(pages, page)
			}
		}
	}
	add(wiki.Doc{Language: "markdown", Text: words}, assist.Span{End: len(words)})
	if s != nil {
		add(wiki.Doc{File: s.Path, Text: s.Text}, surroundings(s))
	}
	return pages
}

// surroundings widens the selection to its paragraphs, which takes in the comment
// above a function and the code below a squad: comment.
func surroundings(s *tasks.Selection) assist.Span {
	span := assist.Span{End: len(s.Text)}
	for _, gap := range []string{"\n\n", "\n\r\n"} {
		span.Start = max(span.Start, strings.LastIndex(s.Text[:s.Span.Start], gap))
		if i := strings.Index(s.Text[max(s.Span.Start, s.Span.End-1):], gap); i >= 0 {
			span.End = min(span.End, max(s.Span.Start, s.Span.End-1)+i)
		}
	}
	return span
}

// excerptOf quotes the whole lines of the selection.
func excerptOf(s *tasks.Selection, path string) *agent.Excerpt {
	first := strings.Count(s.Text[:s.Span.Start], "\n")
	last := first + strings.Count(strings.TrimSuffix(s.Text[s.Span.Start:s.Span.End], "\n"), "\n")
	wanted := last - first + 1
	if s.HasComment() {
		wanted += linesAfterAComment
	}
	var text strings.Builder
	for line := range strings.Lines(s.Text[strings.LastIndexByte(s.Text[:s.Span.Start], '\n')+1:]) {
		if wanted--; wanted < 0 {
			break
		}
		if text.Len()+len(line) > maxExcerptBytes {
			text.WriteString("…\n")
			break
		}
		text.WriteString(strings.TrimRight(line, "\r\n") + "\n")
	}
	return &agent.Excerpt{Path: path, Line: first + 1, EndLine: last + 1, Text: text.String(), FromComment: s.HasComment()}
}
