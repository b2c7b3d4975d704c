package proposal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// Accept merges a task's change into the user's project: all that was asked for, or nothing.
// The caller holds the lock on decisions. The editor may be nil.
func Accept(ctx context.Context, s taskstore.Store, r tasks.Record, a tasks.Acceptance, editor tasks.Editor) (tasks.Record, error) {
	r, err := forceRecovery(ctx, s, r, accepting, a.Force)
	if err != nil {
		return r, err
	}
	if isRepeated(ctx, s.DB.Read(), r, a) {
		return r, nil
	}
	if err := canAccept(r, a.Override || a.Force); err != nil {
		return r, err
	}
	place, move, err := Locate(ctx, r)
	if err != nil {
		return r, fmt.Errorf("cannot accept task %s: %w", r.ID, err)
	}
	if move != "" && !a.Force {
		return r, refuse(ctx, s, r.ID, move, nil, fault.Step{
			Commands: fmt.Sprintf(`switch back, or take it here with "squadls task accept %s --force"`, r.ID),
			Words:    "switch back, or accept it here anyway",
		})
	}
	return apply(ctx, s, r, editor, func(project change.Project) (journal, error) {
		j, err := planAccept(ctx, s.DB.Read(), r, project, a)
		if j.Place, j.Move = place, move; err != nil || len(j.Plan.Conflicts) == 0 || a.Markers && len(j.Plan.Updates) > 0 {
			return j, err
		}
		return j, refuse(ctx, s, r.ID, move, j.Plan.Conflicts, waysOut(r.ID, a))
	})
}

// isRepeated reports whether the very diff that is asked for has been accepted, as by a second click.
func isRepeated(ctx context.Context, q store.Queries, r tasks.Record, a tasks.Acceptance) bool {
	if r.State != tasks.Accepted {
		return false
	}
	files, err := changesField.Get(ctx, q, r.ID)
	return err == nil && a.Version == versionOf(files)
}

func waysOut(id string, a tasks.Acceptance) fault.Step {
	if a.Markers {
		return fault.Step{
			Commands: fmt.Sprintf(`markers cannot go into a binary, moved or deleted file; ask for a new version with "squadls task revise %s TEXT"`, id),
			Words:    "markers cannot go into a binary, moved or deleted file; ask for a revision",
		}
	}
	return fault.Step{
		Commands: fmt.Sprintf(`write both versions into the files with "squadls task accept %s --markers", or ask for a new one with "squadls task revise %[1]s TEXT"`, id),
		Words:    "accept it with conflict markers, or ask for a revision",
	}
}

// refuse notes on the task why an accept was refused, and returns that as an error.
func refuse(ctx context.Context, s taskstore.Store, id, move string, conflicts change.Conflicts, next fault.Step) error {
	kind, cause := fault.WrongState, move
	if len(conflicts) > 0 {
		kind, cause = fault.Conflict, "you and the squad both changed "+conflicts.String()
	}
	_, err := s.Update(ctx, id, func(r *tasks.Record) {
		r.WarnIf(move != "", tasks.ElsewhereWarning, "%s", move)
		noteConflicts(r, conflicts, "")
	})
	return errors.Join(kind.Errorf("cannot accept task %s: %s; nothing was applied\n(%w)", id, cause, next), err)
}

func noteConflicts(r *tasks.Record, conflicts change.Conflicts, consequence string) {
	const maxPlaces = 100
	r.WarnIf(len(conflicts) > 0, tasks.ConflictWarning, "you and the squad both changed %s%s", conflicts, consequence)
	r.Decision.Conflicts = nil
	for _, c := range conflicts[:min(len(conflicts), maxPlaces)] {
		r.Decision.Conflicts = append(r.Decision.Conflicts, tasks.Conflict{Path: c.Name, Line: c.Lines.First, EndLine: c.Lines.Last, Why: c.Why})
	}
}

