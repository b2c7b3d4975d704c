// Package comment finds the comments in source code of any language, and the
// instructions that people leave in them.
package comment

import (
	"strings"
	"time"

	"squadls/internal/assist"
	"squadls/internal/lazy"

	"github.com/alecthomas/chroma/v3"
)

// Lexers manage well under a megabyte a second, so only the text near the
// place in question is lexed, and only for so long.
const reach = 32 << 10

var lexTime = time.Second

// A Source is a file's text, with the clues to its language.
type Source struct {
	Name     string // the file's name or path
	Language string // the editor's language id, if any
	Text     string
}

// Around returns, in order, the comments on the line that holds offset and
// those near it. A block comment is one span; line comments are one span each.
func (s Source) Around(offset int) []assist.Span {
	window := s.window(offset)
	text := s.lexable(window)

	var found []assist.Span
	if lexer := s.lexer(); lexer != nil && !isPlain(lexer) {
		found = lex(lexer, text, offset-window.Start)
	} else {
		found = guess(text)
	}
	for i, span := range found {
		found[i] = s.trim(assist.Span{Start: window.Start + span.Start, End: min(window.Start+span.End, window.End)})
	}
	return found
}

// lexable returns the text of span with every offset kept, but without what
// some lexers trip over.
func (s Source) lexable(span assist.Span) string { return smooth.Replace(s.slice(span)) + "\n" }

var smooth = strings.NewReplacer("\r\n", " \n", "\r", "\n", "\ufeff", "   ")

// window returns the text to lex. In a long file it starts, if it can, at an
// unindented line after a blank one, where a string is unlikely to be open.
func (s Source) window(offset int) assist.Span {
	window := assist.Span{Start: max(0, offset-reach), End: min(len(s.Text), offset+reach)}
	if window.Start > 0 {
		before := s.Text[window.Start:offset]
		if at := topLevel().FindStringIndex(before); at != nil {
			window.Start += at[1] - 1
		} else {
			window.Start += strings.IndexAny(before, "\n ") + 1
		}
	}
	return window
}

var topLevel = lazy.Regexp(`\n\r?\n[!-~]`)

// lex returns the comments of text, up to the first code on a line after offset's.
func lex(lexer chroma.Lexer, text string, offset int) []assist.Span {
	lineEnd := offset + strings.IndexByte(text[offset:], '\n')
	tokens, ok := tokenise(lexer, text, time.Now().Add(lexTime), func(t token) bool {
		return t.Start > lineEnd && !t.isComment() && strings.TrimSpace(t.Value) != ""
	})
	if !ok {
		return nil
	}
	var found []assist.Span
	for _, t := range tokens {
		switch last := len(found) - 1; {
		case !t.isComment():
		case last >= 0 && found[last].End == t.Start && !isComplete(text[found[last].Start:t.Start]):
			found[last].End = t.End // Many lexers hand over one comment in pieces.
		default:
			found = append(found, t.Span)
		}
	}
	return found
}

func isComplete(comment string) bool {
	if block, ok := blockOf(comment); ok {
		return strings.Count(comment, block.open) <= strings.Count(comment, block.close)
	}
	return strings.HasSuffix(comment, "\n")
}

// commonSyntax matches a string, or else a comment as most languages write one.
var commonSyntax = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"|\B'(?:[^'\\\n]|\\.)*'|(?m:^|[ \t])((?s:/\*.*?\*/|<!--.*?-->)|(?://|#|--|;|%).*)`)

// guess stands in for a lexer when the language is unknown.
func guess(text string) []assist.Span {
	var found []assist.Span
	for _, at := range commonSyntax().FindAllStringSubmatchIndex(text, -1) {
		if at[2] >= 0 {
			found = append(found, assist.Span{Start: at[2], End: at[3]})
		}
	}
	return found
}

type delimiters struct{ open, close string }

var blocks = []delimiters{
	{"/*", "*/"}, {"<!--", "-->"}, {"--[[", "]]"}, {"(*", "*)"}, {"{-", "-}"}, {"{#", "#}"}, {"{{/*", "*/}}"},
	{"<%#", "%>"}, {"<#", "#>"}, {"#|", "|#"}, {"=begin", "=end"}, {"{", "}"},
}

func blockOf(comment string) (delimiters, bool) {
	for _, block := range blocks {
		if strings.HasPrefix(comment, block.open) {
			return block, true
		}
	}
	return delimiters{}, false
}

func (s Source) slice(span assist.Span) string { return s.Text[span.Start:span.End] }

// space is what counts as nothing on a line.
const space = " \t\r\n\ufeff"

func (s Source) trim(span assist.Span) assist.Span {
	span.Start = min(span.Start, span.End)
	span.Start = span.End - len(strings.TrimLeft(s.slice(span), space))
	span.End = span.Start + len(strings.TrimRight(s.slice(span), space))
	return span
}

func (s Source) lineStart(offset int) int { return strings.LastIndexAny(s.Text[:offset], "\r\n") + 1 }

func (s Source) lineEnd(offset int) int {
	if i := strings.IndexAny(s.Text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(s.Text)
}

// nextLine returns the start of the line after offset's, or the end of the text.
func (s Source) nextLine(offset int) int {
	end := s.lineEnd(offset)
	if strings.HasPrefix(s.Text[end:], "\r\n") {
		return end + 2
	}
	return min(end+1, len(s.Text))
}
