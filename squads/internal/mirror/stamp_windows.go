package mirror

import (
	"os"
	"path/filepath"
	"syscall"
)

func openFolder(path string) (*os.File, error) { return os.Open(path) }

// statAt has only the times of creation and of writing to go by.
func statAt(dir *os.File, name string) Stamp {
	info, err := os.Lstat(filepath.Join(dir.Name(), name))
	if err != nil {
		return Stamp{}
	}
	stamp := Stamp{Mode: info.Mode(), Size: info.Size(), Modified: info.ModTime().UnixNano(), Changed: info.ModTime().UnixNano()}
	if attributes, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		stamp.Changed = max(stamp.Changed, attributes.CreationTime.Nanoseconds())
	}
	return stamp
}
