package workdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"squadls/internal/digest"
	"squadls/internal/paths"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// A fleet's worker shares no disk with the user. A bundle brings it their
// project, and checkpoints bring it what other workers have done since.

// A Bundle is what an attempt needs to run on another machine.
type Bundle struct {
	Project  checkout.Bundle `json:"project"`
	Settings settings.Tasks  `json:"settings"`
	// Origin stands for the user's folder. Tasks from one origin share a worker's pool.
	Origin string `json:"origin,omitzero"`
}

const (
	// RemoteFields starts the names of those that only an active task in a fleet needs.
	RemoteFields store.Field[struct{}] = "remote/"
	bundleField  store.Field[Bundle]   = "remote/bundle"
)

func checkpointField(n int) store.Field[checkout.Checkpoint] {
	return store.Field[checkout.Checkpoint](fmt.Sprint("remote/checkpoint/", n))
}

// Pack bundles a workspace, with the unsaved files of in, which then no longer has them.
func Pack(ctx context.Context, now settings.Snapshot, s taskstore.Store, workspace string, in *proposal.Input) (*Bundle, error) {
	l, err := poolOf(s.Home, workspace).take("")
	if err != nil {
		return nil, err
	}
	defer l.giveBack(ctx, now.Tasks.PoolSize)
	project, err := checkout.Pack(ctx, l.dir, sourceOf(now, workspace, s.Home, *in, settings.Env(ctx)))
	in.Buffers = nil
	return &Bundle{project, now.Tasks, digest.Of(s.DB.Scope(workspace))}, err
}

// Enqueue is the edit that puts a task's new attempt in the queue that its settings name.
func (b *Bundle) Enqueue(ctx context.Context, q store.Queries, r *tasks.Record) error {
	queue := b.Settings.Queue
	r.Attempt.Queue, r.Attempt.Checkpoints.Commit, r.Activity = queue, b.Project.Commit, "waiting for a worker of the queue "+queue
	r.Result.Basis = tasks.Basis{Saved: b.Project.Saved}
	workers, err := q.Workers(ctx, queue, taskstore.Lease)
	r.WarnIf(len(workers) == 0, tasks.QueueWarning, `no worker is serving the queue %s; start one with "squadls worker --queue %[1]s"`, queue)
	return errors.Join(err, bundleField.Put(ctx, q, r.ID, *b))
}

// FleetFolder holds what a fleet's worker has of its tasks outside the pool.
func FleetFolder(home, worker string) string { return filepath.Join(home, "fleet", "workers", worker) }

// unpack takes a folder of the pool, and makes the user's project beside it. It has no owner, since its work is in the database.
func (f *Folder) unpack(ctx context.Context) error {
	bundle, err := bundleField.Get(ctx, f.task.Read(), f.task.Task())
	if err != nil {
		return err
	}
	if f.lease, err = poolOf(f.source.Home, cmp.Or(bundle.Origin, f.task.Task())).take(""); err != nil {
		return err
	}
	f.dir = f.lease.dir
	workspace, err := bundle.Project.Unpack(ctx, f.lease.project(), filepath.Join(f.source.Home, "fleet", "mirrors"))
	if err != nil {
		return errors.Join(err, paths.RemoveAll(f.lease.project()))
	}
	f.source.Workspace, f.sent = workspace, &bundle.Settings
	return nil
}

// rebuild brings a new copy to where another worker had got to.
func (f *Folder) rebuild(ctx context.Context, attempt tasks.Attempt) error {
	now, err := f.Settings()
	if err != nil {
		return err
	}
	f.Checkout, err = checkout.Create(ctx, f.dir, sourceOf(now, f.source.Workspace, f.source.Home, proposal.Input{}, f.Env()))
	c := f.Checkout
	for n := 0; n < attempt.Checkpoints.Count && err == nil; n++ {
		var point checkout.Checkpoint
		if point, err = checkpointField(n).Get(ctx, f.task.Read(), f.task.Task()); err == nil {
			err = c.Advance(ctx, point)
		}
	}
	tree := cmp.Or(checkout.Tree(attempt.Checkpoints.Tree), f.Opening.Start)
	if err == nil {
		err = c.Restore(ctx, tree)
	}
	if err == nil && attempt.Checkpoints.SetUp && !attempt.Stopping {
		_, _, err = f.provide(ctx, tree)
	}
	return err
}

// Checkpoint returns the edit that lets another worker go on from the folder as it is. Outside a fleet, only a branch needs that.
func (f *Folder) Checkpoint() (taskstore.Edit, error) {
	if f.branch != nil {
		return f.checkpointBranch(f.task.Life)
	}
	return f.checkpoint(f.task.Life, "")
}

// checkpoint is for a tree, if one is given.
func (f *Folder) checkpoint(ctx context.Context, tree checkout.Tree) (taskstore.Edit, error) {
	if f.task.Worker == "" || f.forked || f.build.isRunning() {
		return taskstore.NoEdit, nil
	}
	record, err := f.task.Get()
	if err == nil && tree == "" {
		tree, err = f.Checkout.Snapshot(ctx)
	}
	if err != nil || string(tree) == record.Attempt.Checkpoints.Tree {
		return taskstore.NoEdit, err
	}
	point, err := f.Checkout.Checkpoint(ctx, tree, record.Attempt.Checkpoints.Commit)
	if errors.Is(err, checkout.ErrBundleTooLarge) {
		return taskstore.Set(func(r *tasks.Record) {
			r.Warn(tasks.CheckpointWarning, "a step wrote over %d MiB, which would have been lost had the worker died", checkout.MaxBundleBytes>>20)
		}), nil
	}
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		last := r.Attempt.Checkpoints
		r.Attempt.Checkpoints = tasks.Checkpoints{Count: last.Count + 1, Commit: point.Commit, Tree: string(tree), SetUp: last.SetUp}
		return checkpointField(last.Count).Put(ctx, q, r.ID, point)
	}, err
}
