package workdir

import (
	"context"
	"errors"

	"squadls/internal/process"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proof"
	"squadls/squads/tasks"
	"squadls/tools/confine"
)

// Tester returns what runs a check on the diff that was captured last, and on other versions of the project.
func (f *Folder) Tester(command string) proof.Tester {
	return tester{Origin{Home: f.source.Home, Workspace: f.source.Workspace}.memory(f.root().Checkout.Base, command), f, command}
}

type tester struct {
	memory
	folder  *Folder
	command string
}

func (t tester) RunAside(ctx context.Context, v proof.Version) (proof.Run, error) {
	f, root := t.folder, t.folder.root()
	if err := root.build.wait(ctx); err != nil { // Agents wait for that, so it comes first.
		return proof.Run{}, err
	}
	o, err := f.origin(ctx)
	if err != nil {
		return proof.Run{}, err
	}
	f.task.Announce(func(r *tasks.Record) { r.Log(tasks.CheckEvent, "", t.command+string(v.Kind)) })
	return o.runAside(ctx, root.Checkout, t.command, v)
}

func (t tester) Run(ctx context.Context, v proof.Version) (r proof.Run, err error) {
	c := t.folder.Checkout
	captured, err := t.folder.captured()
	if err != nil {
		return r, err
	}
	if v.Kind == proof.Change {
		hasLeftovers := t.folder.hasLeftovers()
		r, err = t.runOnChange(ctx, v, captured)
		r.HasLeftovers = hasLeftovers
		return r, err
	}
	tree, err := t.folder.root().Checkout.BaseWith(ctx, v.Files)
	if err == nil {
		err = c.Visit(ctx, tree)
	}
	if err == nil {
		r, err = t.run(ctx, v)
	}
	return r, errors.Join(err, c.EndVisit(context.WithoutCancel(ctx), captured))
}

// runOnChange keeps what the check generates out of the change.
func (t tester) runOnChange(ctx context.Context, v proof.Version, tree checkout.Tree) (r proof.Run, err error) {
	f, c := t.folder, t.folder.Checkout
	// A worker that died during a check may have left anything there.
	if err := errors.Join(c.Restore(ctx, tree), c.OutdateOutput(ctx, tree)); err != nil {
		return r, err
	}
	if r.Outcome, err = f.install(ctx, tree); err != nil || !r.Outcome.OK() {
		return r, err
	}
	generated, listErr := c.Generated(ctx, tree, func() { r, err = t.run(ctx, v) })
	err = errors.Join(err, listErr, c.Restore(context.WithoutCancel(ctx), tree))
	if err != nil || len(generated) == 0 {
		return r, err
	}
	// An agent ran the check before, so its output had become part of the change.
	if err := c.Keep(f.leftOut(), generated); err != nil {
		return r, err
	}
	if _, err := f.Capture(""); err != nil {
		return r, err
	}
	for i := range generated {
		generated[i] += " (the check writes it)"
	}
	return r, f.leaveOut(generated)
}

func (t tester) run(ctx context.Context, v proof.Version) (r proof.Run, err error) {
	r.Outcome, err = t.folder.run(tasks.CheckEvent, t.command, string(v.Kind), func(box confine.Box) (process.Outcome, error) {
		r, err = runTests(ctx, box, t.command, v)
		return r.Outcome, err
	})
	return r, err
}
