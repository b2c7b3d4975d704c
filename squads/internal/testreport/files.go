package testreport

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"syscall"

	"squadls/internal/paths"
)

// Reports are written by the code under test, so what is past these limits is left out.
const (
	maxBytes = 512 << 20 // of all of a command's reports
	maxFiles = 100_000
	maxLine  = 64 << 10
	maxPath  = 1000
)

// A folder is one that the command can write to, and so fill with links or replace.
type folder struct {
	path, real string
	identity   fs.FileInfo
}

func newFolder(dir string) (folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return folder{}, err
	}
	identity, err := os.Stat(dir)
	return folder{path: dir, real: paths.Real(dir), identity: identity}, err
}

// open fails if the folder is no longer the one that it was.
func (f folder) open() (*os.Root, error) {
	if now, err := os.Stat(f.path); err != nil || !now.IsDir() || !os.SameFile(now, f.identity) {
		return nil, fs.ErrNotExist
	}
	return os.OpenRoot(f.path)
}

// walk visits top and what is in it. It enters the folders for which visit returns true, and no link.
func (f folder) walk(top string, visit func(root *os.Root, name string, entry fs.DirEntry) bool) {
	root, err := f.open()
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !visit(root, name, entry) && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// name returns the path from the folder, with slashes, or "" for what lies outside.
func (f folder) name(path string) string {
	for _, top := range []string{f.real, f.path} {
		if name, err := filepath.Rel(top, path); err == nil && filepath.IsLocal(name) && len(name) <= maxPath {
			return filepath.ToSlash(name)
		}
	}
	return ""
}

func (f folder) has(name string) bool {
	root, err := f.open()
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = root.Lstat(name)
	return err == nil
}

// A budget is how much more may be read.
type budget struct {
	bytes int64
	files int
}

// read calls use if name is a regular file.
func (b *budget) read(root *os.Root, name string, use func(io.Reader)) {
	if b.files--; b.files < 0 {
		return
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // Opening a FIFO would wait for a writer.
	if err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		limited := &io.LimitedReader{R: file, N: b.bytes}
		use(limited)
		b.bytes = limited.N
	}
}

// lines yields each line without its line break, and cut to maxLine.
func lines(file io.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		reader := bufio.NewReaderSize(file, maxLine)
		for isRest := false; ; {
			line, err := reader.ReadSlice('\n')
			if !isRest && len(line) > 0 && !yield(bytes.TrimRight(line, "\r\n")) {
				return
			}
			if isRest = errors.Is(err, bufio.ErrBufferFull); err != nil && !isRest {
				return
			}
		}
	}
}
