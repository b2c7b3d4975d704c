package proposal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"squadls/internal/fault"
	"squadls/internal/shorten"
	"squadls/squads/editors"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// journalField is there from just before an accept or a revert changes the
// project, until the task's record says that it did.
const journalField store.Field[journal] = "journal"

const accepting, reverting = "accept", "revert"

// A journal is a decision that is being carried out.
type journal struct {
	Action string      `json:"action"`
	Plan   change.Plan `json:"plan"`
	Place  tasks.Place `json:"place,omitzero"`
	// Move says so, if that is not the place that the task was for.
	Move string `json:"move,omitzero"`
	// Hunks holds all that is accepted afterwards, of the files that then still have more.
	Hunks map[string][]int `json:"hunks,omitzero"`
	// Marked holds the squad's own change to each file that gets conflict markers.
	Marked   map[string]change.Stored `json:"marked,omitzero"`
	Rejoined map[string]rejoinedFile  `json:"rejoined,omitzero"`
}

// maxMergeAttempts bounds how long accepting chases a user who keeps typing.
const maxMergeAttempts = 5

func journalLog(home, id string) string {
	return filepath.Join(taskstore.Folder(home, id), "journal.log")
}

// apply carries out what plan returns, and records it: all of it, or nothing.
func apply(ctx context.Context, s taskstore.Store, r tasks.Record, editor tasks.Editor, plan func(change.Project) (journal, error)) (tasks.Record, error) {
	for attempt := 1; ; attempt++ {
		project := change.Project{Folder: change.Folder(r.Workspace), Buffers: editors.Buffers(ctx, s.Home, r.Workspace, editor, true), Editor: editor, Blobs: s.DB.Read().Blobs(r.ID)}
		j, err := plan(project)
		if err != nil {
			return tasks.Record{}, err
		}
		decided, err := applyDecision(ctx, s, r.ID, project, j)
		switch typing := errors.Is(err, tasks.ErrBufferChanged); {
		case err == nil:
			return decided, nil
		case typing && attempt < maxMergeAttempts && !errors.Is(err, change.ErrNotUndone):
			continue
		case typing:
			err = fault.EditRefused.Errorf("%w; pause typing and try again", err)
		}
		return tasks.Record{}, fmt.Errorf("cannot %s task %s: %w", j.Action, r.ID, err)
	}
}

func applyDecision(ctx context.Context, s taskstore.Store, id string, project change.Project, j journal) (r tasks.Record, err error) {
	if err := os.MkdirAll(taskstore.Folder(s.Home, id), 0o700); err != nil {
		return r, err
	}
	log, err := os.OpenFile(journalLog(s.Home, id), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return r, err
	}
	defer log.Close()
	_, err = s.Transact(ctx, id, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		r.Decision.Underway = true
		return journalField.Put(ctx, q, id, j)
	})
	if err != nil {
		return r, err
	}
	// From here the project may have changed, so the record must follow even if the caller has gone.
	lasting := context.WithoutCancel(ctx)
	if err = project.Apply(ctx, j.Plan, log); err == nil {
		r, err = s.Transact(lasting, id, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
			return conclude(ctx, q, r, j, j.Plan.Updates)
		})
		if err == nil {
			return r, nil
		}
		err = errors.Join(err, project.Undo(lasting, j.Plan))
	}
	if !errors.Is(err, change.ErrNotUndone) {
		// If the journal stays, the next look finds nothing to undo.
		_, _ = s.Transact(lasting, id, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
			r.Decision.Underway = false
			return journalField.Delete(ctx, q, id)
		})
	}
	return r, err
}

// conclude records the updates of a journal that are done, and ends it.
func conclude(ctx context.Context, q store.Queries, r *tasks.Record, j journal, done []change.Update) error {
	a, err := openAccount(ctx, q, r)
	if err != nil {
		return err
	}
	var marked, takenOut []string
	for _, u := range done {
		name := u.Change.Name
		if j.Action == accepting {
			a.accept(u, j.Hunks[name], j.Marked[name])
		} else {
			if slices.Contains(r.Decision.Earlier, name) {
				takenOut = append(takenOut, name)
			}
			a.revert(u)
		}
		if _, ok := j.Marked[name]; ok {
			marked = append(marked, name)
		}
	}
	if j.Action == reverting && len(done) == len(j.Plan.Updates) {
		for _, name := range slices.AppendSeq(slices.Clone(r.Decision.Earlier), maps.Keys(a.files)) {
			a.set(name, standing{}) // The user had made some of the change themselves.
		}
		r.Unwarn(tasks.MarkersWarning)
	}
	if len(marked) > 0 {
		r.Warn(tasks.MarkersWarning, "resolve the conflict markers in %s", shorten.List(marked))
	}
	if len(done) > 0 {
		r.Decision.Place = j.Place
		r.WarnIf(j.Move != "", tasks.MovedWarning, "%s, where it has been accepted", j.Move)
	}
	r.Decision.Underway = false
	r.Unwarn(tasks.ElsewhereWarning)
	noteConflicts(r, j.Plan.Conflicts, ", where no markers can go, so that is not accepted")
	r.Unwarn(tasks.InterruptedWarning)
	r.Unwarn(tasks.UnsavedWarning)
	return errors.Join(a.rejoin(ctx, q, takenOut, j.Rejoined), a.close(ctx, q), journalField.Delete(ctx, q, r.ID))
}
