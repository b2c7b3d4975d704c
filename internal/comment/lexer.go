package comment

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"squadls/internal/lazy"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

// Chroma tries every pattern of every language on each look-up, which takes
// milliseconds, so its answers are kept.
var (
	byLanguage = remember(lexers.Get)
	byName     = remember(lexers.Match)
)

// lexer returns the lexer for the source's language, or nil if that is unknown.
func (s Source) lexer() chroma.Lexer {
	lexer := s.chosenLexer()
	if lexer != nil && lexer.Config().Name == "vue" {
		return byLanguage("html") // Its own misses a template's comments.
	}
	return lexer
}

// sharedExtensions each belong to several languages whose comments differ.
var sharedExtensions = []string{".fs", ".m", ".s", ".v"}

var interpreter = lazy.Regexp(`^\x{feff}?#!\s*\S*/(?:env\s+(?:-\S+\s+)*)?([a-z]+)`)

func (s Source) chosenLexer() chroma.Lexer {
	if lexer := lineFormat(s.Name); lexer != nil {
		return lexer
	}
	var declared chroma.Lexer
	if s.Language != "" {
		declared = byLanguage(s.Language)
	}
	if declared != nil && !isPlain(declared) {
		return declared
	}
	if slices.Contains(sharedExtensions, strings.ToLower(filepath.Ext(s.Name))) {
		return nil
	}
	if named := byName(typicalName(s.Name)); named != nil {
		return named
	}
	if match := interpreter().FindStringSubmatch(s.Text); match != nil {
		return byLanguage(match[1])
	}
	return declared
}

func isPlain(lexer chroma.Lexer) bool { return lexer.Config().Name == "plaintext" }

// typicalName gives one name to all the files that only their extensions tell apart.
func typicalName(path string) string {
	name := filepath.Base(path)
	if slices.ContainsFunc(stemPatterns(), func(pattern string) bool {
		matched, _ := filepath.Match(pattern, name)
		return matched
	}) {
		return name
	}
	_, extensions, _ := strings.Cut(name, ".")
	return "file." + extensions
}

// stemPatterns match the names that say more than their extensions, such as CMakeLists.txt.
var stemPatterns = sync.OnceValue(func() []string {
	var patterns []string
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		for _, pattern := range slices.Concat(lexer.Config().Filenames, lexer.Config().AliasFilenames) {
			if !strings.HasPrefix(pattern, "*.") {
				patterns = append(patterns, pattern+"*") // Chroma allows endings such as .in.
			}
		}
	}
	return patterns
})

func remember(find func(string) chroma.Lexer) func(string) chroma.Lexer {
	var known sync.Map
	return func(key string) chroma.Lexer {
		answer, ok := known.Load(key)
		if !ok {
			answer = find(key)
			known.Store(key, answer)
		}
		lexer, _ := answer.(chroma.Lexer)
		return lexer
	}
}
