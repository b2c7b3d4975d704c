// Package mirror keeps a folder equal to a set of files, at the cost of what differs.
//
// It records how each copy stood when it was made. That includes the time of the inode's
// last change, which no program can set, so whatever has been done to a copy since is seen.
package mirror

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// A Mirror is a folder, and the record of its files. They go by their paths in it, with slashes.
type Mirror struct {
	root, manifest string
	entries        map[string]*entry
	saved          time.Time
}

// A Layer is a part of a mirror that is brought up to date by itself. Where two have the same file, the lower wins.
type Layer uint8

type entry struct {
	Layer      Layer
	From, Copy Stamp
	Present    bool // and as Copy says
	isWanted   bool // during a sync
}

// New returns a mirror of nothing, whose record is to be the file manifest.
func New(root, manifest string) *Mirror {
	return &Mirror{root: root, manifest: manifest, entries: map[string]*entry{}}
}

// Names returns the files of a layer, sorted.
func (m *Mirror) Names(layer Layer) (names []string) {
	for name, e := range m.entries {
		if e.Layer == layer {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Intact returns those of a layer's files that were as they had been copied, when they were last looked at.
func (m *Mirror) Intact(layer Layer) []string {
	return slices.DeleteFunc(m.Names(layer), func(name string) bool { return !m.entries[name].Present })
}

// HasAbove reports whether any layer above one has a file.
func (m *Mirror) HasAbove(layer Layer) bool {
	for _, e := range m.entries {
		if e.Layer > layer {
			return true
		}
	}
	return false
}

// Remove deletes files, recorded or not, and the folders that this leaves empty.
func (m *Mirror) Remove(names []string) error {
	root, err := os.OpenRoot(m.root) // A command may have put a link in the place of a folder.
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		delete(m.entries, name)
		if info, err := root.Lstat(name); err != nil {
			continue
		} else if err := root.Remove(name); err != nil && !info.IsDir() {
			return err
		}
		for dir := path.Dir(name); dir != "." && m.entries[dir] == nil && isFolder(root, dir) && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	return nil
}

func isFolder(root *os.Root, name string) bool {
	info, err := root.Lstat(name)
	return err == nil && info.Mode().Type() == fs.ModeDir
}

func (m *Mirror) path(name string) string { return filepath.Join(m.root, filepath.FromSlash(name)) }
