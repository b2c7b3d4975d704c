package change

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
)

// A Folder is a tree of files on disk, seen as git sees one: a symlink is a
// file, and nothing lies beyond it. Its methods take paths with slashes.
type Folder string

// CheckPath refuses a path that leaves its folder or enters git's own files.
func CheckPath(name string) error {
	isGit := func(part string) bool {
		// Windows ignores trailing dots and spaces, and has short names.
		return strings.EqualFold(strings.TrimRight(part, ". "), ".git") || strings.EqualFold(part, "git~1")
	}
	if name == "." || name != path.Clean(name) || !filepath.IsLocal(name) ||
		slices.ContainsFunc(strings.Split(filepath.ToSlash(name), "/"), isGit) {
		return fault.Invalid.Errorf("%q is not the path of a file in the project", name)
	}
	return nil
}

// Path returns name's place on disk.
func (d Folder) Path(name string) string {
	return filepath.Join(string(d), filepath.FromSlash(name))
}

// Obstacle returns the parent of name that exists but is not a real folder, if any.
func (d Folder) Obstacle(name string) string {
	for i := range len(name) {
		if name[i] != '/' {
			continue
		}
		if info, err := os.Lstat(d.Path(name[:i])); err == nil && !info.IsDir() {
			return name[:i]
		}
	}
	return ""
}

// Read returns the file called name. A folder counts as absent.
func (d Folder) Read(name string) (Version, error) {
	if err := CheckPath(name); err != nil || d.Obstacle(name) != "" {
		return Version{}, err
	}
	info, err := os.Lstat(d.Path(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Version{}, nil
	case err != nil || info.IsDir():
		return Version{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(d.Path(name))
		return Version{Mode: Symlink, Data: []byte(target)}, err
	case !info.Mode().IsRegular():
		return Version{}, fault.Invalid.Errorf("%s is a pipe, socket or device", name)
	}
	v := Version{Mode: Regular, Access: Access{info.Mode().Perm(), ownerOf(info)}}
	if info.Mode()&0o100 != 0 {
		v.Mode = Executable
	}
	v.Data, err = os.ReadFile(d.Path(name))
	return v, err
}

// modified returns a file's time in nanoseconds, or 0 if there is none.
func (d Folder) modified(name string) int64 {
	if info, err := os.Lstat(d.Path(name)); err == nil && !info.IsDir() {
		return info.ModTime().UnixNano()
	}
	return 0
}
