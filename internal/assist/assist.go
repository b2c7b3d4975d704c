// Package assist holds what the core tells an editor about a text: problems,
// completions, explanations and links, all placed by byte offsets.
package assist

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Span is the bytes from Start up to End.
type Span struct{ Start, End int }

// Holds reports whether a cursor at offset is in the span or at its edge.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset <= s.End }

// A Severity says how much a problem matters.
type Severity string

// Only errors fail a check.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Hint    Severity = "hint"
)

// A Problem is something wrong at one place in a text.
type Problem struct {
	Severity Severity `json:"severity"`
	Line     int      `json:"line"`   // from 1
	Column   int      `json:"column"` // from 1, in characters
	Message  string   `json:"message"`
	Span     Span     `json:"-"`
	Fixes    []Fix    `json:"-"`
}

// At returns a problem of this severity at a span of text.
func (s Severity) At(text string, span Span, format string, args ...any) Problem {
	before := strings.TrimPrefix(text[:span.Start], "\ufeff")
	return Problem{
		Severity: s, Span: span, Message: fmt.Sprintf(format, args...),
		Line:   1 + strings.Count(before, "\n"),
		Column: 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
	}
}

// FixedBy returns the problem with one more fix.
func (p Problem) FixedBy(fix Fix) Problem {
	p.Fixes = append(slices.Clip(p.Fixes), fix)
	return p
}

// In formats the problem as compilers do, for a file at path.
func (p Problem) In(path string) string {
	return fmt.Sprintf("%s:%d:%d: %s: %s", path, p.Line, p.Column, p.Severity, p.Message)
}

// A Fix resolves a problem, by replacing a span with Text or else by an Action.
type Fix struct {
	Title  string
	Span   Span
	Text   string
	Action Action
}

// An Action is a fix that is not an edit of the text.
type Action string

// The actions.
const (
	TrustWorkspace Action = "trust"  // lets the workspace's config file take effect
	CreateFile     Action = "create" // at the absolute path in the fix's Text
)

// A Completion offers to replace a span with Text.
type Completion struct {
	Label  string
	Detail string // one line
	Doc    string // Markdown
	Span   Span
	Text   string
}

// A Note explains a span.
type Note struct {
	Span     Span
	Markdown string
}

// A Link leads from a span to a file.
type Link struct {
	Span Span
	Path string // absolute
	Line int    // from 1, or 0 for none
}

// A Place is a span in a file: in its buffer, or else as an editor would show it, with no BOM.
type Place struct {
	File string
	Span Span
}
