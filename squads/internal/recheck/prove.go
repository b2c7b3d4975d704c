package recheck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// Prove checks a task's change on the user's files as they are now, at low priority and with no model.
// If that tells nothing, the proof stays stale, with the reason, until they change again.
func (p Project) Prove(ctx context.Context, r tasks.Record, env []string) error {
	saved := p.saved(ctx)
	edit, cause := p.prove(ctx, r, env)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	latest := p.saved(ctx)
	_, err := p.Store.Update(ctx, r.ID, func(now *tasks.Record) {
		if !now.State.Undecided() || now.AttemptID() != r.AttemptID() || now.Decision.Underway || !now.CanGoStale() || !now.Result.Proof.Stale {
			return
		}
		if now.Result.Basis.Saved != r.Result.Basis.Saved { // The user has edited the diff meanwhile.
			return
		}
		if cause != nil {
			now.Result.Basis.Tried = saved
			now.Warn(tasks.StaleWarning, "your files have changed since this was checked, and it cannot be checked again: %v", cause)
			return
		}
		edit(now)
		now.Unwarn(tasks.StaleWarning)
		now.Result.Basis.Tried = ""
		now.SetStale(now.Result.Basis.Saved != latest)
	})
	return err
}

func (p Project) prove(ctx context.Context, r tasks.Record, env []string) (edit func(*tasks.Record), err error) {
	origin, err := p.origin(ctx, r, env)
	if err != nil {
		return nil, err
	}
	project, err := origin.Copy(ctx)
	if err != nil {
		return nil, err
	}
	defer project.Release(ctx)
	c := project.Checkout()
	if string(c.Base) == r.Result.Basis.Tree { // Only the files' times have changed.
		return func(r *tasks.Record) { r.Result.Basis.Saved = c.Saved }, nil
	}
	if err := p.merge(ctx, r, c); err != nil {
		return nil, err
	}
	tooling, result, err := project.Prove(ctx)
	switch {
	case err != nil:
		return nil, err
	case !tooling.CanProve():
		return nil, errors.New(`no check can be run; "squadls check" says why`)
	case result.Inconclusive:
		return nil, fmt.Errorf("the check (%s) fails without this change too, or lacks a dependency or a host that the change needs", tooling.Check)
	}
	return func(r *tasks.Record) {
		r.Result.Basis.Saved, r.Result.Basis.Tree = c.Saved, string(c.Base)
		r.Result.Check = &tasks.Check{Command: tooling.Check, Passed: result.Outcome.OK(), Output: strings.TrimSpace(result.Outcome.String())}
		r.Reprove(result.Proof)
	}, nil
}

// origin keeps those edits that were unsaved at delegation, and whose files have not been saved since.
func (p Project) origin(ctx context.Context, r tasks.Record, env []string) (o workdir.Origin, err error) {
	o = workdir.Origin{Home: p.Store.Home, Workspace: p.Workspace, Env: env, Waits: r.Waits, LowPriority: true}
	if o.Settings, err = p.Source.Current(p.Workspace); err != nil {
		return o, err
	}
	o.Settings.Policy.Hide(o.Settings.Models.Keys(env)...)
	in, err := proposal.InputField.Get(ctx, p.Store.DB.Read(), r.ID)
	o.Input = proposal.Input{Buffers: map[string][]byte{}, Accepted: r.FilesInProject()}
	for name, data := range in.Files() {
		if info, missing := os.Stat(change.Folder(p.Workspace).Path(name)); missing != nil || info.ModTime().Before(r.Attempt.Started) {
			o.Input.Put(name, change.Version{Data: data})
		}
	}
	return o, err
}

func (p Project) merge(ctx context.Context, r tasks.Record, c checkout.Checkout) error {
	if from, to, departed := checkout.Departure(ctx, r.Workspace, r.Decision.Place, c.Place); departed {
		return fmt.Errorf("it is for %s, but the project is now on %s", from, to)
	}
	written, err := proposal.ApplyToCopy(ctx, p.Store.DB.Read(), r, c.Folder())
	for _, name := range written {
		err = errors.Join(err, c.Claim(c.Folder().Path(name)))
	}
	return err
}
