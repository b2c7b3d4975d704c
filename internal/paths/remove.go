package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveAll deletes a file or a folder, read-only parts included. It follows no links.
func RemoveAll(top string) error {
	if os.RemoveAll(top) == nil {
		return nil
	}
	unlock := func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // The second attempt reports what is still in the way.
		}
		return nil
	}
	return errors.Join(filepath.WalkDir(top, unlock), os.RemoveAll(top))
}
