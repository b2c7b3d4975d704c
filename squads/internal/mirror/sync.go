package mirror

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/sourcegraph/conc/pool"

	"squadls/internal/paths"
)

// A File is one that a mirror is to have.
type File struct {
	Name  string
	Stamp Stamp // of the original
	// Unsaved, if not nil, stands for what the original holds.
	Unsaved []byte
}

// An Origin says where a layer's files come from.
type Origin struct {
	// Root is the folder that has the originals, under the same names.
	Root string
	// Link returns the target for the copy of a link. If it is nil, links are copied as they are.
	Link func(name, target string) string
	// Rewrite returns a function that changes a file's content, or nil to have it copied as it is. It may be nil itself.
	Rewrite func(name string, size int64) func([]byte) []byte
	// Copied, if not nil, is told of files as soon as they are there, from several goroutines.
	Copied func(names []string) error
}

// Sync makes a layer hold these files and no others, but for those that have gone or cannot be read. It
// returns the names that the layer has lost. It goes by the record, which [Mirror.Clean] brings up to date.
func (m *Mirror) Sync(ctx context.Context, layer Layer, from Origin, files []File) (lost []string, err error) {
	isFirst, now := true, time.Now()
	for _, e := range m.entries {
		e.isWanted, isFirst = e.Layer != layer, isFirst && e.Layer != layer
	}
	folders := map[string][]job{}
	for _, f := range files {
		e := m.entries[f.Name]
		if e != nil {
			e.isWanted = true
		}
		isSame := e != nil && e.Layer == layer && e.From == f.Stamp && f.Unsaved == nil
		if isSame && e.Present || e != nil && e.Layer < layer {
			continue
		}
		next := job{File: f, modified: time.Unix(0, f.Stamp.Modified), entry: &entry{Layer: layer}}
		switch {
		case isSame:
			next.modified = time.Unix(0, e.Copy.Modified)
		case f.Unsaved != nil || !isFirst && !next.modified.After(m.saved):
			next.modified = now // Or else a build would take its output from the last version for newer.
		}
		if f.Unsaved == nil {
			next.entry.From = f.Stamp
		}
		folders[path.Dir(f.Name)] = append(folders[path.Dir(f.Name)], next)
	}
	for name, e := range m.entries {
		if !e.isWanted {
			lost = append(lost, name)
		}
	}
	if err := m.Remove(lost); err != nil {
		return nil, err
	}
	failed, err := m.copyAll(ctx, from, folders)
	return append(lost, failed...), err
}

// Repair copies again those of some recorded files that are not intact.
func (m *Mirror) Repair(ctx context.Context, from Origin, names []string) error {
	folders := map[string][]job{}
	for _, name := range names {
		if e := m.entries[name]; !e.Present {
			folders[path.Dir(name)] = append(folders[path.Dir(name)], job{File{Name: name, Stamp: e.From}, time.Unix(0, e.Copy.Modified), e})
		}
	}
	_, err := m.copyAll(ctx, from, folders)
	return err
}

// A job is one file to copy.
type job struct {
	File
	modified time.Time
	entry    *entry
}

// copyAll records the copies, and returns the files that it had to leave out.
func (m *Mirror) copyAll(ctx context.Context, from Origin, folders map[string][]job) (failed []string, err error) {
	// A folder is one job: the kernel creates its entries one at a time anyway.
	workers := pool.New().WithContext(ctx).WithCancelOnError().WithFirstError().WithMaxGoroutines(parallelism())
	for _, dir := range slices.Sorted(maps.Keys(folders)) { // Git's index is quickest to fill in order.
		made, makeErr := m.makeFolder(dir, folders[dir][0].entry.Layer)
		if err = makeErr; err != nil {
			break
		}
		if made {
			workers.Go(func(ctx context.Context) error { return m.copyFolder(ctx, from, dir, folders[dir]) })
		}
	}
	err = errors.Join(err, workers.Wait())
	for _, jobs := range folders {
		for _, j := range jobs {
			if m.entries[j.Name] = j.entry; !j.entry.Present {
				delete(m.entries, j.Name)
				failed = append(failed, j.Name)
			}
		}
	}
	return failed, err
}

// makeFolder makes dir a real folder. It reports false if something is in the way that a layer may not replace.
func (m *Mirror) makeFolder(dir string, layer Layer) (bool, error) {
	if dir == "." {
		return true, nil
	}
	if made, err := m.makeFolder(path.Dir(dir), layer); !made || err != nil {
		return false, err
	}
	switch info, err := os.Lstat(m.path(dir)); {
	case err != nil:
	case info.IsDir():
		return true, nil
	case m.entries[dir] == nil || m.entries[dir].Layer <= layer:
		return false, nil
	default:
		if err := m.Remove([]string{dir}); err != nil {
			return false, err
		}
	}
	return true, os.MkdirAll(m.path(dir), 0o777)
}

func (m *Mirror) copyFolder(ctx context.Context, from Origin, folder string, jobs []job) error {
	dir, err := openFolder(m.path(folder))
	if err != nil {
		return err
	}
	defer dir.Close()
	var copied []string
	for _, j := range jobs {
		original, to := filepath.Join(from.Root, filepath.FromSlash(j.Name)), m.path(j.Name)
		err := j.write(from, original, to)
		if errors.Is(err, fs.ErrExist) {
			err = errors.Join(paths.RemoveAll(to), j.write(from, original, to))
		}
		switch err = errors.Join(err, ctx.Err()); {
		case err == nil:
			j.entry.Copy, j.entry.Present = statAt(dir, path.Base(j.Name)), true
			copied = append(copied, j.Name)
		case ctx.Err() != nil || j.Unsaved != nil || Readable(original):
			return err
		default:
			if err := paths.RemoveAll(to); err != nil {
				return err
			}
		}
	}
	if from.Copied == nil || len(copied) == 0 {
		return nil
	}
	return from.Copied(copied)
}

// write fails with [fs.ErrExist] if something is in the way.
func (j job) write(from Origin, original, to string) error {
	perm, data := j.Stamp.Mode.Perm()|0o600, j.Unsaved
	switch j.Stamp.Mode.Type() {
	case fs.ModeDir:
		return os.MkdirAll(to, 0o777)
	case fs.ModeSymlink:
		target, err := os.Readlink(original)
		if err != nil {
			return err
		}
		if from.Link != nil {
			target = from.Link(j.Name, target)
		}
		return os.Symlink(target, to)
	}
	if from.Rewrite != nil && data == nil {
		if rewrite := from.Rewrite(j.Name, j.Stamp.Size); rewrite != nil {
			text, err := os.ReadFile(original)
			if err != nil {
				return err
			}
			data = append([]byte{}, rewrite(text)...)
		}
	}
	if data != nil {
		return writeFile(to, data, perm, j.modified)
	}
	return CopyFile(original, to, perm, j.modified)
}
