package comment

import (
	"regexp"

	"squadls/internal/lazy"

	"github.com/alecthomas/chroma/v3"
)

// A dialect is what a language's tokens alone do not say about its prose.
type dialect struct {
	beforeDocstring  func() *regexp.Regexp // the text that makes the next string a docstring
	code             chroma.TokenType      // a type that means prose in other languages
	bracketComments  bool                  // a comment may open with [[
	tripleQuoted     bool                  // no other string is a docstring
	verbatim         *verbatim             // of strings that may hold anything
	greedyAttributes bool                  // the lexer ends an attribute at the last ]] of its line
}

var dialects = map[string]dialect{
	"C":           {code: chroma.Comment, verbatim: rawString}, // under #if 0; a .h file may be C++
	"C++":         {code: chroma.Comment, greedyAttributes: true, verbatim: rawString},
	"Bash":        {verbatim: hereDocument},
	"Docker":      {verbatim: hereDocument},
	"Perl":        {verbatim: hereDocument},
	"Ruby":        {verbatim: hereDocument},
	"Terraform":   {verbatim: hereDocument},
	"Objective-C": {code: chroma.Comment},
	"Jsonnet":     {code: chroma.LiteralStringDoc},
	"KDL":         {code: chroma.LiteralStringDoc},
	"Nix":         {code: chroma.LiteralStringDoc},
	"YAML":        {code: chroma.LiteralStringDoc},
	"CMake":       {bracketComments: true},
	"Lua":         {bracketComments: true},
	"Luau":        {bracketComments: true},
	"Clojure":     {beforeDocstring: lazy.Regexp(`\((?:defn-?|defmacro|defmulti|defprotocol|ns)\s+\S+\s+$|:doc\s+$`)},
	"Common Lisp": {beforeDocstring: lispDefinition},
	"EmacsLisp":   {beforeDocstring: lispDefinition},
	"Elixir":      {beforeDocstring: lazy.Regexp(`@(?:module|type)?doc\s+$`)},
	"Julia":       {beforeDocstring: lazy.Regexp(`(?:^ *|\n|@doc\s+)$`)},
	"Python":      {beforeDocstring: lazy.Regexp(`(?:^|[^(\[,=\\+\s]\s*\n)\s*$`), tripleQuoted: true},
}

var (
	lispDefinition = lazy.Regexp(`\(def(?:un|macro)\s+\S+\s+\([^()]*\)\s+$`)
	tripleQuote    = lazy.Regexp(`^[rRuU]?(?:"""|''')`)
	bracketOpener  = lazy.Regexp(`^\s*(?:--|#)\[=*\[`)
)

func (d dialect) isProse(token chroma.TokenType) bool {
	if token == d.code || token == chroma.CommentHashbang {
		return false
	}
	return token == chroma.LiteralStringDoc || token.InSubCategory(chroma.Comment)
}

func (d dialect) opensDocstring(text string, at int) bool {
	const lookBack = 200
	if d.tripleQuoted && !tripleQuote().MatchString(text[at:]) {
		return false
	}
	return d.beforeDocstring != nil && d.beforeDocstring().MatchString(text[max(0, at-lookBack):at])
}
