package workdir

import (
	"context"
	"errors"
	"slices"

	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// A Conflict keeps a branch from being merged.
type Conflict struct {
	Clashes []change.Clash
	// onto is the parent's change, and rebased all of the branch's work that fits on top.
	onto, rebased []change.File
}

// Merge adds a captured branch's work to its parent, in one transaction with some edits. If there is a conflict, it does nothing.
func (f *Folder) Merge(ctx context.Context, edits ...taskstore.Edit) (*Conflict, error) {
	return f.merge(ctx, false, edits)
}

// MergeWhatFits is for a branch whose author cannot go on.
func (f *Folder) MergeWhatFits(ctx context.Context, edits ...taskstore.Edit) error {
	_, err := f.merge(ctx, true, edits)
	return err
}

func (f *Folder) merge(ctx context.Context, isForced bool, edits []taskstore.Edit) (*Conflict, error) {
	b, parent := f.branch, f.branch.parent
	parent.merging.Lock()
	defer parent.merging.Unlock()
	onto, err := parent.files(f.task.Life)
	if err != nil {
		return nil, err
	}
	rebased, clashes := change.Rebase(b.stored.Own, b.stored.From, onto)
	if len(clashes) > 0 && !isForced {
		return &Conflict{clashes, onto, rebased}, nil
	}
	missing := f.NotRedone()
	for _, clash := range clashes {
		missing = union(missing, []string{change.Name(clash.Ours.Path)})
	}
	if err := f.keepClashes(clashes); err != nil {
		return nil, err
	}
	work := Work{From: onto, Own: rebased, Authors: b.stored.Authors, LeftOut: slices.Clip(b.stored.LeftOut)}
	for _, name := range missing {
		work.LeftOut = append(work.LeftOut, name+" (a specialist's part conflicts with another's)")
	}
	return nil, parent.take(ctx, f, work, append(edits, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		return WorkField(b.id).Delete(ctx, q, r.ID)
	}))
}

// Rebase brings a branch up to its parent, in one transaction with some edits. The parent's lines stay where there is a conflict.
func (f *Folder) Rebase(c *Conflict, edits ...taskstore.Edit) error {
	b := f.branch
	b.stored.From, b.stored.Own = c.onto, c.rebased
	if err := errors.Join(f.keepClashes(c.Clashes), f.rebuildBranch(f.task.Life)); err != nil {
		return err
	}
	_, err := f.task.Transact(append(edits, b.save)...)
	return err
}

// keepClashes puts the branch's versions aside, and notes what its author has to redo.
func (f *Folder) keepClashes(clashes []change.Clash) (err error) {
	for _, clash := range clashes {
		merged, _ := change.Merge(clash.Ours, clash.Theirs.After)
		lost := lostPart{change.Name(clash.Ours.Path), clash.Lines, change.File{Before: merged, After: clash.Ours.After}.AddedLines()}
		f.branch.stored.Lost = append(f.branch.stored.Lost, lost)
		err = errors.Join(err, change.Folder(f.leftOut()).Write(clash.Ours.Path, clash.Ours.After))
	}
	return err
}

// NotRedone names the files in which a captured branch has lost a part to a conflict, and has done nothing in its place.
func (f *Folder) NotRedone() (names []string) {
	work := f.branch.stored
	for _, part := range work.Lost {
		inFile := slices.DeleteFunc(slices.Clone(work.Own), func(file change.File) bool { return change.Name(file.Path) != part.Name })
		if len(notRedone([]lostPart{part}, inFile)) > 0 {
			names = union(names, []string{part.Name})
		}
	}
	return names
}

// Promote puts a branch's work in place of its parent's, in one transaction with some edits. It stays stored.
func (f *Folder) Promote(ctx context.Context, edits ...taskstore.Edit) (checkout.Tree, error) {
	parent := f.branch.parent
	parent.merging.Lock()
	defer parent.merging.Unlock()
	if err := parent.take(ctx, f, f.branch.stored, edits); err != nil {
		return "", err
	}
	return parent.captured()
}

// take makes a branch's work the folder's. If ctx ends, that only cuts the wait for its build short.
func (f *Folder) take(ctx context.Context, from *Folder, work Work, edits []taskstore.Edit) error {
	life := f.task.Life
	if len(work.Own) > 0 {
		_ = f.build.wait(ctx) // Then the task does as well without.
	}
	if f.build.stop(); from.own != nil && f.hasFiles() && f.altersDependencies(work.Own) {
		if err := f.Checkout.FollowInstalls(life, from.Checkout, toolchainFolder); err != nil {
			return err
		}
	}
	if f.branch != nil {
		return f.takeInBranch(life, work, edits)
	}
	if _, err := f.hold(life, work.Files()); err != nil {
		return err
	}
	_, err := f.capture("", append(edits, taskstore.Set(func(r *tasks.Record) {
		r.Result.Authors = union(r.Result.Authors, work.Authors)
		r.LeaveOut(work.LeftOut)
	}))...)
	return err
}

func (f *Folder) takeInBranch(ctx context.Context, work Work, edits []taskstore.Edit) (err error) {
	b, stored := f.branch, &f.branch.stored
	stored.Own, stored.Authors, stored.LeftOut = change.Compose(stored.Own, work.Own), union(stored.Authors, work.Authors), union(stored.LeftOut, work.LeftOut)
	if f.hasFiles() {
		if _, err = f.hold(ctx, stored.Files()); err == nil {
			b.captured, err = f.Checkout.Snapshot(ctx)
		}
	}
	if err == nil {
		_, err = f.task.Transact(append(edits, b.save)...)
	}
	return err
}

// hasFiles is false for a fork that still shares another folder's.
func (f *Folder) hasFiles() bool { return !f.forked || f.own != nil }

// altersDependencies reports whether a change is to a manifest, and so may have come with packages.
func (f *Folder) altersDependencies(files []change.File) bool {
	c := f.root().Checkout
	return slices.ContainsFunc(files, func(file change.File) bool { return slices.Contains(c.Plan.Inputs, c.FromTop(file.Path)) })
}
