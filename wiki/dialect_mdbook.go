package wiki

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"squadls/internal/lazy"
)

var mdBook = &dialect{
	name: "mdBook", locate: locateInBook, slugs: []func(string) string{githubSlug}, repeat: "-", built: true, htmlLinks: true,
	generates: func(r reader, page *source, anchor string) bool {
		return strings.HasPrefix(anchor, "footnote-") || r.mayInclude(page, bookInclude(), anchor)
	},
}

var bookInclude = lazy.Regexp(`\{\{\s*#(?:include|template)\s+([^\s:}]+)`)

func (s *scanner) bookAt(dir string) *site {
	text := s.read(dir, "book.toml")
	if text == "" {
		return nil
	}
	var config struct {
		Book   struct{ Src string }
		Output struct {
			HTML                  struct{ Redirect map[string]string }
			Linkcheck, Linkcheck2 struct{ Exclude []string }
		}
	}
	_ = toml.Unmarshal([]byte(text), &config) // A broken config leaves the default.
	return &site{
		dialect: mdBook, home: dir, top: filepath.Join(dir, cmp.Or(config.Book.Src, "src")),
		redirects: slices.Sorted(maps.Keys(config.Output.HTML.Redirect)),
		unchecked: slices.Concat(config.Output.Linkcheck.Exclude, config.Output.Linkcheck2.Exclude),
	}
}

// locateInBook passes over what leads out of the book, which is often served beside API docs.
func locateInBook(w *Wiki, from origin, path string) (string, bool) {
	start := from.dir
	if strings.HasPrefix(path, "/") {
		start = from.top
	}
	readme := []ending{{"index.html", "README.md"}, {"index.md", "README.md"}}
	if file := w.first([]string{start}, path, asFolder, asWritten, asHTML, asPage, readme); file != "" {
		return file, false
	}
	file := filepath.Join(start, path)
	isBuilt := !IsMarkdown(path) && !isFolder(filepath.Dir(file)) && strings.HasSuffix(path, ".html") || lastSegment(path) == "print.html"
	return "", !strings.HasPrefix(path, "/") && contains(from.top, file) && !isBuilt &&
		!from.isRedirected(strings.TrimSuffix(trimExtension(file), ".html")+".html") && !from.leavesUnchecked(path)
}

// leavesUnchecked reports whether a book says that a link leads to what is added after it is built.
func (s *site) leavesUnchecked(path string) bool {
	return slices.ContainsFunc(s.unchecked, func(pattern string) bool {
		matches, _ := regexp.MatchString(pattern, path) // A broken pattern matches nothing.
		return matches
	})
}
