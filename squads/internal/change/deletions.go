package change

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// deletions holds the paths that a change deletes, by their lower-case form.
type deletions map[string][]string

func (d deletions) add(name string) {
	d[strings.ToLower(name)] = append(d[strings.ToLower(name)], name)
}

func (d deletions) has(name string) bool { return slices.Contains(d[strings.ToLower(name)], name) }

// hasTwin reports whether name is a deleted file under another spelling, as
// after renaming readme to README on a disk that ignores letter case.
func (d deletions) hasTwin(folder Folder, name string) bool {
	return !d.has(name) && slices.ContainsFunc(d[strings.ToLower(name)], func(twin string) bool {
		a, errA := os.Lstat(folder.Path(name))
		b, errB := os.Lstat(folder.Path(twin))
		return errA == nil && errB == nil && os.SameFile(a, b)
	})
}

// makeRoom reports whether a file can be created at name after the deletions.
func (d deletions) makeRoom(folder Folder, name string) bool {
	if obstacle := folder.Obstacle(name); obstacle != "" {
		return d.has(obstacle)
	}
	top := folder.Path(name)
	return nil == filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		if file == top || err == nil && (entry.IsDir() || d.has(name+filepath.ToSlash(file[len(top):]))) {
			return nil
		}
		return fs.ErrExist
	})
}
