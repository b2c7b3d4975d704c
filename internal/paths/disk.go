package paths

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Exists reports whether a path, given in parts, leads to anything.
func Exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// Size returns the bytes of the files in a folder, of which it may miss what it cannot read.
func Size(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}

// IsDue reports whether a file is missing or older than an interval, and then renews it.
func IsDue(path string, interval time.Duration) bool {
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) < interval {
		return false
	}
	return os.WriteFile(path, []byte{'\n'}, 0o600) == nil
}
