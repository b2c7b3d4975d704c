// Package workdir gives each attempt a work folder: a private copy of the project, in which
// agents and the project's own commands run, and whose changes become the task's diff.
package workdir

import (
	"context"
	"path/filepath"
	"sync"

	"golang.org/x/sync/semaphore"

	"squadls/internal/process"
	"squadls/squads/internal/cleanup"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// parallelCopies bounds the copying, which the disk limits.
const parallelCopies = 2

// A Pool hands out the work folders of one worker.
type Pool struct {
	source settings.Source
	copies *semaphore.Weighted
	// returning is read-locked while a folder is on its way back, so that a task which follows at once gets that one.
	returning sync.RWMutex
	reclaim   sync.Once
}

// NewPool returns a worker's pool.
func NewPool(source settings.Source) *Pool {
	return &Pool{source: source, copies: semaphore.NewWeighted(parallelCopies)}
}

// Path returns where a task's folder is kept if it has work that is in no diff.
func Path(home, task string) string { return filepath.Join(taskstore.Folder(home, task), "checkout") }

// Acquire returns an attempt's folder, which must be released even if that fails. The first call copies the project as
// the user sees it, and puts the work of earlier attempts on top. After a restart it finds that copy
// again or, on another machine, rebuilds it. env returns the attempt's environment, keys included.
func (p *Pool) Acquire(ctx context.Context, task *taskstore.Claim, slot *slots.Slot, env func() []string) (*Folder, error) {
	f := &Folder{merging: new(sync.Mutex), Env: env, Slot: slot, pool: p, task: task, source: p.source, dir: Path(p.source.Home, task.Task())}
	record, err := task.Get()
	if err != nil {
		return f, err
	}
	if f.kind = record.Kind; record.Attempt.Copied {
		ctx = task.Life // There may be work to save, even if the task has been cancelled.
	}
	if err := p.place(ctx, f, record); err != nil {
		return f, err
	}
	if record.State != tasks.Queued {
		process.EndMarked(markerOf(f.dir)) // What the last worker started may have outlived it.
		task.Announce(forgetQuestions)
	}
	switch {
	case record.Kind == tasks.Conversation:
		return f, f.useProject(ctx, record)
	case record.Attempt.Copied:
		return f, f.reopen(ctx, record)
	}
	if err := p.copies.Acquire(ctx, 1); err != nil {
		return f, err
	}
	defer p.copies.Release(1)
	return f, f.create(ctx)
}

// place gives a folder its directory.
func (p *Pool) place(ctx context.Context, f *Folder, record tasks.Record) (err error) {
	if record.Kind == tasks.Conversation {
		return nil
	}
	p.returning.Lock()
	p.returning.Unlock() //nolint:staticcheck // It only waits.
	if f.task.Worker != "" {
		return f.unpack(ctx)
	}
	folders, owner := poolOf(p.source.Home, p.source.Workspace), f.task.Attempt.String()
	p.reclaim.Do(func() {
		now, _ := f.Settings() // A broken config comes with the defaults.
		folders.reclaim(f.task.Life, f.task.Store, now.Tasks.PoolSize)
	})
	if f.lease, err = folders.find(ctx, owner); f.lease == nil && err == nil && !record.Attempt.Copied {
		f.lease, err = folders.take(owner)
	}
	if f.lease != nil {
		f.dir = f.lease.dir
	}
	return err
}

// Release ends what has been left running in the folder, calls settle to store how the attempt has ended, and gives
// the folder back. If the worker is stopping instead, the folder stays the attempt's.
func (f *Folder) Release(failed bool, settle func()) {
	f.build.stop()
	process.EndMarked(markerOf(f.dir))
	f.giveBack(failed, settle)
	if f.task.Worker != "" { // The user's own worker does this when it is idle.
		cleanup.TrimCaches(f.source.Home)
		Reclaim(f.task.Life, f.task.Store)
		Trim(f.task.Life, f.source.Home)
	}
}

func (f *Folder) giveBack(failed bool, settle func()) {
	f.pool.returning.RLock()
	defer f.pool.returning.RUnlock()
	isKept := f.task.Worker == "" && f.hasUncollected(failed)
	isHeld := f.task.Life.Err() != nil
	if isKept && !isHeld && f.lease != nil {
		isHeld = f.lease.moveTo(Path(f.source.Home, f.task.Task())) != nil
	}
	now, _ := f.Settings() // A broken config comes with the defaults.
	settle()
	switch isHeld = isHeld || f.task.Life.Err() != nil; {
	case f.lease != nil && isHeld:
		f.lease.unlock()
	case f.lease != nil:
		f.lease.giveBack(f.task.Life, now.Tasks.PoolSize)
	case !isKept && !isHeld && f.Checkout.Base != "":
		cleanup.Remove(f.dir)
	}
	if f.task.Worker != "" {
		f.source.Release(f.source.Workspace)
		cleanup.Remove(f.beside(""))
	}
}

// hasUncollected reports whether the folder may have work that is in no diff.
func (f *Folder) hasUncollected(failed bool) bool {
	r, err := f.task.Get()
	switch {
	case err != nil:
		return true
	case r.Kind != tasks.Change || !r.Attempt.Copied:
		return false
	case r.Result.Uncollected || f.Checkout.Top == "":
		return true
	case !failed || r.Attempt.Stopping && len(r.Result.Files) == 0:
		return false
	}
	changed, err := f.changedSinceCapture()
	return err != nil || changed != ""
}
