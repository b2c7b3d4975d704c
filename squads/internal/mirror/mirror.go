// Package mirror keeps a folder equal to a set of files, at the cost of what differs.
//
// It records how each copy stood when it was made. That includes the time of the inode's
// last change, which no program can set, so whatever has been done to a copy since is seen.
package mirror

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"squadls/internal/atomicfile"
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
	Name       string
	Layer      Layer
	From, Copy Stamp
	Present    bool // and as Copy says
}

// New returns a mirror of nothing, whose record is to be the file manifest.
func New(root, manifest string) *Mirror {
	return &Mirror{root: root, manifest: manifest, entries: map[string]*entry{}}
}

// Load returns the mirror that was saved in manifest.
func Load(root, manifest string) (*Mirror, error) {
	info, statErr := os.Stat(manifest)
	data, err := os.ReadFile(manifest)
	var entries []entry
	if err = errors.Join(err, statErr); err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&entries)
	}
	if err != nil {
		return nil, err
	}
	m := &Mirror{root: root, manifest: manifest, entries: make(map[string]*entry, len(entries)), saved: info.ModTime()}
	for i := range entries {
		m.entries[entries[i].Name] = &entries[i]
	}
	return m, nil
}

// Save writes the record.
func (m *Mirror) Save() error {
	entries := make([]*entry, 0, len(m.entries))
	for _, e := range m.entries {
		entries = append(entries, e)
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(entries); err != nil {
		return err
	}
	dir, err := os.OpenRoot(filepath.Dir(m.manifest))
	if err != nil {
		return err
	}
	defer dir.Close()
	return atomicfile.WriteIn(dir, filepath.Base(m.manifest), data.Bytes(), 0o600)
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
