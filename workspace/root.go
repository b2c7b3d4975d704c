package workspace

import (
	"cmp"
	"os"
	"path/filepath"
)

// RootOf returns the project around a file or folder: its repository, or else the
// nearest folder with a manifest, or else the folder itself.
func RootOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	return cmp.Or(nearest(path, ".git"), nearest(path, "go.mod", "package.json", "Cargo.toml", "pyproject.toml"), path)
}

// nearest returns the first folder from dir up that has one of the names. The
// user's home is not a project just because their dotfiles are in git.
func nearest(dir string, names ...string) string {
	home, _ := os.UserHomeDir() // With no home there is none to stop at.
	for ; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return dir
			}
		}
	}
	return ""
}
