// Package walk lists a project's files as git would, without running git: the
// folder may have no repository, or a .git that an agent has rewritten.
package walk

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

const maxIgnoreBytes = 1 << 20

// Children yields the path and entry of what dir holds, by name, except .git.
func Children(files fs.FS, dir string) iter.Seq2[string, fs.DirEntry] {
	return func(yield func(string, fs.DirEntry) bool) {
		entries, _ := fs.ReadDir(files, dir) // An unreadable folder costs only itself.
		for _, entry := range entries {
			if entry.Name() != ".git" && !yield(path.Join(dir, entry.Name()), entry) {
				return
			}
		}
	}
}

// Descendants yields all that is under dir and not git-ignored. It follows no
// symlink, and stays out of node_modules unless it starts there.
func Descendants(files fs.FS, dir string) iter.Seq2[string, fs.DirEntry] {
	return func(yield func(string, fs.DirEntry) bool) {
		rules := ignoreRules(files, ".", ".git/info/exclude")
		parts := segments(dir)
		for i := range parts {
			rules = append(rules, ignoreRules(files, path.Join(parts[:i]...), ".gitignore")...)
		}
		if gitignore.NewMatcher(rules).Match(parts, true) {
			rules = nil // Whoever names an ignored folder wants to see into it.
		}
		descend(files, dir, rules, yield)
	}
}

func descend(files fs.FS, dir string, inherited []gitignore.Pattern, yield func(string, fs.DirEntry) bool) bool {
	rules := slices.Concat(inherited, ignoreRules(files, dir, ".gitignore"))
	ignored := gitignore.NewMatcher(rules)
	for name, entry := range Children(files, dir) {
		if entry.Name() == "node_modules" || ignored.Match(segments(name), entry.IsDir()) {
			continue
		}
		if !yield(name, entry) || entry.IsDir() && !descend(files, name, rules, yield) {
			return false
		}
	}
	return true
}

func ignoreRules(files fs.FS, dir, name string) []gitignore.Pattern {
	name = path.Join(dir, name)
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxIgnoreBytes {
		return nil // Most folders have none, and reading a pipe would block.
	}
	text, _ := fs.ReadFile(files, name)
	return ParseIgnore(text, segments(dir))
}

// ParseIgnore reads the rules of a .gitignore, given the segments of the path to its folder.
func ParseIgnore(text []byte, folder []string) (rules []gitignore.Pattern) {
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			rules = append(rules, gitignore.ParsePattern(line, folder))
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
