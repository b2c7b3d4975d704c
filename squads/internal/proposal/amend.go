package proposal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// Edit returns the edit that makes text what a task proposes for one of its files.
func Edit(name, text, version string) taskstore.Edit {
	return amend("edit", version, func(ctx context.Context, q store.Queries, r tasks.Record, files []change.Stored) ([]change.File, error) {
		f, found, err := loadNamed(ctx, q.Blobs(r.ID), files, name)
		switch {
		case err != nil:
			return nil, err
		case !found || !f.After.HasLines():
			return nil, fault.NotFound.Errorf("it proposes no text for %s; edit that file in your project", name)
		case len(text) > maxEditBytes:
			return nil, fault.TooLarge.Errorf("the text is over %d MB", maxEditBytes>>20)
		}
		if f.After, err = change.Present(tasks.Buffer{Text: text, Edited: true}, f.After); err != nil {
			return nil, fault.Invalid.Errorf("%s %w", name, err)
		}
		return []change.File{f}, nil
	})
}

const maxEditBytes = 16 << 20

// Reject returns the edit that takes files or hunks out of a task's diff. What is accepted of them stays.
func Reject(part tasks.Acceptance) taskstore.Edit {
	return amend("reject a part of", part.Version, func(ctx context.Context, q store.Queries, r tasks.Record, files []change.Stored) (rest []change.File, _ error) {
		chosen, err := choose(ctx, r, q.Blobs(r.ID), files, part)
		if err != nil {
			return nil, err
		}
		for _, c := range chosen {
			f, err := c.Load(ctx, q.Blobs(r.ID))
			if err != nil {
				return nil, err
			}
			kept := slices.Clone(c.earlier)
			for i := range f.Hunks() {
				if c.hunks != nil && !slices.Contains(c.hunks, i) {
					kept = append(kept, i)
				}
			}
			after := f.With(kept)
			if c.hunks != nil {
				after.Mode, after.Access = f.After.Mode, f.After.Access
			}
			rest = append(rest, change.File{Path: f.Path, Before: f.Before, After: after})
		}
		return rest, nil
	})
}

// Restore is the edit that undoes all that [Edit] and [Reject] have done to a task's diff.
var Restore = amend("restore", "", func(ctx context.Context, q store.Queries, r tasks.Record, _ []change.Stored) ([]change.File, error) {
	originals, err := originalField.Get(ctx, q, r.ID)
	if err != nil {
		return nil, err
	}
	return change.LoadAll(ctx, q.Blobs(r.ID), slices.Collect(maps.Values(originals)))
})

// amend returns the edit that puts the files which alter returns in place of those in a task's diff.
func amend(verb, version string, alter func(context.Context, store.Queries, tasks.Record, []change.Stored) ([]change.File, error)) taskstore.Edit {
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		if err := errors.Join(r.HasResults(), Interrupted(*r, verb)); err != nil {
			return err
		}
		// A task that was completed by rejecting all that was left still offers to undo that.
		if isOpen := r.State.Undecided() || slices.Contains(r.View().Actions, verb); !isOpen || r.Kind != tasks.Change {
			return r.Cannot(verb)
		}
		d, err := openDraft(ctx, q, r)
		if err != nil {
			return err
		}
		if version != "" && version != d.version {
			return fault.Conflict.Errorf("cannot %s task %s: its diff has changed since you opened it; review it again", verb, r.ID)
		}
		altered, err := alter(ctx, q, *r, d.sorted())
		for _, f := range altered {
			if err == nil {
				err = d.replace(ctx, q.Blobs(r.ID), f)
			}
		}
		if err == nil && len(d.changes) == 0 {
			err = fault.WrongState.Errorf("nothing would be left of its change; discard the task instead")
		}
		if err != nil {
			return fmt.Errorf("cannot %s task %s: %w", verb, r.ID, err)
		}
		return d.close(ctx, q)
	}
}
