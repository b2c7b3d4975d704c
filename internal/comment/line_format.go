package comment

import (
	"path/filepath"
	"regexp"

	"squadls/internal/lazy"

	"github.com/alecthomas/chroma/v3"
)

// lineFormats have only comments that run to the end of a line. Chroma takes
// these files for plain text or another language, or misses a comment after a value.
var lineFormats = []struct {
	path  func() *regexp.Regexp
	lexer chroma.Lexer
}{
	{lazy.Regexp(`/go\.(?:mod|work)$`), lineComments("//")},
	{lazy.Regexp(`(?i)\.(?:cfg|ini)$|/\.(?:editorconfig|flake8|coveragerc|npmrc|pylintrc)$`), lineComments("[#;]")},
	{lazy.Regexp(`(?i)(?:requirements|constraints)(?:[^/]*|/[^/]+)\.(?:txt|in)$`), hashComments},
	{lazy.Regexp(`/(?:\.\w+ignore|\.gitattributes|CODEOWNERS|robots\.txt|(?:GNU)?[Mm]akefile(?:\.am|\.in)?)$|\.mk$`), hashComments},
}

var hashComments = lineComments("#")

// lineFormat returns the lexer for a file in one of those formats, or nil.
func lineFormat(name string) chroma.Lexer {
	path := "/" + filepath.Base(filepath.Dir(name)) + "/" + filepath.Base(name)
	for _, format := range lineFormats {
		if format.path().MatchString(path) {
			return format.lexer
		}
	}
	return nil
}

// lineComments returns a lexer for comments whose mark starts a word, or follows make's @.
func lineComments(mark string) chroma.Lexer {
	return chroma.MustNewLexer(&chroma.Config{Name: "line comments"}, func() chroma.Rules {
		return chroma.Rules{"root": {
			{Pattern: `(?<![^\s@])` + mark + `.*`, Type: chroma.CommentSingle},
			{Pattern: `"[^"\n]*"|\B'[^'\n]*'`, Type: chroma.LiteralString},
			{Pattern: `\w+|\s+|.`, Type: chroma.Text},
		}}
	})
}
