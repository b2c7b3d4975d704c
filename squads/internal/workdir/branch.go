package workdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// A branch is what makes a fork one whose work is kept. That is stored after each step, so its
// files belong to nobody once the worker dies, and any other can make them again.
type branch struct {
	id     tasks.RunID
	parent *Folder
	stored Work
	// These are set once it has files: their trees with From, and at the last capture.
	start, captured checkout.Tree
}

// Work is what has been done in a branch.
type Work struct {
	// From is the change that it began with, and Own what it has done on top.
	From    change.Inline `json:"from"`
	Own     change.Inline `json:"own"`
	Authors []string      `json:"authors,omitzero"`
	LeftOut []string      `json:"leftOut,omitzero"`
	// Aside is what would be left out if the run went no further than its last step.
	Aside []string `json:"aside,omitzero"`
	// Lost holds what has conflicted with another branch.
	Lost []lostPart `json:"lost,omitzero"`
}

// Files returns the whole change to the base.
func (w Work) Files() []change.File { return change.Compose(w.From, w.Own) }

// Diff is Files, or nothing if it has done nothing of its own.
func (w Work) Diff() []change.File {
	if len(w.Own) == 0 {
		return nil
	}
	return w.Files()
}

// WorkField holds the work of a branch.
func WorkField(id tasks.RunID) store.Field[*Work] {
	return store.Field[*Work](fmt.Sprint("branch/", id, "."))
}

// Branch returns a fork whose work can be merged into f, with what has been stored of that under the id.
// Agents can work in it after [Folder.Separate]. It must be closed.
func (f *Folder) Branch(task *taskstore.Claim, id tasks.RunID) (*Folder, error) {
	f.merging.Lock()
	defer f.merging.Unlock()
	stored, err := WorkField(id).Get(task.Life, task.Read(), task.Task())
	if err == nil && stored == nil {
		stored = &Work{}
		stored.From, err = f.files(task.Life)
	}
	if err != nil {
		return nil, err
	}
	stored.LeftOut, stored.Aside = union(stored.LeftOut, stored.Aside), nil // That went with the last worker's folder.
	b := f.root().Fork()
	b.installed, b.task, b.merging, b.branch = "", task, new(sync.Mutex), &branch{id: id, parent: f, stored: *stored}
	return b, nil
}

// HasStoredWork reports whether a branch has changed anything.
func (f *Folder) HasStoredWork() bool { return len(f.branch.stored.Own) > 0 }

// root returns the attempt's own folder, whose base all changes are to.
func (f *Folder) root() *Folder {
	for f.branch != nil {
		f = f.branch.parent
	}
	return f
}

// files returns the change that was captured last.
func (f *Folder) files(ctx context.Context) ([]change.File, error) {
	if f.branch != nil {
		return f.branch.stored.Files(), nil
	}
	tree, err := f.captured()
	if err != nil || tree == f.Checkout.Base {
		return nil, err
	}
	files, excess, err := f.Checkout.Changes(ctx, tree)
	return files, cmp.Or(err, excess.Err())
}

// separateBranch makes a branch's files.
func (f *Folder) separateBranch(ctx context.Context, o Origin) error {
	b, root := f.branch, f.root().Checkout
	from, err := root.BaseWith(ctx, b.stored.From)
	if err != nil {
		return err
	}
	k, err := o.fork(ctx, root, from)
	if err != nil {
		return err
	}
	f.own, f.Checkout, f.dir = k, k.checkout, k.lease.dir
	if b.parent.hasFiles() && f.altersDependencies(b.stored.From) {
		b.parent.merging.Lock()
		err = f.Checkout.FollowInstalls(ctx, b.parent.Checkout, toolchainFolder)
		b.parent.merging.Unlock()
	}
	return errors.Join(err, f.rebuildBranch(ctx))
}

// rebuildBranch brings a branch's files to what is stored of it.
func (f *Folder) rebuildBranch(ctx context.Context) (err error) {
	b := f.branch
	from, err := f.hold(ctx, b.stored.From)
	if err == nil {
		b.start, err = f.Checkout.Snapshot(ctx)
	}
	if f.Opening.Start, b.captured = "", b.start; f.root().Unchanged(from) {
		f.Opening.Start = b.start
	}
	if err != nil || len(b.stored.Own) == 0 {
		return err
	}
	if _, err = f.hold(ctx, b.stored.Files()); err == nil {
		b.captured, err = f.Checkout.Snapshot(ctx)
	}
	return err
}

// hold makes the folder's files the base with a change, and returns their tree.
func (f *Folder) hold(ctx context.Context, files []change.File) (checkout.Tree, error) {
	tree, err := f.root().Checkout.BaseWith(ctx, files)
	if err != nil {
		return "", err
	}
	return tree, f.Checkout.Hold(ctx, tree, files)
}

// sinceStart returns a branch's checkout with its start for a base. Its own base is the user's project, which may have moved on.
func (f *Folder) sinceStart() checkout.Checkout {
	c := f.Checkout
	c.Base = f.branch.start
	return c
}

// checkpointBranch returns the edit that stores a branch as it is in the middle of a run.
func (f *Folder) checkpointBranch(ctx context.Context) (taskstore.Edit, error) {
	now, _ := f.Settings() // The work is kept whatever the state of the config.
	b, c := f.branch, f.sinceStart()
	tree, leftOut, err := c.Deliverable(ctx, now.Policy.Protects, f.leftOut())
	if err != nil {
		return nil, err
	}
	own, _, err := c.Changes(ctx, tree) // The capture reports any excess.
	if err == nil {
		b.stored.Own, b.stored.Aside = own, leftOut
	}
	return b.save, err
}

// captureBranch stores a branch as an author has left it.
func (f *Folder) captureBranch(ctx context.Context, author string) (checkout.Tree, error) {
	b, c := f.branch, f.sinceStart()
	var excess checkout.Excess
	if f.own != nil {
		now, _ := f.Settings() // The work is kept whatever the state of the config.
		tree, leftOut, err := c.Trim(ctx, now.Policy.Protects, f.leftOut())
		if err != nil {
			return "", err
		}
		own, rest, err := c.Changes(ctx, tree)
		if err = errors.Join(err, c.KeepExcess(f.leftOut(), rest)); err != nil {
			return "", err
		}
		b.captured, excess = tree, rest
		b.stored.Own, b.stored.LeftOut, b.stored.Aside = own, union(b.stored.LeftOut, leftOut), nil
	}
	if author != "" && len(b.stored.Own) > 0 {
		b.stored.Authors = union(b.stored.Authors, []string{author})
	}
	if _, err := f.task.Transact(b.save); err != nil || excess.Err() == nil {
		return b.captured, err
	}
	return b.captured, fmt.Errorf("%w (the rest is kept in %s)", excess.Err(), f.leftOut())
}

func (b *branch) save(ctx context.Context, q store.Queries, r *tasks.Record) error {
	return WorkField(b.id).Put(ctx, q, r.ID, &b.stored)
}

// name is a branch's id as that of a folder.
func (b *branch) name() string { return strings.ReplaceAll(string(b.id), "/", "-") }

// union keeps the order of names.
func union(names, more []string) []string {
	names = slices.Clip(names)
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
