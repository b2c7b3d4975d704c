package checkout

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/pool"

	"squadls/internal/git"
	"squadls/squads/internal/mirror"
)

// copyBase brings the user's files and their index up to date, and returns their tree.
func (c Checkout) copyBase(ctx context.Context, m *mirror.Mirror, p project, last lastUse, files *survey) (Tree, error) {
	// With a new HEAD to borrow from, indexing stores no objects. What HEAD lacks is stored afterwards.
	borrows := p.head != last.Head
	var changed, shrank bool
	all := pool.New().WithErrors().WithFirstError()
	all.Go(func() (err error) {
		changed, shrank, err = c.copyAndIndex(ctx, m, files.base, borrows)
		return err
	})
	if borrows {
		all.Go(func() error { return c.resetObjects(ctx, p.head, files) })
	}
	err := all.Wait()
	if err == nil && shrank && !borrows { // The user may have taken that file away from agents.
		err = c.resetObjects(ctx, p.head, files)
	}
	switch {
	case err == nil && (borrows || shrank):
		err = c.storeUnborrowed(ctx, p.head)
	case err == nil && !changed && last.Base != "":
		return last.Base, nil
	}
	if err != nil {
		return "", err
	}
	return writeTree(ctx, c.baseWriter(c.baseIndex()))
}

// resetObjects drops the objects of earlier bases.
func (c Checkout) resetObjects(ctx context.Context, head string, files *survey) error {
	err := errors.Join(removeAllBut(c.baseObjects(), nil), os.Mkdir(filepath.Join(c.baseObjects(), "pack"), 0o777))
	if err == nil && head != "" && len(files.base) <= maxOwnedFiles && files.bytes <= maxOwnedBytes {
		c.ownObjects(ctx, head)
	}
	return err
}

// copyAndIndex has git index the files that have arrived while the others are copied.
func (c Checkout) copyAndIndex(ctx context.Context, m *mirror.Mirror, base []mirror.File, borrows bool) (changed, shrank bool, err error) {
	args := []string{"update-index", "--add", "--replace"}
	if borrows {
		args = append(args, "--info-only")
	}
	names, copied := io.Pipe()
	indexer := pool.New().WithErrors()
	startIndexer := sync.OnceFunc(func() {
		changed = true
		indexer.Go(func() error {
			_, err := c.baseWriter(c.baseIndex()).Feed(ctx, names, append(args, "-z", "--stdin")...)
			names.CloseWithError(err)
			return err
		})
	})
	files := make([]mirror.File, len(base))
	for i, f := range base {
		files[i], files[i].Name = f, c.inRegion(f.Name)
	}
	lost, err := m.Sync(ctx, baseLayer, mirror.Origin{Root: c.region(), Link: c.relink, Copied: func(names []string) error {
		startIndexer()
		_, err := io.WriteString(copied, git.JoinRecords(c.inWorkTree(names)))
		return err
	}}, files)
	if err = errors.Join(copied.Close(), indexer.Wait(), err, os.MkdirAll(c.Top, 0o777)); err != nil {
		return false, false, err
	}
	return changed, len(lost) > 0, updateIndex(ctx, c.baseWriter(c.baseIndex()), c.inWorkTree(lost), "--force-remove")
}

// inWorkTree turns paths in the region into paths in the work tree, and drops those that are outside it.
func (c Checkout) inWorkTree(names []string) (inner []string) {
	for _, name := range names {
		if name, inside := strings.CutPrefix(name, c.nestPrefix()); inside {
			inner = append(inner, name)
		}
	}
	return inner
}

// Up to this size, it costs little not to depend on the user's objects.
const (
	maxOwnedFiles = 1000
	maxOwnedBytes = 16 << 20
)

// ownObjects copies the files of a commit, which the user may rewrite and prune, or move
// away with their project. If that fails, as in a partial clone, they are only borrowed.
func (c Checkout) ownObjects(ctx context.Context, commit string) {
	g := git.In(c.root()).Env("GIT_DIR=" + c.GitDir()) // The work tree may not be there yet.
	_, _ = g.Run(ctx, commit+"^{tree}\n", "pack-objects", "--quiet", "--revs", "--window=0", "--compression=1", filepath.Join(c.baseObjects(), "pack", "pack"))
}

// storeUnborrowed stores the indexed files that differ from head. What head
// reaches is safe from the user's garbage collection, unless they rewrite it.
func (c Checkout) storeUnborrowed(ctx context.Context, head string) error {
	args := []string{"diff-index", "--cached", "--name-only", "--diff-filter=d", "-z", head, "--"}
	if head == "" {
		args = []string{"ls-files", "-z"}
	}
	differing, err := c.reader(c.baseIndex()).Records(ctx, args...)
	if err != nil {
		return err
	}
	// Only an index that lacks the files makes git read them again.
	return updateIndex(ctx, c.baseWriter(filepath.Join(c.GitDir(), "unborrowed")), differing, "--add")
}

// copyIndex keeps the index's time, by which git knows to distrust the entries
// of files written in the same second. An index that is missing stays so.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return mirror.CopyFile(from, to, 0o666, info.ModTime())
}
