package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Tree is the file system as a scan sees it. It follows symlinks, so a scan
// that descends must stop at a folder whose Real path it has seen.
type Tree struct {
	*notifier
	listings map[string][]Entry // by real path
}

// An Entry is a file or folder.
type Entry struct {
	Name string
	Real string // the absolute path, with symlinks resolved
	// Type holds the type bits of what a symlink leads to: zero for a regular file.
	Type fs.FileMode
	Size int64
	// Stamp differs from an earlier one if the file may have changed since.
	Stamp Stamp
	// Err is why the entry cannot be used, such as a link that leads nowhere.
	Err error
}

// A Stamp tells versions of a file apart. It is comparable, and the same in
// every process, so it can be stored.
type Stamp struct {
	Size, Modified int64
	// Identity tells apart files of one size and time, such as an archive unpacks.
	Identity int64
	// Seen is set only for a file so new that it could change again within one
	// tick of the file system's clock. It makes the next scan read it again.
	Seen int64
}

// clockTick is longer than the timestamps of common file systems take to advance.
const clockTick = 50 * time.Millisecond

func newTree(wake chan<- struct{}, databaseDirs []string) *Tree {
	return &Tree{notifier: newNotifier(wake, databaseDirs), listings: map[string][]Entry{}}
}

// Stat returns the entry at an absolute path: a root, or a file on its own. The
// path need not exist; its coming into being is watched for too.
func (t *Tree) Stat(path string) Entry {
	t.watchRoute(path, maxLinks)
	entry := Entry{Name: filepath.Base(path), Real: path}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		entry.Err = err
		return entry
	}
	entry.Real = resolved
	return entry.with(os.Stat(resolved))
}

// ReadDir returns the entries of a folder, sorted by name. The caller must not change them.
func (t *Tree) ReadDir(dir Entry) ([]Entry, error) {
	if dir.Err != nil {
		return nil, dir.Err
	}
	if entries, clean := t.listings[dir.Real]; clean {
		return entries, nil
	}
	t.watch(dir.Real, everyName)
	found, err := os.ReadDir(dir.Real)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(found))
	for _, f := range found {
		entry := Entry{Name: f.Name(), Real: filepath.Join(dir.Real, f.Name()), Type: f.Type()}
		switch {
		case f.Type()&fs.ModeSymlink != 0:
			entry = t.Stat(entry.Real)
		case !f.IsDir():
			if entry = entry.with(f.Info()); errors.Is(entry.Err, fs.ErrNotExist) {
				continue
			}
		}
		entries = append(entries, entry)
	}
	t.listings[dir.Real] = entries
	return entries, nil
}

func (e Entry) with(info fs.FileInfo, err error) Entry {
	if e.Err = err; err != nil {
		return e
	}
	if e.Type = info.Mode().Type(); e.Type.IsRegular() {
		e.Size, e.Stamp = info.Size(), stampOf(info)
		if now := time.Now(); now.Sub(info.ModTime()).Abs() < clockTick {
			e.Stamp.Seen = now.UnixNano()
		}
	}
	return e
}

func stampOf(info fs.FileInfo) Stamp {
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), Identity: identity(info)}
}

// maxLinks bounds a chain of symlinks, which may be a loop.
const maxLinks = 16

// watchRoute watches the steps to a path that are likely to change what is
// there: the last two, each symlink and its target, and the first that is missing.
func (t *Tree) watchRoute(path string, links int) {
	if t.watcher == nil {
		return
	}
	dir := filepath.VolumeName(path) + string(filepath.Separator)
	steps := strings.Split(strings.TrimPrefix(filepath.Clean(path), dir), string(filepath.Separator))
	for i, name := range steps {
		next := filepath.Join(dir, name)
		info, err := os.Lstat(next)
		if err != nil || i >= len(steps)-2 || !info.IsDir() {
			t.watch(dir, name)
			info, err = os.Lstat(next) // It may have changed before the watch began.
		}
		if err != nil {
			return
		}
		if target, err := os.Readlink(next); info.Mode()&fs.ModeSymlink != 0 && err == nil && links > 0 {
			if !filepath.IsAbs(target) {
				target = filepath.Join(dir, target)
			}
			t.watchRoute(filepath.Join(append([]string{target}, steps[i+1:]...)...), links-1)
			return
		}
		dir = next
	}
}

// isOutdated reports whether the files may differ from what the tree's scan saw.
func (t *Tree) isOutdated() bool { return t == nil || !t.isWatched || t.isDirty() }

// forgetDirty drops the listings that events have outdated, and reports whether
// the rest can still be trusted.
func (t *Tree) forgetDirty() bool {
	if t == nil || !t.isWatched {
		return false
	}
	dirs, everything := t.takeDirty()
	for dir := range dirs {
		delete(t.listings, dir)
	}
	return !everything
}

func (t *Tree) close() {
	if t != nil {
		t.notifier.close()
	}
}
