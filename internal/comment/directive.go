package comment

import (
	"slices"
	"strings"
	"unicode/utf8"

	"squadls/internal/assist"
	"squadls/internal/lazy"
)

// A Directive is a comment that asks for work: "squad: add retries", or a TODO.
type Directive struct {
	Instruction string      // without the marker, its lines joined
	ToSquad     bool        // the marker is "squad:"
	Span        assist.Span // from the marker to the instruction's last word
	// Removal is what to delete once the work is done. It takes whole lines
	// where nothing else is on them, and leaves the rest of a longer comment.
	Removal assist.Span
}

const marker = `(?:((?i:squad))[ \t]?:|TODO\b(?:\([^)\n]*\))?(?::|[ \t]+-[ \t])?)`

var (
	// A marker opens a comment or one of its lines, so no word comes right before it.
	candidate   = lazy.Regexp(`(?m)(?:^|[^\pL\pN \t])[ \t]*(` + marker + `)`)
	leading     = lazy.Regexp(`^` + marker)
	punctuation = lazy.Regexp(`^[^\pL\pN\s]*`)
)

// maxCandidates bounds the lexing for a selection whose markers are all in strings.
const maxCandidates = 3

// Directive returns the first directive whose marker is within a span, or near
// the start of a huge one. It lexes nothing unless it sees a marker's word there.
func (s Source) Directive(within assist.Span) (Directive, bool) {
	within.End = min(within.End, within.Start+2*reach)
	for _, at := range candidate().FindAllStringSubmatchIndex(s.slice(within), maxCandidates) {
		if directive, ok := s.directiveAt(within.Start + at[2]); ok {
			return directive, true
		}
	}
	return Directive{}, false
}

// A row is one line of a comment.
type row struct {
	whole   assist.Span // the comment's part of the line
	words   assist.Span // that part without delimiters and decoration
	comment assist.Span // the comment that the row is in
	opener  string      // what starts a line comment; empty in a block
}

func (s Source) directiveAt(offset int) (Directive, bool) {
	var paragraph []row
	var others []row // with words, and not in the paragraph
	for _, comment := range s.Around(offset) {
		for _, r := range s.rows(comment) {
			switch {
			case r.words.Start == r.words.End:
			case r.words.Start == offset, len(paragraph) > 0 && s.continues(paragraph[len(paragraph)-1], r):
				paragraph = append(paragraph, r)
			default:
				others = append(others, r)
			}
		}
	}
	if len(paragraph) == 0 {
		return Directive{}, false
	}
	var lines []string
	for _, r := range paragraph {
		lines = append(lines, s.slice(r.words))
	}
	text := strings.Join(lines, "\n")
	match := leading().FindStringSubmatch(text)
	if match == nil {
		return Directive{}, false
	}
	first, last := paragraph[0], paragraph[len(paragraph)-1]
	directive := Directive{
		Instruction: strings.TrimSpace(text[len(match[0]):]),
		ToSquad:     match[1] != "",
		Span:        assist.Span{Start: first.words.Start, End: last.words.End},
		Removal:     s.removal(first, last, others),
	}
	return directive, directive.Instruction != ""
}

func (s Source) rows(comment assist.Span) []row {
	block, isBlock := blockOf(s.slice(comment))
	inner := comment
	if isBlock {
		inner.Start += len(block.open)
		inner.End = inner.Start + len(strings.TrimRight(strings.TrimSuffix(s.slice(inner), block.close), "*"))
	}
	var rows []row
	for at := comment.Start; at < inner.End; at = s.nextLine(at) {
		r := row{whole: s.trim(assist.Span{Start: at, End: min(s.lineEnd(at), comment.End)}), comment: comment}
		r.words = s.trim(assist.Span{Start: max(at, inner.Start), End: min(r.whole.End, inner.End)})
		if text := s.slice(r.words); isBlock {
			r.words.Start += len(text) - len(strings.TrimLeft(text, "*!"))
		} else {
			r.opener = punctuation().FindString(text)
			r.words.Start += len(r.opener)
		}
		r.words = s.trim(r.words)
		rows = append(rows, r)
	}
	return rows
}

// continues reports whether next carries on the sentence in previous.
func (s Source) continues(previous, next row) bool {
	words := s.slice(next.words)
	if s.nextLine(previous.whole.End) != s.lineStart(next.whole.Start) || leading().MatchString(words) || words[0] == '@' {
		return false
	}
	if previous.opener == "" {
		return next.comment == previous.comment
	}
	// With no space after the opener it is for a tool, as //go:embed is.
	spaced := func(r row) bool { return r.words.Start > r.whole.Start+len(r.opener) }
	return next.opener == previous.opener && spaced(next) == spaced(previous) && !s.opensGoDoc(next) &&
		s.startsLine(next.whole.Start) && s.column(next.whole.Start) == s.column(previous.whole.Start)
}

var goDoc = lazy.Regexp(`^(?:An? |Package )?(\w+) .*\n(?://.*\n)*(?:func(?: \(.*?\))?|type|var|const|package) (\w+)`)

// opensGoDoc reports whether r starts with the name that is declared below it.
// Go's doc comments look like any other, and must not be dropped with a directive.
func (s Source) opensGoDoc(r row) bool {
	match := goDoc().FindStringSubmatch(s.Text[r.words.Start:])
	return strings.HasSuffix(s.Name, ".go") && match != nil && match[1] == match[2]
}

func (s Source) removal(first, last row, others []row) assist.Span {
	span := assist.Span{Start: first.whole.Start, End: last.whole.End}
	if first.opener == "" {
		switch {
		case !slices.ContainsFunc(others, func(r row) bool { return r.comment == first.comment }):
			span = first.comment
		case span.Start == first.comment.Start || span.End == first.comment.End:
			return assist.Span{Start: first.words.Start, End: last.words.End} // The delimiters must stay.
		}
	}

	start, end := s.lineStart(span.Start), s.lineEnd(span.End)
	before, after := s.Text[start:span.Start], s.Text[span.End:end]
	switch {
	case strings.Trim(after, space) != "":
		return assist.Span{Start: span.Start, End: end - len(strings.TrimLeft(after, space))}
	case s.startsLine(span.Start):
		return assist.Span{Start: span.Start - len(strings.TrimPrefix(before, "\ufeff")), End: s.nextLine(end)}
	default:
		return assist.Span{Start: start + len(strings.TrimRight(before, space)), End: end}
	}
}

func (s Source) startsLine(offset int) bool {
	return strings.Trim(s.Text[s.lineStart(offset):offset], space) == ""
}

func (s Source) column(offset int) int {
	return utf8.RuneCountInString(strings.TrimPrefix(s.Text[s.lineStart(offset):offset], "\ufeff"))
}
