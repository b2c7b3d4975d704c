// Package paths answers where a file really is, and what lies there.
package paths

import (
	"os"
	"path/filepath"
	"strings"
)

// Expand reads a leading ~ as the user's home, for a path that no shell has seen.
func Expand(path string) string {
	home, _ := os.UserHomeDir() // With none, the path stays as it is.
	return ExpandTo(home, path)
}

// ExpandTo is [Expand] for the home of another environment.
func ExpandTo(home, path string) string {
	if rest, tilde := strings.CutPrefix(path, "~"); tilde && home != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(home, rest)
	}
	return path
}

// Real resolves the symlinks in as much of path as exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// From returns path as a program that runs in dir would take it.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Within returns path as seen from dir, with slashes, and whether it lies in dir.
func Within(dir, path string) (name string, inside bool) {
	name, err := filepath.Rel(dir, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}
