package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/txtar"
)

// scratch makes a folder in parent. When the trial ends it is removed, or else named.
func (t *trial) scratch(parent, pattern string) (string, error) {
	dir, err := os.MkdirTemp(parent, pattern)
	if err != nil {
		return "", err
	}
	if t.keep {
		t.kept = append(t.kept, dir)
	} else {
		t.atEnd(func() error { return remove(dir) })
	}
	return filepath.EvalSymlinks(dir)
}

// unpack writes out the project's archive, in a home of its own.
func (t *trial) unpack() (err error) {
	if t.project.base, err = t.scratch("", "squadls-trial-"); err != nil {
		return err
	}
	t.project.Home = "."
	return txtar.Write(t.project.archive, t.project.base)
}

// remove also removes read-only folders, such as those of Go's module cache.
func remove(dir string) error {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o700)
	})
	return errors.Join(err, os.RemoveAll(dir))
}