func planAccept(ctx context.Context, q store.Queries, r tasks.Record, project change.Project, a tasks.Acceptance) (j journal, err error) {
	files, err := changesField.Get(ctx, q, r.ID)
	if err != nil {
		return j, err
	}
	accepted := r.AcceptedFiles()
	project.Pending = slices.DeleteFunc(slices.Clone(files), func(f change.Stored) bool { return accepted[f.Name] })
	chosen, err := choose(ctx, r, project.Blobs, files, a)
	if err != nil {
		return j, err
	}
	in, err := InputField.Get(ctx, q, r.ID)
	if err != nil {
		return j, err
	}
	j = journal{Action: accepting, Hunks: map[string][]int{}, Marked: map[string]change.Stored{}}
	var edits []change.Edit
	for _, c := range chosen {
		if c.hunks != nil {
			j.Hunks[c.Name] = c.hunks
		}
		edits = append(edits, change.Edit{Path: c.Path(), Deletes: c.After.Mode == change.Absent, Merge: func(present change.Version) (change.Version, []change.LineRange, error) {
			f, err := c.load(ctx, project.Blobs)
			if err != nil {
				return present, nil, err
			}
			merged, conflicts := in.Merge(f, present)
			if len(conflicts) > 0 && a.Markers {
				if marked, ok := change.Mark(f, present, markerLabel(r.ID)); ok {
					j.Marked[c.Name], err = f.Store(ctx, project.Blobs)
					return marked, nil, err
				}
			}
			return merged, conflicts, nil
		}})
	}
	if j.Plan, err = project.Plan(ctx, edits); err != nil {
		return j, fmt.Errorf("cannot accept task %s: %w; nothing was applied", r.ID, err)
	}
	return j, nil
}

// markerLabel names the squad's side of a conflict.
func markerLabel(id string) string { return "squad task " + id }

// Locate returns the place that the task's project is at now. If that is not the task's, move says so.
func Locate(ctx context.Context, r tasks.Record) (now tasks.Place, move string, err error) {
	if r.Kind == tasks.Conversation {
		return now, "", nil
	}
	// New files would make the folder again, and the change would seem to have arrived.
	if now, err = checkout.Locate(ctx, r.Workspace); errors.Is(err, fs.ErrNotExist) {
		return now, "", fault.NotFound.Errorf(`its project, %s, is gone; move that back, or apply "squadls task diff %s" where it is now`, r.Workspace, r.ID)
	}
	if from, to, departed := checkout.Departure(ctx, r.Workspace, r.Decision.Place, now); err == nil && departed {
		move = fmt.Sprintf("it is for %s, but the project is now on %s", from, to)
	}
	return now, move, err
}

func canAccept(r tasks.Record, force bool) error {
	switch {
	case !r.State.Undecided():
		return r.Cannot("accept")
	case r.Kind == tasks.OwnChanges:
		return fault.WrongState.Errorf("cannot accept task %s: it only reviewed your own changes", r.ID)
	case len(r.Result.Files) == 0:
		return fault.WrongState.Errorf("cannot accept task %s: it is %s, and no files changed", r.ID, r.State)
	case r.State == tasks.Ready || force:
		return nil
	}
	next := fault.Step{
		Commands: fmt.Sprintf(`ask for a new version with "squadls task revise %s TEXT", or take it as it is with "squadls task accept %[1]s --force"`, r.ID),
		Words:    "ask for a revision, or force the accept",
	}
	if r.State == tasks.Vetoed {
		return fault.Vetoed.Errorf("cannot accept task %s: %s\n(%w)", r.ID, strings.Join(r.View().Objections(), "; "), next)
	}
	return fault.WrongState.Errorf("cannot accept task %s: it is %s, so its work is unfinished and not approved\n(%w)", r.ID, r.State, next)
}

// ApplyToCopy merges what has not been accepted of a task into a copy of the user's project, and returns the files that it wrote.
func ApplyToCopy(ctx context.Context, q store.Queries, r tasks.Record, folder change.Folder) (written []string, err error) {
	project := change.Project{Folder: folder, Blobs: q.Blobs(r.ID)}
	j, err := planAccept(ctx, q, r, project, tasks.Acceptance{})
	if err != nil {
		return nil, err
	}
	if len(j.Plan.Conflicts) > 0 {
		return nil, fmt.Errorf("you and the squad both changed %s", j.Plan.Conflicts)
	}
	for _, u := range j.Plan.Updates {
		written = append(written, u.Disk.Path())
	}
	return written, project.Apply(ctx, j.Plan, io.Discard)
}
