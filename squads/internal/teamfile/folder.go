package teamfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
)

const maxFileBytes = 64 << 20

// A folder is a .squad folder. Names in it use slashes and match in any letter case.
type folder struct{ *os.Root }

// text returns a file's text, and "" if it is missing.
func (f folder) text(name string) (string, error) {
	d, err := f.document(f.spelling(name))
	return d.text(), err
}

func (f folder) document(name string) (*document, error) {
	data, err := f.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return newDocument(name, data), err
}

func (f folder) read(name string) ([]byte, error) {
	info, err := f.Stat(name)
	switch {
	case err != nil:
		return nil, fault.Invalid.Errorf("cannot read %s: %w (make it a plain file inside %s)", f.path(name), err, f.Name())
	case !info.Mode().IsRegular():
		return nil, fault.Invalid.Errorf("%s is not a plain file (move it away)", f.path(name))
	case info.Size() > maxFileBytes:
		return nil, fault.TooLarge.Errorf("%s is over %d MiB (move older text to another file)", f.path(name), maxFileBytes>>20)
	}
	data, err := f.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w (check its permissions)", f.path(name), err)
	}
	return data, nil
}

// spelling returns name in the letter case it has on disk, as far as it exists.
func (f folder) spelling(name string) string {
	if _, err := f.Lstat(name); err == nil || !fs.ValidPath(name) || name == "." {
		return name
	}
	dir, base := f.spelling(path.Dir(name)), path.Base(name)
	entries, _ := fs.ReadDir(f.FS(), dir) // opening the file reports what is wrong
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), base) }); i >= 0 {
		base = entries[i].Name()
	}
	return path.Join(dir, base)
}

func (f folder) path(name string) string {
	return filepath.Join(f.Name(), filepath.FromSlash(name))
}
