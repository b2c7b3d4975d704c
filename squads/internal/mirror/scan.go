package mirror

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"squadls/internal/paths"
)

// Clean removes all that is not as the record has it. The next [Mirror.Sync] makes up for the copies among that.
func (m *Mirror) Clean(ctx context.Context) error {
	if err := os.MkdirAll(m.root, 0o777); err != nil {
		return err
	}
	return m.scan(ctx, func(name string) error { return paths.RemoveAll(m.path(name)) })
}

// Differing returns the files and empty folders that are not as the record has them, sorted.
func (m *Mirror) Differing(ctx context.Context) (names []string, err error) {
	var mu sync.Mutex
	err = m.scan(ctx, func(name string) error {
		found := []string{name}
		if info, err := os.Lstat(m.path(name)); err == nil && info.IsDir() {
			found = Leaves(m.root, name, nil)
		}
		mu.Lock()
		defer mu.Unlock()
		names = append(names, found...)
		return nil
	})
	slices.Sort(names)
	return names, err
}

// Leaves returns the files and empty folders below a folder of root, less what skip reports.
// It follows no link but the folder's own.
func Leaves(root, folder string, skip func(name string) bool) (names []string) {
	var descend func(dir string)
	descend = func(dir string) {
		entries, err := os.ReadDir(path.Join(root, dir)) // What cannot be read cannot be copied.
		if err == nil && len(entries) == 0 {
			names = append(names, dir)
		}
		for _, entry := range entries {
			switch name := dir + "/" + entry.Name(); {
			case skip != nil && skip(name):
			case entry.IsDir():
				descend(name)
			default:
				names = append(names, name)
			}
		}
	}
	descend(folder)
	return names
}

// scan notes which copies are still there, and calls differs for the rest, but not for what lies below those.
func (m *Mirror) scan(ctx context.Context, differs func(name string) error) error {
	folders := map[string]bool{}
	for name, e := range m.entries {
		if e.Present = false; e.Copy.Mode.IsDir() {
			name += "/"
		}
		for dir := folderOf(name); dir != "" && !folders[dir]; dir = folderOf(strings.TrimSuffix(dir, "/")) {
			folders[dir] = true
		}
	}
	jobs, ctx := errgroup.WithContext(ctx)
	jobs.SetLimit(parallelism())
	var visit func(folder string) error
	visit = func(folder string) error {
		dir, err := openFolder(m.path(folder))
		if err != nil {
			return err
		}
		defer dir.Close()
		names, err := dir.Readdirnames(0)
		for _, base := range names {
			if err = errors.Join(err, ctx.Err()); err != nil {
				break
			}
			name, stamp := folder+base, statAt(dir, base)
			switch e := m.entries[name]; {
			case stamp.Mode.IsDir() && folders[name+"/"] && stamp.Mode&ownerRights == ownerRights:
				if e != nil {
					e.Present = true
				}
				if !jobs.TryGo(func() error { return visit(name + "/") }) {
					err = visit(name + "/")
				}
			case e != nil && e.Copy == stamp:
				e.Present = true
			default:
				err = differs(name)
			}
		}
		return err
	}
	jobs.Go(func() error { return visit("") })
	return jobs.Wait()
}

const ownerRights fs.FileMode = 0o700
