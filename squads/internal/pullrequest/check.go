package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"squadls/internal/fault"
	"squadls/internal/process"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/workdir"
)

// checkBranch runs a check that passed again, on the base branch with the change
// alone. Code that calls the user's uncommitted work merges cleanly, so nothing
// else would show that it depends on it.
func (p *publisher) checkBranch(ctx context.Context, dir, parent string, in proposal.Input) (err error) {
	if p.task.Result.Check == nil || !p.task.Result.Check.Passed {
		return nil
	}
	dir = filepath.Join(dir, "check")
	defer func() { err = errors.Join(err, checkout.Remove(dir)) }()
	c, err := checkout.Create(ctx, dir, workdir.Source(p.now, p.task.Workspace, p.store.Home, proposal.Input{}))
	if err != nil {
		return err
	}
	own, err := c.Since(ctx, parent)
	if err != nil {
		return err
	}
	for i, f := range own {
		own[i] = f.Reverse()
	}
	for _, f := range deletionsFirst(own) {
		err = errors.Join(err, c.Write(f.Path, f.After))
	}
	for _, f := range deletionsFirst(p.files) {
		base, readErr := c.Folder().Read(f.Path)
		merged, _ := in.Merge(f, base) // The commit has been made, so it merges.
		err = errors.Join(err, readErr, c.Write(f.Path, merged))
	}
	box := workdir.NewBox(p.now, c, filepath.Join(dir, "tmp"), p.env)
	box.User = workdir.Absent(p.task.Waits)
	plan, planErr := workdir.Prepare(p.now.Tasks, p.task.Workspace, box)
	if err := errors.Join(err, planErr); err != nil {
		return err
	}

	var result process.Outcome
	for _, script := range []string{plan.Setup, p.task.Result.Check.Command} { // As in a task, only the check's outcome counts.
		if result, err = workdir.Run(ctx, box, script, 2000); err != nil && (script != plan.Setup || !errors.Is(err, workdir.ErrNotAllowed)) {
			return fmt.Errorf("cannot run the check on the branch: %w", err)
		}
	}
	if !result.OK() {
		return fault.Conflict.Errorf("the check passed with your files but fails on %s with the change alone, so the change depends on your "+
			"uncommitted or unpushed work, or that branch has moved on; push your own work first, or pull and revise the task\n%s", p.sent.Base, result)
	}
	return nil
}

// deletionsFirst makes room for a file that takes a folder's place, and the reverse.
func deletionsFirst(files []change.File) []change.File {
	return slices.SortedStableFunc(slices.Values(files), func(a, b change.File) int { return cmp.Compare(a.After.Mode, b.After.Mode) })
}
