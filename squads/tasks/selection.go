package tasks

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/wiki"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
)

// A Span is a range of byte offsets.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Selection is the code that a request is about.
type Selection struct {
	Path string `json:"path"` // absolute
	// Text is the whole file, as the user sees it.
	Text string `json:"text"`
	Span Span   `json:"span"`
	// Comment is the comment that the request was written in, which the result
	// drops. It is empty if there is none.
	Comment Span `json:"comment"`
}

// How much of a selection a prompt quotes. Agents can read the rest.
const (
	maxExcerptBytes    = 12 << 10
	linesAfterAComment = 30
	maxLinkedBytes     = 16 << 10
)

// An input is what a run starts from, beyond the files on disk.
type input struct {
	// Buffers holds unsaved files by their path in the workspace.
	Buffers map[string][]byte `json:"buffers"`
	// Comments holds the removal of each comment that a request was written in.
	Comments []change.File `json:"comments"`
}

// addBuffers keeps the buffers that are in the workspace and differ from the disk.
func (in *input) addBuffers(workspace string, buffers map[string]string) {
	in.Buffers = map[string][]byte{}
	for path, text := range buffers {
		name, inside := within(workspace, path)
		if !inside {
			continue
		}
		unsaved := change.AsSaved(path, text)
		if saved, err := os.ReadFile(path); err != nil || !bytes.Equal(saved, unsaved) {
			in.Buffers[name] = unsaved
		}
	}
}

// addSelection pins the selected file to the text that was selected in, so that
// its line numbers hold whatever the user saves next.
func (in *input) addSelection(workspace string, s *Selection) (*agent.Excerpt, error) {
	if s == nil {
		return nil, nil
	}
	name, inside := within(workspace, s.Path)
	if !inside {
		return nil, fault.Invalid.Errorf("%s is not in the workspace %s; open its project and delegate from there", s.Path, workspace)
	}
	for _, span := range []Span{s.Span, s.Comment} {
		if span.Start < 0 || span.End < span.Start || span.End > len(s.Text) {
			return nil, fault.Invalid.Errorf("the selection is not within %s; select again", name)
		}
	}
	in.Buffers[name] = change.AsSaved(s.Path, s.Text)
	if s.hasComment() {
		without := change.AsSaved(s.Path, s.Text[:s.Comment.Start]+s.Text[s.Comment.End:])
		in.Comments = append(in.Comments, change.File{
			Path:   name,
			Before: change.Version{Mode: change.Regular, Data: in.Buffers[name]},
			After:  change.Version{Mode: change.Regular, Data: without},
		})
	}
	return s.excerpt(name), nil
}

// withoutComments returns a version of a file less the comments that requests
// were written in. One that the user has edited since is theirs, and stays.
func (in *input) withoutComments(path string, version change.Version) change.Version {
	for _, removal := range in.Comments {
		if removal.Path != path {
			continue
		}
		if merged, conflicts := change.Merge(removal, version); len(conflicts) == 0 {
			version = merged
		}
	}
	return version
}

// linkedPages returns what the words and the code of a request link to in the wiki.
func linkedPages(current func() *wiki.Wiki, words string, s *Selection) (pages []agent.Page) {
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
		add(wiki.Doc{File: s.Path, Text: s.Text}, s.surroundings())
	}
	return pages
}

// surroundings widens the selection to its paragraphs, which takes in the comment
// above a function and the code below a squad: comment.
func (s *Selection) surroundings() assist.Span {
	span := assist.Span{End: len(s.Text)}
	for _, gap := range []string{"\n\n", "\n\r\n"} {
		span.Start = max(span.Start, strings.LastIndex(s.Text[:s.Span.Start], gap))
		if i := strings.Index(s.Text[max(s.Span.Start, s.Span.End-1):], gap); i >= 0 {
			span.End = min(span.End, max(s.Span.Start, s.Span.End-1)+i)
		}
	}
	return span
}

func (s *Selection) hasComment() bool { return s.Comment.End > s.Comment.Start }

// excerpt quotes the whole lines of the selection.
func (s *Selection) excerpt(path string) *agent.Excerpt {
	first := strings.Count(s.Text[:s.Span.Start], "\n")
	last := first + strings.Count(strings.TrimSuffix(s.Text[s.Span.Start:s.Span.End], "\n"), "\n")
	wanted := last - first + 1
	if s.hasComment() {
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
	return &agent.Excerpt{Path: path, Line: first + 1, EndLine: last + 1, Text: text.String(), FromComment: s.hasComment()}
}

// within returns a path relative to the workspace, with slashes. Files of git's
// own, such as a commit message being edited, are not part of the project.
func within(workspace, path string) (name string, inside bool) {
	name, inside = paths.Within(workspace, path)
	return name, inside && !strings.Contains("/"+name+"/", "/.git/")
}
