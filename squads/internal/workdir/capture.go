package workdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// Capture stores the folder's changes as the task's diff, even if the task has been cancelled, and
// returns their tree. If that differs from the last, author has had a hand in it.
func (f *Folder) Capture(author string) (checkout.Tree, error) {
	if f.branch != nil {
		return f.captureBranch(f.task.Life, author)
	}
	return f.capture(author)
}

// capture is for the attempt's own folder. It stores some edits with the diff.
func (f *Folder) capture(author string, edits ...taskstore.Edit) (checkout.Tree, error) {
	f.build.stop() // If it is still running, no agent has written anything.
	tree, excess, err := f.collect(f.task.Life, author, edits...)
	if err != nil {
		_, noteErr := f.task.Update(func(r *tasks.Record) { r.Result.Uncollected = true })
		err = errors.Join(err, noteErr)
	}
	if err = cmp.Or(err, excess); err != nil && f.task.Worker == "" {
		err = fmt.Errorf("%w (the work is kept in %s, and a revision starts from it)", err, f.Checkout.At(Path(f.source.Home, f.task.Task())).Dir)
	}
	return tree, err
}

// Salvage captures the work of an agent that was stopped. If it had done nothing, the
// stored diff stays: that of the last attempt may hold what could not be carried over.
func (f *Folder) Salvage(author string) error {
	if f.branch == nil {
		if changed, err := f.changedSinceCapture(); err == nil && changed == "" {
			return nil
		}
	}
	_, err := f.Capture(author)
	return err
}

// Undo takes back whatever has been written since the last capture.
func (f *Folder) Undo() error {
	captured, err := f.changedSinceCapture()
	if err != nil || captured == "" {
		return err
	}
	return f.Checkout.Restore(f.task.Life, captured)
}

// changedSinceCapture returns the tree of the last capture, or nothing if the folder still holds that.
func (f *Folder) changedSinceCapture() (checkout.Tree, error) {
	captured, err := f.captured()
	if err != nil || f.forked && (f.branch == nil || f.own == nil) || f.build.isRunning() {
		return "", err
	}
	if tree, err := f.Checkout.Snapshot(f.task.Life); err != nil || tree == captured {
		return "", err
	}
	return captured, nil
}

// captured returns the tree of the last capture.
func (f *Folder) captured() (checkout.Tree, error) {
	if f.branch != nil {
		return f.branch.captured, nil
	}
	record, err := f.task.Get()
	return checkout.Tree(record.Result.Tree), err
}

// collect stores as much of a change as is within the limits. If that is not all, excess says why.
func (f *Folder) collect(ctx context.Context, author string, edits ...taskstore.Edit) (tree checkout.Tree, excess, err error) {
	now, _ := f.Settings() // The work is kept whatever the state of the config.
	tree, leftOut, err := f.Checkout.Trim(ctx, now.Policy.Protects, f.leftOut())
	if err != nil {
		return "", nil, err
	}
	var files []change.File
	var rest checkout.Excess
	if !f.Unchanged(tree) {
		if files, rest, err = f.Checkout.Changes(ctx, tree); err != nil {
			return "", nil, err
		}
	}
	checkpoint, err := f.checkpoint(ctx, tree)
	if err = errors.Join(err, f.Checkout.SaveExcess(f.beside("excess"), rest)); err != nil {
		return "", nil, err
	}
	excess, missing := rest.Err(), notRedone(f.Opening.LostParts, files)
	_, err = f.task.Transact(append(edits, checkpoint, taskstore.Set(func(r *tasks.Record) {
		result := &r.Result
		if author != "" && string(tree) != result.Tree && !slices.Contains(result.Authors, author) {
			result.Authors = append(result.Authors, author)
		}
		if result.Tree, result.Uncollected, result.Excess = string(tree), excess != nil, ""; excess != nil {
			result.Excess = excess.Error()
		}
		r.LeaveOut(leftOut)
		f.warnOfUnconfined(r, now.Unconfined, files)
		r.WarnIf(excess != nil, tasks.ExcessWarning, "the diff is only a part of the work, since %s", result.Excess)
		r.WarnIf(r.Attempt.Number > 1 && tree == f.Opening.Tree, tasks.UnchangedWarning, "the revision changed nothing")
		f.warnOfLost(r, missing)
	}), proposal.Set(files))...)
	return tree, excess, err
}

// CaptureOwn stores the user's changes since their last commit as the task's diff.
func (f *Folder) CaptureOwn(ctx context.Context) (changed bool, err error) {
	now, err := f.Settings()
	if err != nil {
		return false, err
	}
	files, err := f.Checkout.Uncommitted(ctx)
	if err != nil {
		return false, err
	}
	var hidden []string
	files = slices.DeleteFunc(files, func(file change.File) bool {
		if now.Policy.Protects(file.Path) {
			hidden = append(hidden, file.Path+" (protected)")
		}
		return now.Policy.Protects(file.Path)
	})
	_, err = f.task.Transact(taskstore.Set(func(r *tasks.Record) { r.LeaveOut(hidden) }), proposal.Set(files))
	return len(files) > 0, err
}

// CaptureOpening stores the work of earlier attempts as the task's diff. It returns no tree if a part of that is to be redone.
func (f *Folder) CaptureOpening() (checkout.Tree, error) {
	if f.Opening.Lost != "" {
		return "", nil
	}
	tree, err := f.capture("")
	if err == nil {
		_, err = f.task.Update(func(r *tasks.Record) { r.Unwarn(tasks.UnchangedWarning) })
	}
	return tree, err
}

// Diff returns what was captured last.
func (f *Folder) Diff(ctx context.Context) ([]change.File, error) {
	if f.branch != nil {
		return f.branch.stored.Diff(), nil
	}
	return proposal.Files(ctx, f.task.Read(), f.task.Task())
}

// Summary returns the size of each file in [Folder.Diff].
func (f *Folder) Summary() ([]tasks.File, error) {
	f.merging.Lock()
	defer f.merging.Unlock()
	if f.branch != nil {
		return proposal.Summarize(f.branch.stored.Diff()), nil
	}
	record, err := f.task.Get()
	return record.Result.Files, err
}

// leaveOut notes more files that are not in the diff.
func (f *Folder) leaveOut(files []string) error {
	edit := taskstore.Set(func(r *tasks.Record) { r.LeaveOut(files) })
	if b := f.branch; b != nil {
		b.stored.LeftOut, edit = union(b.stored.LeftOut, files), b.save
	}
	_, err := f.task.Transact(edit)
	return err
}

// hasLeftovers reports whether the folder has files of an author's that are not in the diff.
func (f *Folder) hasLeftovers() bool {
	if f.branch != nil {
		return len(f.branch.stored.LeftOut) > 0
	}
	record, err := f.task.Get()
	return err != nil || len(record.Result.LeftOut) > 0
}
