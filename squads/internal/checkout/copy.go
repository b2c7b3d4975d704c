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
	"time"

	"github.com/sourcegraph/conc/pool"

	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
)

// copyAll copies the surveyed files. As it goes, it writes the names of those that
// are in the base to copied, as records.
func (c Checkout) copyAll(ctx context.Context, s *survey, copied io.Writer) error {
	// A folder is one job: the kernel creates its entries one at a time anyway.
	folders := map[string][]string{}
	for _, files := range []map[string]source{s.base, s.extra} {
		for name := range files {
			folders[path.Dir(name)] = append(folders[path.Dir(name)], name)
		}
	}
	jobs := pool.New().WithContext(ctx).WithCancelOnError().WithFirstError().WithMaxGoroutines(min(runtime.GOMAXPROCS(0), 8))
	var err error
	for _, dir := range slices.Sorted(maps.Keys(folders)) { // Git's index is quickest to fill in order.
		if err = makeParents(c.work(), folders[dir][0]); err != nil {
			break
		}
		jobs.Go(func(ctx context.Context) error {
			names, err := c.copyFolder(ctx, s, folders[dir])
			if err == nil && len(names) > 0 {
				_, err = io.WriteString(copied, git.JoinRecords(names))
			}
			return err
		})
	}
	return errors.Join(err, jobs.Wait())
}

// copyFolder returns the base's files among names, less those that have gone or cannot be read.
func (c Checkout) copyFolder(ctx context.Context, s *survey, names []string) (copied []string, err error) {
	slices.Sort(names)
	for _, name := range names {
		src, inBase := s.base[name]
		if !inBase {
			src = s.extra[name]
		}
		switch err := errors.Join(ctx.Err(), c.copyOne(s.project, name, src)); {
		case err == nil && inBase:
			copied = append(copied, name)
		case err != nil && (ctx.Err() != nil || src.unsaved != nil || readable(s.project.Path(name))):
			return nil, err
		}
	}
	return copied, nil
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
		return os.WriteFile(to, src.unsaved, src.mode.Perm()|0o600)
	}
	// Git hashes a file again and again if its time is as late as the index's.
	return copyFile(from, to, src.mode.Perm()|0o600, src.modified)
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
	if v.Mode == change.Symlink {
		return os.Symlink(string(v.Data), file)
	}
	return os.WriteFile(file, v.Data, 0o666)
}

func copyFile(from, to string, perm fs.FileMode, modified time.Time) error {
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
	return errors.Join(err, out.Close(), os.Chtimes(to, time.Time{}, modified))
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
