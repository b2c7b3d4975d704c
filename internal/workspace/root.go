package workspace

import (
	"os"
	"path/filepath"
	"slices"
)

var rootMarkers = []string{".git", "go.mod", "package.json", "Cargo.toml", "pyproject.toml"}

// RootOf returns the project around a file or folder: the nearest folder that is
// a repository or has a manifest, or else the folder itself. The user's home is
// not taken for a project just because their dotfiles are in git.
func RootOf(path string) string {
	start := path
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		start = filepath.Dir(path)
	}
	home, _ := os.UserHomeDir() // With no home there is none to stop at.
	for dir := start; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.ContainsFunc(rootMarkers, func(marker string) bool {
			_, err := os.Lstat(filepath.Join(dir, marker))
			return err == nil
		}) {
			return dir
		}
	}
	return start
}
