package comment

import (
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"squadls/internal/assist"

	"github.com/alecthomas/chroma/v3"
	lru "github.com/hashicorp/golang-lru/v2"
)

// Prose returns those of the sorted offsets that lie in the text of a comment
// or a docstring. It lexes only the passages that hold them, each once, and
// leaves out the offsets that it has not reached after a second.
func (s Source) Prose(offsets []int) []int {
	if len(offsets) == 0 {
		return nil
	}
	lexer := s.lexer()
	if lexer != nil && isPlain(lexer) {
		return nil
	}
	deadline := time.Now().Add(lexTime)
	if lexer != nil {
		s.Text = dialects[lexer.Config().Name].verbatim.blank(s.Text, offsets[len(offsets)-1], deadline)
	}

	var kept []int
	for _, passage := range s.passages(offsets, deadline) {
		if time.Now().After(deadline) {
			break
		}
		from, _ := slices.BinarySearch(offsets, passage.Start)
		to, _ := slices.BinarySearch(offsets, passage.End)
		kept = append(kept, s.proseIn(passage, offsets[from:to], lexer, deadline)...)
	}
	return kept
}

func (s Source) proseIn(p passage, offsets []int, lexer chroma.Lexer, deadline time.Time) []int {
	upTo := func(end int) (kept []int) {
		for _, span := range proseSpans(lexer, s.lexable(assist.Span{Start: p.Start, End: end}), p.End-p.Start, deadline) {
			from, _ := slices.BinarySearch(offsets, p.Start+span.Start)
			to, _ := slices.BinarySearch(offsets, p.Start+span.End)
			kept = append(kept, offsets[from:max(from, to)]...)
		}
		return kept
	}
	farthest := min(len(s.Text), p.End+reach)
	// A line comment is one whatever follows it, and so outlasts the typing below it.
	if !p.enclosed {
		if kept := upTo(min(s.lineEnd(p.End), farthest)); len(kept) == len(offsets) {
			return kept
		}
	}
	return upTo(farthest) // A lexer knows a block by its end.
}

// An editor asks for all links after each keystroke, which leaves most passages as they were.
var (
	lexed, _  = lru.New[lexing, []assist.Span](4096) // It fails only for no size.
	lexedSeed = maphash.MakeSeed()
)

type lexing struct {
	lexer chroma.Lexer
	text  uint64
	end   int
}

// proseSpans returns the pieces of comments and docstrings that start before end.
func proseSpans(lexer chroma.Lexer, text string, end int, deadline time.Time) []assist.Span {
	if lexer == nil {
		return guessProse(text)
	}
	key := lexing{lexer, maphash.String(lexedSeed, text), end}
	spans, whole := lexed.Get(key)
	if !whole {
		if spans, whole = lexProse(lexer, text, end, deadline); whole {
			lexed.Add(key, spans)
		}
	}
	return spans
}

func lexProse(lexer chroma.Lexer, text string, end int, deadline time.Time) (found []assist.Span, whole bool) {
	dialect := dialects[lexer.Config().Name]
	if dialect.greedyAttributes {
		text = strings.ReplaceAll(text, "[[", "[ ")
	}
	tokens, whole := tokenise(lexer, text, deadline, func(t token) bool { return t.End >= end })

	var inString, inDocstring bool
	for _, token := range tokens {
		span := token.Span
		wasString := inString
		inString = token.Type.InSubCategory(chroma.LiteralString)
		if !wasString || !inString {
			inDocstring = inString && dialect.opensDocstring(text, span.Start)
		}
		if inDocstring || dialect.isProse(token.Type) {
			if dialect.bracketComments {
				span.Start += len(bracketOpener().FindString(token.Value))
			}
			found = append(found, span)
		}
	}
	return found, whole
}

// guessProse trusts the comments that start their line, and a # or // that stands
// alone. After code, an unknown language's ; or -- may be anything.
func guessProse(text string) []assist.Span {
	source := Source{Text: text}
	return slices.DeleteFunc(guess(text), func(span assist.Span) bool {
		if comment := source.slice(span); strings.HasPrefix(comment, "# ") || strings.HasPrefix(comment, "// ") {
			return false
		}
		return strings.Trim(text[source.lineStart(span.Start):span.Start], space) != ""
	})
}
