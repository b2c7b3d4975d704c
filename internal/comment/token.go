package comment

import (
	"strings"
	"time"

	"squadls/internal/assist"

	"github.com/alecthomas/chroma/v3"
)

// A token is one of a lexer's, with its place in the text.
type token struct {
	chroma.Token
	assist.Span
}

// tokenise returns the tokens of text, up to and including the first that is last.
// If the lexer gives up or the deadline passes, it returns those so far, and false.
func tokenise(lexer chroma.Lexer, text string, deadline time.Time, isLast func(token) bool) (tokens []token, ok bool) {
	// Chroma reports a pattern that takes too long by a panic.
	defer func() { ok = recover() == nil && ok }()
	all, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return nil, false
	}
	at := 0
	for next := range all {
		if time.Now().After(deadline) {
			return tokens, false
		}
		t := token{next, assist.Span{Start: at, End: at + lengthIn(text[at:], next.Value)}}
		tokens, at = append(tokens, t), t.End
		if isLast(t) {
			break
		}
	}
	return tokens, true
}

// lengthIn returns how many bytes of text became token, in which the lexer has
// replaced any invalid ones.
func lengthIn(text, token string) int {
	if strings.HasPrefix(text, token) {
		return len(token)
	}
	left := len([]rune(token))
	for at := range text {
		if left == 0 {
			return at
		}
		left--
	}
	return len(text)
}

func (t token) isComment() bool {
	if t.Type == chroma.LiteralStringDoc {
		return strings.HasPrefix(t.Value, "/") // Rust's and PHP's doc comments
	}
	return t.Type.InSubCategory(chroma.Comment)
}
