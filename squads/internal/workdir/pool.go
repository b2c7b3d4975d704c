// Package workdir gives each attempt a work folder: a private copy of the project, in which
// agents and the project's own commands run, and whose changes become the task's diff.
package workdir

import (
	"context"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"squadls/internal/process"
	"squadls/squads/internal/cleanup"
	"squadls/squads/internal/ipc"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools/confine"
)

// parallelCopies bounds the copying, which the disk limits.
const parallelCopies = 2

// A Pool hands out the work folders of one worker.
type Pool struct {
	source settings.Source
	copies *semaphore.Weighted
}

// NewPool returns a worker's pool.
func NewPool(source settings.Source) *Pool {
	return &Pool{source: source, copies: semaphore.NewWeighted(parallelCopies)}
}

// Path returns where a task's work folder is on the user's machine.
func Path(home, task string) string { return filepath.Join(taskstore.Folder(home, task), "checkout") }

// Acquire returns an attempt's folder, which must be released. The first call copies the project as
// the user sees it, and puts the work of earlier attempts on top. After a restart it finds that copy
// again or, on another machine, rebuilds it. env returns the attempt's environment, keys included.
func (p *Pool) Acquire(ctx context.Context, task *taskstore.Claim, slot *slots.Slot, env func() []string) (_ *Folder, err error) {
	record, err := task.Get()
	if err != nil {
		return nil, err
	}
	f := &Folder{Env: env, Slot: slot, task: task, source: p.source, kind: record.Kind, dir: Path(p.source.Home, record.ID)}
	defer func() {
		if err != nil {
			f.Release(true)
		}
	}()
	if record.Attempt.Copied {
		ctx = task.Life // There may be work to save, even if the task has been cancelled.
	}
	if task.Worker != "" {
		if err := f.unpack(ctx); err != nil {
			return nil, err
		}
	}
	if record.State != tasks.Queued {
		process.EndMarked(f.marker()) // What the last worker started may have outlived it.
		task.Announce(forgetQuestions)
	}
	switch {
	case record.Kind == tasks.Conversation:
		err = f.useProject(record)
	case record.Attempt.Copied:
		if err = f.reopen(ctx, record); err == nil { // The last worker may have died during a command.
			err = confine.Box{Top: f.Checkout.Top, Dir: f.Checkout.Dir}.RestoreDir()
		}
	default:
		if err = p.copies.Acquire(ctx, 1); err == nil {
			defer p.copies.Release(1)
			err = f.create(ctx)
		}
	}
	return f, err
}

// Fork returns a copy of the folder as it stands, for one agent run, which must be released.
// What changes there is no part of the task's diff.
func (f *Folder) Fork(run tasks.RunID) (*Folder, error) {
	fork := *f
	fork.dir, fork.forked = f.beside("fork-"+ipc.ShortName(string(run))), true
	var err error
	if fork.Checkout, err = f.Checkout.Fork(fork.dir); err != nil {
		cleanup.Remove(fork.dir)
		return nil, err
	}
	return &fork, nil
}

// Release ends what has been left running in the folder. On the user's machine a folder stays while it has
// work that awaits a decision, or if the attempt has failed.
func (f *Folder) Release(failed bool) {
	process.EndMarked(f.marker())
	switch {
	case f.forked:
		cleanup.Remove(f.dir)
	case f.task.Worker != "":
		f.source.Release(f.source.Workspace)
		cleanup.Remove(filepath.Dir(f.dir))
		cleanup.TrimCaches(f.source.Home)
	case f.isSpent(failed):
		cleanup.Remove(f.dir)
	}
}

func (f *Folder) isSpent(failed bool) bool {
	r, err := f.task.Get()
	empty := len(r.Result.Files) == 0 && !r.Result.Uncollected
	return err == nil && (r.Kind == tasks.OwnChanges || empty && (!failed || r.Attempt.Stopping))
}
