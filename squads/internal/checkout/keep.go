package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"squadls/internal/paths"
	"squadls/squads/internal/change"
	"squadls/squads/internal/mirror"
)

// maxCopiedBytes is the size past which a file is kept as a hard link. A smaller
// one is copied, since a later build may overwrite it in place.
const maxCopiedBytes = 1 << 20

// Keep puts copies of some files of the work tree in the folder aside, which outlasts the checkout.
func (c Checkout) Keep(aside string, names []string) error {
	to := change.Folder(aside)
	for _, name := range names {
		info, err := os.Lstat(c.work().Path(name))
		if err != nil || c.work().Obstacle(name) != "" || !mirror.Readable(c.work().Path(name)) {
			continue
		}
		if kept, err := os.Lstat(to.Path(name)); err == nil && kept.Size() == info.Size() && kept.ModTime().Equal(info.ModTime()) {
			continue
		}
		if info.Size() > maxCopiedBytes && errors.Join(makeParents(to, name), paths.RemoveAll(to.Path(name)), os.Link(c.work().Path(name), to.Path(name))) == nil {
			continue
		}
		if err := carry(c.work(), to, name); err != nil {
			return err
		}
	}
	return nil
}

// KeepExcess is [Checkout.Keep] for the files of an excess.
func (c Checkout) KeepExcess(aside string, x Excess) error {
	var names []string
	for _, e := range x.entries {
		names = append(names, e.name)
	}
	return c.Keep(aside, names)
}

// writtenAfter returns the files at or below top that were written after a time, other than dependencies and caches.
func (c Checkout) writtenAfter(top string, t time.Time) (names []string) {
	_ = filepath.WalkDir(c.work().Path(top), func(file string, entry fs.DirEntry, _ error) error {
		switch name, _ := paths.Within(c.Top, file); {
		case entry == nil: // What cannot be read cannot be kept.
		case entry.IsDir() && (isJunk(name) || c.isMarkedAsOutput(name)):
			return fs.SkipDir
		case !entry.IsDir() && !isJunk(name) && c.modified(name).After(t):
			names = append(names, name)
		}
		return nil
	})
	return names
}

// modified returns the time of a file of the work tree, which is zero if there is none.
func (c Checkout) modified(name string) (t time.Time) {
	if info, err := os.Lstat(c.work().Path(name)); err == nil {
		t = info.ModTime()
	}
	return t
}
