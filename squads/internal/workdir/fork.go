package workdir

import (
	"context"
	"errors"
	"slices"

	"squadls/internal/process"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proposal"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// An Origin is what a copy of the user's project is made from, where there is nobody to ask.
type Origin struct {
	Settings        settings.Snapshot
	Home, Workspace string
	Env             []string
	// Input has the unsaved files, and Waits what the user has allowed.
	Input proposal.Input
	Waits tasks.Waits
	// LowPriority lets all other work on the machine go first.
	LowPriority bool
}

// A fork is a folder of the pool whose content is thrown away. It must be released.
type fork struct {
	provision
	lease    *lease
	poolSize int
	// lacksDependencies is set if it has other manifests than the checkout that it stands for, and so perhaps other packages.
	lacksDependencies bool
}

// firstFork leaves the warmest folder free for the next task.
const firstFork = 1

// copy takes a folder, and makes a checkout there that has no dependencies yet.
func (o Origin) copy(ctx context.Context, firstFolder int) (*fork, error) {
	l, err := poolOf(o.Home, o.Workspace).takeFrom(firstFolder, "")
	if err != nil {
		return nil, err
	}
	k := &fork{lease: l, poolSize: o.Settings.Tasks.PoolSize}
	if k.checkout, err = checkout.Create(ctx, l.dir, sourceOf(o.Settings, o.Workspace, o.Home, o.Input, o.Env)); err != nil {
		k.release(ctx)
		return nil, err
	}
	k.tree, k.box = k.checkout.Base, newBox(o.Settings, k.checkout, l.dir, o.Env)
	k.box.User, k.box.LowPriority = absent(o.Waits), o.LowPriority
	return k, nil
}

// fork returns a folder that holds a tree of another checkout. It starts as the user's project, which the
// pool has built already, since a copy of the other's output would name the wrong paths, and could be forged.
func (o Origin) fork(ctx context.Context, of checkout.Checkout, tree checkout.Tree) (k *fork, err error) {
	if k, err = o.copy(ctx, firstFork); err != nil {
		return nil, err
	}
	inputs := slices.Concat(k.checkout.Plan.Inputs, of.Plan.Inputs)
	k.lacksDependencies = digestOf(change.Folder(k.checkout.Top), inputs) != digestOf(change.Folder(of.Top), inputs)
	k.provision, err = provide(ctx, o.Settings.Tasks, k.checkout, k.tree, k.box, func(script string) (process.Outcome, error) { return run(ctx, k.box, script) })
	if err == nil && k.staysWarm() {
		_, err = k.keepOutput(ctx, k.recipe.Build)
	}
	if err == nil {
		k.tree = tree
		err = errors.Join(k.checkout.Follow(ctx, of, tree), k.checkout.OutdateOutput(ctx, tree))
	}
	if err != nil {
		k.release(ctx)
		return nil, err
	}
	return k, nil
}

// staysWarm reports whether to keep what the user's code builds here.
func (k *fork) staysWarm() bool { return k.lease.number < k.poolSize && k.isWorthKeeping() }

func (k *fork) release(ctx context.Context) {
	process.EndMarked(markerOf(k.lease.dir))
	k.lease.giveBack(context.WithoutCancel(ctx), k.poolSize)
}

func (f *Folder) origin(ctx context.Context) (o Origin, err error) {
	o = Origin{Home: f.source.Home, Workspace: f.source.Workspace, Env: f.Env()}
	if o.Settings, err = f.Settings(); err != nil {
		return o, err
	}
	record, err := f.task.Get()
	if o.Waits = record.Waits; err == nil {
		o.Input, err = proposal.InputField.Get(ctx, f.task.Read(), record.ID)
	}
	return o, err
}

// Fork returns a folder for one agent run, in which nothing becomes part of the task's diff. Most runs only
// read, so it shares this one's files until [Folder.Separate] is called. It must be closed.
func (f *Folder) Fork() *Folder {
	forked := *f
	forked.lease, forked.build, forked.forked = nil, nil, true
	return &forked
}

// Separate gives a fork files of its own, which hold the diff that was captured last, or a branch's. For any other folder it does nothing.
func (f *Folder) Separate(ctx context.Context) error {
	if !f.forked || f.own != nil {
		return nil
	}
	o, err := f.origin(ctx)
	if err != nil {
		return err
	}
	if f.branch != nil {
		return f.separateBranch(ctx, o)
	}
	record, err := f.task.Get()
	if err != nil {
		return err
	}
	k, err := o.fork(ctx, f.Checkout, checkout.Tree(record.Result.Tree))
	if err == nil && k.lacksDependencies {
		if err = k.checkout.FollowInstalls(ctx, f.Checkout, toolchainFolder); err != nil {
			k.release(ctx)
		}
	}
	if err == nil {
		f.own, f.Checkout, f.dir = k, k.checkout, k.lease.dir
	}
	return err
}

// Close throws a fork's files away.
func (f *Folder) Close() {
	if f.own != nil {
		f.own.release(f.task.Life)
		f.own = nil
	}
}
