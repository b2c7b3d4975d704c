package workdir

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"squadls/internal/digest"
	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/cleanup"
)

// A projectPool is the directory of one project's work folders. They are numbered from 0, and keep their
// paths, since builds go by those. Beside folder N:
//
//	N.lock     is held by the process that uses it; its time is that of the last use
//	N.owner    names the attempt whose work it holds, which outlasts a worker
//	N.project  stands for the user's folder, in a fleet
type projectPool struct{ home, dir string }

func poolsFolder(home string) string { return filepath.Join(home, "pool") }

func poolOf(home, project string) projectPool {
	return projectPool{home, filepath.Join(poolsFolder(home), digest.Of(project)[:12])}
}

// A lease is the right to use a work folder.
type lease struct {
	home, dir string
	number    int
	lock      *flock.Flock
}

func (p projectPool) folder(number int) *lease {
	dir := filepath.Join(p.dir, strconv.Itoa(number))
	return &lease{home: p.home, dir: dir, number: number, lock: flock.New(dir + ".lock")}
}

// folders returns all that have ever been used, unlocked.
func (p projectPool) folders() (all []*lease) {
	entries, _ := os.ReadDir(p.dir) // There may have been none.
	for _, entry := range entries {
		if name, isLock := strings.CutSuffix(entry.Name(), ".lock"); isLock {
			if number, err := strconv.Atoi(name); err == nil {
				all = append(all, p.folder(number))
			}
		}
	}
	return all
}

// take leases the first free folder, which is the most used and so the warmest. With no owner, it is free again once this process ends.
func (p projectPool) take(owner string) (*lease, error) { return p.takeFrom(0, owner) }

func (p projectPool) takeFrom(first int, owner string) (*lease, error) {
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return nil, err
	}
	for number := first; ; number++ {
		l := p.folder(number)
		switch locked, err := l.lock.TryLock(); {
		case err != nil:
			return nil, err
		case !locked:
		case l.owner() != "":
			l.unlock()
		default:
			if paths.Exists(scratchIn(l.dir)) { // Its last user died.
				process.EndMarked(markerOf(l.dir))
			}
			if owner != "" {
				err = os.WriteFile(l.ownerFile(), []byte(owner), 0o600)
			}
			if err != nil {
				l.unlock()
				return nil, err
			}
			return l, nil
		}
	}
}

// find leases the folder that has an owner, if any does.
func (p projectPool) find(ctx context.Context, owner string) (*lease, error) {
	for _, l := range p.folders() {
		if l.owner() == owner {
			if _, err := l.lock.TryLockContext(ctx, time.Millisecond); err != nil {
				return nil, err
			}
			return l, nil
		}
	}
	return nil, nil
}

func (l *lease) ownerFile() string { return l.dir + ".owner" }
func (l *lease) project() string   { return l.dir + ".project" }

func (l *lease) owner() string {
	name, _ := os.ReadFile(l.ownerFile()) // Most have none.
	return string(name)
}

func (l *lease) unlock() { _ = l.lock.Close() }

// giveBack ends the lease. The first folders, up to the pool's size, stay for later tasks.
func (l *lease) giveBack(ctx context.Context, size int) {
	defer l.unlock()
	if l.number >= size {
		l.remove()
	} else if err := checkout.Clear(ctx, l.dir); err != nil && ctx.Err() == nil {
		l.remove()
	}
	now := time.Now()
	if err := errors.Join(os.RemoveAll(l.ownerFile()), os.Chtimes(l.lock.Path(), now, now)); err != nil {
		slog.Warn("cannot give back a work folder", "error", err)
	}
}

func (l *lease) remove() { cleanup.RemoveLater(l.home, l.dir, l.project()) }

// moveTo takes the folder's checkout out of the pool, if it is still there.
func (l *lease) moveTo(dir string) error {
	if !paths.Exists(l.dir) {
		return nil
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o700), paths.RemoveAll(dir)); err != nil {
		return err
	}
	return os.Rename(l.dir, dir)
}
