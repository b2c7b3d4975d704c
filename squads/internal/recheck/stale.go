// Package recheck keeps the proofs of undecided tasks true while the user goes on working.
// Any process marks them stale, and the worker proves them again on the merged code.
package recheck

import (
	"context"
	"slices"

	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// A Project is a workspace on this machine, and its tasks.
type Project struct {
	Store     taskstore.Store
	Source    settings.Source
	Workspace string
}

// saved returns a fingerprint of the user's files, or nothing if they cannot be listed. That counts as a change.
func (p Project) saved(ctx context.Context) string {
	now, _ := p.Source.Current(p.Workspace) // A broken config comes with the defaults.
	fingerprint, err := workdir.Origin{Settings: now, Home: p.Store.Home, Workspace: p.Workspace}.Saved(ctx)
	if err != nil {
		return ""
	}
	return fingerprint
}

// MarkAll says of each undecided task whether its proof is stale. It returns those that are to be proved again, newest first.
func (p Project) MarkAll(ctx context.Context) (due []tasks.Record, err error) {
	open, err := store.Tasks[tasks.Record](ctx, p.Store.DB.Read(), p.Workspace, tasks.UndecidedStates...)
	if open = slices.DeleteFunc(open, func(r tasks.Record) bool { return !r.CanGoStale() || r.Decision.Underway }); len(open) == 0 {
		return nil, err
	}
	saved := p.saved(ctx)
	for _, r := range open {
		if r, err = p.mark(ctx, r, saved); err != nil {
			return nil, err
		}
		if r.CanGoStale() && r.Result.Proof.Stale && r.Result.Basis.Tried != saved && saved != "" && r.Attempt.Queue == "" {
			due = append(due, r)
		}
	}
	return due, nil
}

// Mark says whether one task's proof is stale.
func (p Project) Mark(ctx context.Context, r tasks.Record) (tasks.Record, error) {
	if !r.CanGoStale() {
		return r, nil
	}
	return p.mark(ctx, r, p.saved(ctx))
}

func (p Project) mark(ctx context.Context, r tasks.Record, saved string) (tasks.Record, error) {
	if r.Result.Proof.Stale == (r.Result.Basis.Saved != saved) || ctx.Err() != nil {
		return r, ctx.Err()
	}
	return p.Store.Update(ctx, r.ID, func(now *tasks.Record) {
		if now.CanGoStale() && now.Result.Basis == r.Result.Basis && now.State == r.State { // Or else somebody knows better.
			now.SetStale(now.Result.Basis.Saved != saved)
		}
	})
}

// Across calls decide, which moves a task's own change into or out of the user's files. That leaves its proof as true as it was.
func (p Project) Across(ctx context.Context, r tasks.Record, decide func(tasks.Record) (tasks.Record, error)) (tasks.Record, error) {
	r, err := p.Mark(ctx, r)
	if err == nil {
		r, err = decide(r)
	}
	if err != nil || !r.CanGoStale() {
		return r, err
	}
	if r.Result.Proof.Stale {
		return p.Store.Update(ctx, r.ID, func(r *tasks.Record) {
			r.WarnIf(r.HasAccepted(), tasks.StaleWarning, "your files had changed since this was checked, and the accept did not wait for a new check; run your tests")
		})
	}
	saved := p.saved(ctx)
	return p.Store.Update(ctx, r.ID, func(r *tasks.Record) {
		r.Result.Basis.Saved = saved
		r.SetStale(false)
	})
}
