package workdir

import (
	"context"
	"errors"
	"strings"

	"squadls/internal/process"
	"squadls/squads/internal/checkout"
	"squadls/squads/tasks"
)

// SetUp provides the project's dependencies.
func (f *Folder) SetUp(ctx context.Context) (Tooling, error) {
	p, poolSize, err := f.provide(ctx, f.Opening.Tree)
	if err != nil {
		return p.tooling, err
	}
	record, err := f.task.Update(func(r *tasks.Record) {
		if r.Attempt.Checkpoints.SetUp = f.task.Worker != ""; len(p.tooling.Reasons) > 0 {
			r.Log(tasks.SetupEvent, "", "detected "+strings.Join(p.tooling.Reasons, "; "))
		}
	})
	if isUsersCode := f.Unchanged(f.Opening.Tree); err == nil && isUsersCode && p.isWorthKeeping() && f.lease != nil && f.lease.number < poolSize {
		f.startBuild(p, record.Waits)
	}
	return p.tooling, err
}

// provide installs the dependencies of a folder that holds tree.
func (f *Folder) provide(ctx context.Context, tree checkout.Tree) (p provision, poolSize int, err error) {
	now, err := f.Settings()
	if err == nil {
		p, err = provide(ctx, now.Tasks, f.Checkout, tree, f.Box(now, ""), func(script string) (process.Outcome, error) {
			return f.run(ctx, tasks.SetupEvent, script, "")
		})
	}
	return p, now.Tasks.PoolSize, err
}

// Check runs a command on a tree, and keeps what it generates out of the change.
func (f *Folder) Check(ctx context.Context, command string, tree checkout.Tree) (result process.Outcome, err error) {
	// A worker that died during a check may have left anything there.
	if err := errors.Join(f.Checkout.Restore(ctx, tree), f.Checkout.OutdateOutput(ctx, tree)); err != nil {
		return result, err
	}
	generated, listErr := f.Checkout.Generated(ctx, tree, func() { result, err = f.run(ctx, tasks.CheckEvent, command, "") })
	err = errors.Join(err, listErr, f.Checkout.Restore(context.WithoutCancel(ctx), tree))
	if err != nil || len(generated) == 0 {
		return result, err
	}
	// An agent ran the check before, so its output had become part of the change.
	if err := f.Checkout.Keep(f.leftOut(), generated); err != nil {
		return result, err
	}
	if _, err := f.Capture(""); err != nil {
		return result, err
	}
	for i := range generated {
		generated[i] += " (the check writes it)"
	}
	_, err = f.task.Update(func(r *tasks.Record) { r.LeaveOut(generated) })
	return result, err
}

// CheckBase runs a command without the change, and then puts tree back.
func (f *Folder) CheckBase(ctx context.Context, command string, tree checkout.Tree) (result process.Outcome, err error) {
	if err = f.Checkout.Rewind(ctx); err == nil {
		result, err = f.run(ctx, tasks.CheckEvent, command, " (without the change)")
	}
	return result, errors.Join(err, f.Checkout.Restore(context.WithoutCancel(ctx), tree))
}

// run logs and runs the setup or the check.
func (f *Folder) run(ctx context.Context, kind tasks.EventKind, script, note string) (process.Outcome, error) {
	now, err := f.Settings()
	if err != nil {
		return process.Outcome{}, err
	}
	_, err = f.task.Update(func(r *tasks.Record) {
		r.Show(string(kind) + ": " + script + note)
		r.Log(kind, "", script+note)
	})
	if err != nil {
		return process.Outcome{}, err
	}
	box := f.Box(now, "")
	result, err := run(ctx, box, script)
	if notes := explainMissing(&result, f.Checkout, now); len(notes) > 0 {
		box.User.Tell(script, notes)
	}
	return result, err
}
