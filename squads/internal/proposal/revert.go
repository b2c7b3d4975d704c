package proposal

import (
	"context"
	"fmt"
	"slices"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// Revert takes back all that was accepted of a task, in any of its revisions, and keeps what the user has
// typed since. With force it does so on any branch. The caller holds the lock on decisions. The editor may be nil.
func Revert(ctx context.Context, s taskstore.Store, r tasks.Record, force bool, editor tasks.Editor) (tasks.Record, error) {
	r, err := forceRecovery(ctx, s, r, reverting, force)
	if err != nil {
		return r, err
	}
	if r.State.Active() {
		return r, r.Cannot("revert")
	}
	if err := r.HasResults(); err != nil {
		return r, err
	}
	if !r.HasAccepted() {
		return r, fault.WrongState.Errorf("cannot revert task %s: it is %s, and none of it has been accepted", r.ID, r.State)
	}
	place, move, err := Locate(ctx, r)
	if err != nil {
		return r, fmt.Errorf("cannot revert task %s: %w", r.ID, err)
	}
	if move != "" && !force {
		return r, fault.WrongState.Errorf("cannot revert task %s: %s; nothing was applied\n(%w)", r.ID, move, fault.Step{
			Commands: fmt.Sprintf(`switch back, or take it out here with "squadls task revert %s --force"`, r.ID),
			Words:    "switch back first",
		})
	}
	return apply(ctx, s, r, editor, func(project change.Project) (journal, error) {
		j, err := planRevert(ctx, s.DB.Read(), r, project)
		if j.Place = place; err != nil {
			return j, fmt.Errorf("cannot revert task %s: %w; nothing was applied", r.ID, err)
		}
		if len(j.Plan.Conflicts) > 0 {
			return j, fault.Conflict.Errorf("cannot revert task %s: you and the squad both changed %s; nothing was applied\n(undo your own edits there first)", r.ID, j.Plan.Conflicts)
		}
		return j, nil
	})
}

func planRevert(ctx context.Context, q store.Queries, r tasks.Record, project change.Project) (j journal, err error) {
	applied, err := appliedField.Get(ctx, q, r.ID)
	if err != nil {
		return j, err
	}
	byPath := map[string][]application{}
	var edits []change.Edit
	for _, first := range applied {
		path := first.Path()
		if byPath[path] = append(byPath[path], first); len(byPath[path]) == 1 {
			edits = append(edits, change.Edit{Path: path, Deletes: first.Before.Mode == change.Absent, Merge: func(present change.Version) (change.Version, []change.LineRange, error) {
				return takeOut(ctx, project.Blobs, byPath[path], present)
			}})
		}
	}
	for _, edit := range edits {
		all := byPath[edit.Path]
		whole := all[0].Stored
		whole.After = all[len(all)-1].After
		project.Pending = append(project.Pending, whole.Reverse())
	}
	j = journal{Action: reverting}
	if j.Plan, err = project.Plan(ctx, edits); err != nil {
		return j, err
	}
	var parts []earlierPart
	for _, u := range j.Plan.Updates {
		if slices.Contains(r.Decision.Earlier, u.Change.Name) && !u.Change.Empty() {
			inForce := slices.DeleteFunc(slices.Clone(byPath[u.Change.Path()]), func(a application) bool { return a.Withdrawn })
			parts = append(parts, earlierPart{u.Change.Reverse(), inForce})
		}
	}
	j.Rejoined, err = rejoin(ctx, q, r, parts)
	return j, err
}

// takeOut undoes a file's applications, the latest first.
func takeOut(ctx context.Context, blobs change.Blobs, applied []application, present change.Version) (change.Version, []change.LineRange, error) {
	for _, a := range slices.Backward(applied) {
		f, err := a.Load(ctx, blobs)
		if err != nil {
			return present, nil, err
		}
		switch merged, conflicts := change.Merge(f.Reverse(), present); {
		case len(conflicts) == 0:
			present = merged
		case !a.Withdrawn && !change.Lacks(present, f):
			return present, conflicts, nil
		}
	}
	return present, nil, nil
}
