package change

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"squadls/internal/fault"
)

// Write makes the file called name equal v. A file that is there is written in
// place, as an editor would, and so keeps its owner, attributes and hard links.
func (d Folder) Write(name string, v Version) error {
	old, err := d.Read(name)
	switch {
	case err != nil || old.Equal(v):
		return err
	case old.isFile() && v.isFile():
		return rewrite(d.Path(name), old, v)
	case old.Mode != Absent:
		err = os.Remove(d.Path(name))
	}
	if err == nil && v.Mode != Absent {
		err = d.create(name, v)
	}
	if err != nil || v.Mode == Absent {
		d.prune(path.Dir(name))
	}
	return err
}

func rewrite(file string, old, v Version) (err error) {
	perm := withMode(old.Access.Perm, v.Mode)
	if locked := perm&0o200 == 0; locked || perm != old.Access.Perm {
		if err := os.Chmod(file, perm|0o200); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.Chmod(file, perm)) }()
	}
	if bytes.Equal(old.Data, v.Data) {
		return nil // Its time stays, or an editor would ask to reload it.
	}
	// Truncating comes last, so that no reader and no crash finds the file empty.
	f, err := os.OpenFile(file, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = f.Write(v.Data); err == nil {
		err = f.Truncate(int64(len(v.Data)))
	}
	return errors.Join(err, f.Close())
}

func (d Folder) create(name string, v Version) error {
	if obstacle := d.Obstacle(name); obstacle != "" {
		return fault.Conflict.Errorf("%s is not a folder", Name(obstacle))
	}
	file := d.Path(name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	removeEmptyFolders(file)
	if v.Mode == Symlink {
		return os.Symlink(string(v.Data), file)
	}
	perm := v.Access.Perm
	if perm == 0 {
		perm = 0o666
	}
	perm = withMode(perm, v.Mode)
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if owner := v.Access.Owner; owner != nil {
		_ = f.Chown(owner.UID, owner.GID) // Only root can give a file away.
	}
	if v.Access.Perm != 0 {
		_ = f.Chmod(perm) // If the disk has no permissions, there are none to keep.
	}
	_, err = f.Write(v.Data)
	return errors.Join(err, f.Close())
}

// sync asks that a file outlast a loss of power.
func (d Folder) sync(name string) {
	if info, err := os.Lstat(d.Path(name)); err != nil || !info.Mode().IsRegular() {
		return
	}
	if f, err := os.Open(d.Path(name)); err == nil {
		_ = errors.Join(f.Sync(), f.Close()) // Not every disk can, and the content is stored anyway.
	}
}

// prune removes dir and its parents for as long as they are empty. One that is more
// private than a new one would be stays, for the files that may come back to it.
func (d Folder) prune(dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		info, err := os.Lstat(d.Path(dir))
		parent, parentErr := os.Lstat(d.Path(path.Dir(dir)))
		if err != nil || parentErr != nil || !info.IsDir() || Private(info.Mode()|^parent.Mode()) || os.Remove(d.Path(dir)) != nil {
			return
		}
	}
}

// Private reports whether perm keeps someone from reading whom the umask would let.
func Private(perm fs.FileMode) bool { return 0o044&^umask&^perm != 0 }

// removeEmptyFolders removes dir if it is a folder that holds only folders.
func removeEmptyFolders(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir) // What cannot be removed fails the write that follows.
	for _, entry := range entries {
		removeEmptyFolders(filepath.Join(dir, entry.Name()))
	}
	_ = os.Remove(dir)
}

// withMode changes perm as little as it takes to have the given mode.
func withMode(perm fs.FileMode, mode Mode) fs.FileMode {
	switch {
	case (mode == Executable) == (perm&0o100 != 0):
		return perm
	case mode == Executable:
		return perm | 0o100 | perm&0o044>>2
	default:
		return perm &^ 0o111
	}
}
