package tasks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
)

// Accept merges a task's change into the user's project: all that was asked
// for, or nothing. The editor may be nil.
func (c *Client) Accept(ctx context.Context, id string, a Acceptance, editor Editor) (Task, error) {
	return c.decide(ctx, id, func(l ledger, r record) (Task, error) {
		if err := r.canAccept(a.Force); err != nil {
			return Task{}, err
		}
		place, move, err := r.whereNow(ctx)
		if err != nil {
			return Task{}, fmt.Errorf("cannot accept task %s: %w", r.ID, err)
		}
		if move != "" && !a.Force {
			return Task{}, l.refuse(ctx, r, move, nil, fault.Step{
				Commands: fmt.Sprintf(`switch back, or take it here with "squadls task accept %s --force"`, r.ID),
				Words:    "switch back, or accept it here anyway",
			})
		}
		accepted, err := c.apply(ctx, l, r, editor, func(project change.Project) (journal, error) {
			j, err := l.planAccept(ctx, r, project, a)
			if j.Place, j.Move = place, move; err != nil || len(j.Plan.Conflicts) == 0 || a.Markers && len(j.Plan.Updates) > 0 {
				return j, err
			}
			return j, l.refuse(ctx, r, move, j.Plan.Conflicts, waysOut(r.ID, a))
		})
		if accepted.State == Accepted {
			removeLater(l.home, checkoutFolder(l.home, r.ID))
		}
		return accepted.public(), err
	})
}

func waysOut(id string, a Acceptance) fault.Step {
	if a.Markers {
		return fault.Step{
			Commands: fmt.Sprintf(`markers go only into text files; ask for a new version with "squadls task revise %s TEXT"`, id),
			Words:    "markers go only into text files; ask for a revision",
		}
	}
	return fault.Step{
		Commands: fmt.Sprintf(`write both versions into the files with "squadls task accept %s --markers", or ask for a new one with "squadls task revise %[1]s TEXT"`, id),
		Words:    "accept it with conflict markers, or ask for a revision",
	}
}

// refuse notes on the task why an accept was refused, and returns that as an error.
func (l ledger) refuse(ctx context.Context, r record, move string, conflicts change.Conflicts, next fault.Step) error {
	kind, cause := fault.WrongState, move
	if len(conflicts) > 0 {
		kind, cause = fault.Conflict, "you and the squad both changed "+conflicts.String()
	}
	_, err := l.update(ctx, r.ID, func(r *record) {
		r.warnIf(move != "", ElsewhereWarning, "%s", move)
		r.warnIf(len(conflicts) > 0, ConflictWarning, "you and the squad both changed %s", conflicts)
	})
	return errors.Join(kind.Errorf("cannot accept task %s: %s; nothing was applied\n(%w)", r.ID, cause, next), err)
}

func (l ledger) planAccept(ctx context.Context, r record, project change.Project, a Acceptance) (j journal, err error) {
	files, err := l.storedChanges(ctx, r.ID)
	if err != nil {
		return j, err
	}
	chosen, err := r.choose(ctx, project.Blobs, files, a)
	if err != nil {
		return j, err
	}
	in, err := store.Attachment[input](ctx, l.Read(), r.ID, inputAttachment)
	if err != nil {
		return j, err
	}
	j = journal{Action: accepting, Hunks: map[string][]int{}}
	var edits []change.Edit
	for _, c := range chosen {
		if c.hunks != nil {
			j.Hunks[c.Name] = c.hunks
		}
		edits = append(edits, change.Edit{Path: c.Path(), Deletes: c.After.Mode == change.Absent, Merge: func(present change.Version) (change.Version, []change.LineRange, error) {
			f, err := c.load(ctx, project.Blobs)
			merged, conflicts := in.merge(f, present)
			if len(conflicts) > 0 && a.Markers {
				if marked, ok := change.Mark(f, present, "squad task "+r.ID); ok {
					j.Marked = append(j.Marked, c.Name)
					return marked, nil, err
				}
			}
			return merged, conflicts, err
		}})
	}
	if j.Plan, err = project.Plan(ctx, edits); err != nil {
		return j, fmt.Errorf("cannot accept task %s: %w; nothing was applied", r.ID, err)
	}
	return j, nil
}

// whereNow returns the place that the task's project is at now. If that is not the task's, move says so.
func (r record) whereNow(ctx context.Context) (now checkout.Place, move string, err error) {
	if r.Conversation {
		return now, "", nil
	}
	// New files would make the folder again, and the change would seem to have arrived.
	if now, err = checkout.Locate(ctx, r.Root); errors.Is(err, fs.ErrNotExist) {
		return now, "", fault.NotFound.Errorf(`its project, %s, is gone; move that back, or apply "squadls task diff %s" where it is now`, r.Root, r.ID)
	}
	if from, to, departed := r.Place.Departure(ctx, r.Root, now); err == nil && departed {
		move = fmt.Sprintf("it is for %s, but the project is now on %s", from, to)
	}
	return now, move, err
}

func (r record) canAccept(force bool) error {
	switch {
	case !r.State.Undecided():
		return r.cannot("accept")
	case r.OwnChanges:
		return fault.WrongState.Errorf("cannot accept task %s: it only reviewed your own changes", r.ID)
	case len(r.Files) == 0:
		return fault.WrongState.Errorf("cannot accept task %s: it is %s, and no files changed", r.ID, r.State)
	case r.State == Ready || force:
		return nil
	}
	next := fault.Step{
		Commands: fmt.Sprintf(`ask for a new version with "squadls task revise %s TEXT", or take it as it is with "squadls task accept %[1]s --force"`, r.ID),
		Words:    "ask for a revision, or force the accept",
	}
	if r.State == Vetoed {
		return fault.Vetoed.Errorf("cannot accept task %s: %s\n(%w)", r.ID, strings.Join(r.Objections(), "; "), next)
	}
	return fault.WrongState.Errorf("cannot accept task %s: it is %s, so its work is unfinished and not approved\n(%w)", r.ID, r.State, next)
}
