package workdir

import (
	"context"
	"errors"
	"time"

	"squadls/internal/process"
	"squadls/squads/tasks"
)

// Output of a task's own could hold its edits, or worse, so none is kept. Instead the user's
// code is built before any of the task's runs, while the agents think and read.

// How long output is used before it is brought up to date. A failed build may have been short of a host or a file.
const (
	outputLife       = 24 * time.Hour
	failedOutputLife = time.Hour
)

// isWorthKeeping reports whether following the recipe would speed up later tasks.
func (p provision) isWorthKeeping() bool {
	hasOutput := p.recipe.Build != "" || p.recipe.Setup != "" && !p.recipe.CachesOnly
	return hasOutput && !p.isWarm && p.tooling.SetupFailure == "" && p.checkout.Nest != ""
}

// keepOutput runs a script on the user's code, if there is one, and keeps what that and the setup have written.
func (p provision) keepOutput(ctx context.Context, script string) (result process.Outcome, err error) {
	if err := p.checkout.BeginBuild(ctx, p.recipe, p.tree); err != nil {
		return result, err
	}
	life := outputLife
	if box := p.box; script != "" {
		box.UsersCode = true
		if result, err = run(ctx, box, script); !result.OK() {
			life = failedOutputLife
		}
	}
	if err = errors.Join(err, ctx.Err()); err == nil {
		err = p.checkout.EndBuild(ctx, p.recipe, p.tree, life)
	}
	return result, err
}

// A build keeps a provision's output in the background. Its methods can be called on nil.
type build struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error // of cleaning up after it
}

func (f *Folder) startBuild(p provision, waits tasks.Waits) {
	ctx, cancel := context.WithCancel(f.task.Life)
	b := &build{cancel: cancel, done: make(chan struct{})}
	f.build, p.box.User = b, absent(waits)
	go func() {
		defer close(b.done)
		if _, err := p.keepOutput(ctx, p.recipe.Build); err != nil { // The task does as well without, only slower.
			b.err = p.checkout.AbandonBuild(f.task.Life, p.tree)
		}
	}()
}

func (b *build) isRunning() bool {
	if b == nil {
		return false
	}
	select {
	case <-b.done:
		return false
	default:
		return true
	}
}

func (b *build) stop() {
	if b != nil {
		b.cancel()
		<-b.done
	}
}

func (b *build) wait(ctx context.Context) error {
	if b == nil {
		return nil
	}
	select {
	case <-b.done:
		return b.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// AwaitBuild must be called before an agent writes in the folder, or runs a command there.
func (f *Folder) AwaitBuild(ctx context.Context) error {
	if f.build.isRunning() {
		f.task.Announce(func(r *tasks.Record) { r.Show("building your code, so that later tasks start warm") })
	}
	return f.build.wait(ctx)
}
