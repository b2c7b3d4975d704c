package builtin

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

const maxIgnoreBytes = 1 << 20

// children yields what dir holds, by name, except .git.
func children(dir place) iter.Seq2[place, fs.DirEntry] {
	return func(yield func(place, fs.DirEntry) bool) {
		entries, _ := fs.ReadDir(dir.root.FS(), dir.name) // An unreadable folder costs only itself.
		for _, entry := range entries {
			if entry.Name() != ".git" && !yield(dir.at(path.Join(dir.name, entry.Name())), entry) {
				return
			}
		}
	}
}

// descendants yields all that is under dir and not git-ignored, following no
// symlink. It reads the ignore files itself: the folder may have no repository,
// and running git would obey a .git that an agent can rewrite.
func descendants(dir place) iter.Seq2[place, fs.DirEntry] {
	return func(yield func(place, fs.DirEntry) bool) {
		rules := ignoreRules(dir.at("."), ".git/info/exclude")
		parts := segments(dir.name)
		for i := range parts {
			rules = append(rules, ignoreRules(dir.at(path.Join(parts[:i]...)), ".gitignore")...)
		}
		if gitignore.NewMatcher(rules).Match(parts, true) {
			rules = nil // Whoever names an ignored folder wants to see into it.
		}
		walk(dir, rules, yield)
	}
}

func walk(dir place, inherited []gitignore.Pattern, yield func(place, fs.DirEntry) bool) bool {
	rules := slices.Concat(inherited, ignoreRules(dir, ".gitignore"))
	ignored := gitignore.NewMatcher(rules)
	for child, entry := range children(dir) {
		if ignored.Match(segments(child.name), entry.IsDir()) {
			continue
		}
		if !yield(child, entry) || entry.IsDir() && !walk(child, rules, yield) {
			return false
		}
	}
	return true
}

func ignoreRules(dir place, file string) []gitignore.Pattern {
	text, _ := dir.at(path.Join(dir.name, file)).head(maxIgnoreBytes) // Most folders have none.
	var rules []gitignore.Pattern
	for line := range strings.SplitSeq(plain(text), "\n") {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			rules = append(rules, gitignore.ParsePattern(line, segments(dir.name)))
		}
	}
	return rules
}

func segments(name string) []string {
	if path.Clean(name) == "." {
		return nil
	}
	return strings.Split(name, "/")
}
