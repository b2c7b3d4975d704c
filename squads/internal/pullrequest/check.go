package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"squadls/internal/fault"
	"squadls/internal/markdown"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/workdir"
)

// checkBranch runs a check that passed again, on the base branch with the change
// alone. Code that calls the user's uncommitted work merges cleanly, so nothing
// else would show that it depends on it.
func (p *publisher) checkBranch(ctx context.Context, parent string, in proposal.Input) error {
	if p.task.Result.Check == nil || !p.task.Result.Check.Passed {
		return nil
	}
	_, result, err := workdir.Trial{
		Origin: workdir.Origin{Settings: p.now, Home: p.store.Home, Workspace: p.task.Workspace, Env: p.env, Waits: p.task.Waits},
		Check:  p.task.Result.Check.Command,
		Change: func(c checkout.Checkout) error { return p.makeBranch(ctx, c, parent, in) },
	}.Run(ctx)
	if err != nil {
		return fmt.Errorf("cannot run the check on the branch: %w", err)
	}
	if result != nil && !result.OK() { // As in a task, only the check's outcome counts.
		result.Output = markdown.Abridge(result.Output, 2000)
		return fault.Conflict.Errorf("the check passed with your files but fails on %s with the change alone, so the change depends on your "+
			"uncommitted or unpushed work, or that branch has moved on; push your own work first, or pull and revise the task\n%s", p.sent.Base, result)
	}
	return nil
}

// makeBranch turns a copy of the user's files into those of the branch.
func (p *publisher) makeBranch(ctx context.Context, c checkout.Checkout, parent string, in proposal.Input) error {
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
	return err
}

// deletionsFirst makes room for a file that takes a folder's place, and the reverse.
func deletionsFirst(files []change.File) []change.File {
	return slices.SortedStableFunc(slices.Values(files), func(a, b change.File) int { return cmp.Compare(a.After.Mode, b.After.Mode) })
}
