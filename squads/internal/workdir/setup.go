package workdir

import (
	"context"
	"strings"

	"squadls/internal/process"
	"squadls/squads/internal/checkout"
	"squadls/squads/tasks"
	"squadls/tools/confine"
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
			return f.run(tasks.SetupEvent, script, "", func(box confine.Box) (process.Outcome, error) { return run(ctx, box, script) })
		})
	}
	return p, now.Tasks.PoolSize, err
}

// run logs the setup or the check, has start run it, and explains what it missed.
func (f *Folder) run(kind tasks.EventKind, script, note string, start func(confine.Box) (process.Outcome, error)) (process.Outcome, error) {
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
	result, err := start(box)
	if notes := explainMissing(&result, f.Checkout, now); len(notes) > 0 {
		box.User.Tell(script, notes)
	}
	return result, err
}
