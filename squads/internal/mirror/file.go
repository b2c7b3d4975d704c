package mirror

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// CopyFile makes a new file. It shares the original's blocks where the file system can.
func CopyFile(from, to string, perm fs.FileMode, modified time.Time) error {
	if clone(from, to) {
		return errors.Join(os.Chmod(to, perm), os.Chtimes(to, time.Time{}, modified))
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	return create(to, in, perm, modified)
}

func writeFile(path string, data []byte, perm fs.FileMode, modified time.Time) error {
	return create(path, bytes.NewReader(data), perm, modified)
}

func create(path string, content io.Reader, perm fs.FileMode, modified time.Time) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close(), os.Chtimes(path, time.Time{}, modified))
}

// Readable reports whether file is a symlink or a regular file that opens.
func Readable(file string) bool {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return err == nil && info.Mode()&fs.ModeSymlink != 0
	}
	f, err := os.Open(file)
	return err == nil && f.Close() == nil
}
