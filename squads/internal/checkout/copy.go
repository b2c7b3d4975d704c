package checkout

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/sourcegraph/conc/pool"

	"squadls/internal/paths"
	"squadls/squads/internal/change"
)

// copyAll copies the surveyed files and returns the names of those in the base, sorted.
func (c Checkout) copyAll(ctx context.Context, s *survey) ([]string, error) {
	// A folder is one job: the kernel creates its entries one at a time anyway.
	folders := map[string]map[string]source{}
	for _, files := range []map[string]source{s.base, s.extra} {
		for name, src := range files {
			dir := path.Dir(name)
			if folders[dir] == nil {
				folders[dir] = map[string]source{}
				if err := makeParents(c.work(), name); err != nil {
					return nil, err
				}
			}
			folders[dir][name] = src
		}
	}
	jobs := pool.NewWithResults[[]string]().WithContext(ctx).WithCancelOnError().WithFirstError().
		WithMaxGoroutines(min(runtime.GOMAXPROCS(0), 8))
	for _, files := range folders {
		jobs.Go(func(ctx context.Context) (missed []string, err error) {
			for name, src := range files {
				switch err := errors.Join(ctx.Err(), c.copyOne(s.project, name, src)); {
				case err == nil:
				case ctx.Err() == nil && !readable(s.project.Path(name)) && src.unsaved == nil:
					missed = append(missed, name)
				default:
					return nil, err
				}
			}
			return missed, nil
		})
	}
	missed, err := jobs.Wait()
	for _, name := range slices.Concat(missed...) {
		delete(s.base, name)
	}
	return slices.Sorted(maps.Keys(s.base)), err
}

func (c Checkout) copyOne(project change.Folder, name string, src source) error {
	from, to := project.Path(name), c.work().Path(name)
	if src.mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		// A build must not reach the user's files through an absolute link.
		if inner, inside := paths.Within(string(project), paths.Real(target)); inside && filepath.IsAbs(target) {
			target, _ = paths.Within(filepath.Dir(to), c.work().Path(inner))
		}
		return replace(to, change.Version{Mode: change.Symlink, Data: []byte(target)})
	}
	if src.unsaved != nil {
		mode := change.Regular
		if src.mode&0o100 != 0 {
			mode = change.Executable
		}
		return replace(to, change.Version{Mode: mode, Data: src.unsaved})
	}
	return copyFile(from, to, src.mode.Perm()|0o600)
}

// makeParents makes the parents of name real folders, whatever they were.
func makeParents(folder change.Folder, name string) error {
	if obstacle := folder.Obstacle(name); obstacle != "" {
		if err := os.Remove(folder.Path(obstacle)); err != nil {
			return err
		}
	}
	return os.MkdirAll(folder.Path(path.Dir(name)), 0o777)
}

// replace puts v in the place of whatever is at file, never writing through a link.
func replace(file string, v change.Version) error {
	if err := Remove(file); err != nil {
		return err
	}
	switch v.Mode {
	case change.Symlink:
		return os.Symlink(string(v.Data), file)
	case change.Executable:
		return os.WriteFile(file, v.Data, 0o777)
	default:
		return os.WriteFile(file, v.Data, 0o666)
	}
}

func copyFile(from, to string, perm fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// readable reports whether file is a symlink or a regular file that opens.
func readable(file string) bool {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return err == nil && info.Mode()&fs.ModeSymlink != 0
	}
	f, err := os.Open(file)
	return err == nil && f.Close() == nil
}
