package mirror

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// Files that commands have written in a mirror have no originals. So a layer of them is backed up
// in another folder, which must be out of the commands' reach.

// Record takes files that are in the folder into a layer, and returns their size. It leaves out those of lower layers.
func (m *Mirror) Record(layer Layer, names []string) (bytes int64) {
	var dir *os.File
	for _, name := range names {
		if folder := m.path(folderOf(name)); dir == nil || dir.Name() != folder {
			_ = dir.Close() // It may be nil.
			dir, _ = openFolder(folder)
		}
		if e := m.entries[name]; dir == nil || e != nil && e.Layer < layer {
			continue
		}
		if stamp := statAt(dir, path.Base(name)); stamp != (Stamp{}) && stamp.Mode&fs.ModeIrregular == 0 {
			m.entries[name] = &entry{Layer: layer, Copy: stamp, Present: true}
			bytes += stamp.Size
		}
	}
	_ = dir.Close()
	return bytes
}

// BackUp makes the folder backup hold the files of a layer that are present, and forgets the others.
func (m *Mirror) BackUp(ctx context.Context, layer Layer, backup string) error {
	var files []File
	for name, e := range m.entries {
		switch {
		case e.Layer != layer:
		case e.Present:
			files = append(files, File{Name: name, Stamp: e.Copy})
		default:
			delete(m.entries, name)
		}
	}
	store, err := Load(backup, backup+".manifest")
	if err != nil {
		store = New(backup, backup+".manifest")
	}
	if err := store.Clean(ctx); err != nil {
		return err
	}
	_, err = store.Sync(ctx, 0, Origin{Root: m.root}, files)
	return errors.Join(err, store.Save())
}

// Restore brings back from its backup what a layer lacks. It reports false if that has been damaged.
// A file that has taken the place of one stays.
func (m *Mirror) Restore(ctx context.Context, layer Layer, backup string) (whole bool, err error) {
	folders := map[string][]job{}
	for name, e := range m.entries {
		if e.Layer != layer || e.Present {
			continue
		}
		if _, err := os.Lstat(m.path(name)); err == nil {
			continue
		}
		if info, err := os.Lstat(filepath.Join(backup, name)); err != nil || info.Mode().IsRegular() && info.Size() != e.Copy.Size {
			return false, nil //nolint:nilerr // That is the answer.
		}
		folders[path.Dir(name)] = append(folders[path.Dir(name)], job{File{Name: name, Stamp: e.Copy}, time.Unix(0, e.Copy.Modified), e})
	}
	failed, err := m.copyAll(ctx, Origin{Root: backup}, folders)
	return len(failed) == 0, err
}
