package tasks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
)

// journalAttachment is there from just before an accept or a revert changes the
// project, until the task's record says that it did.
const journalAttachment = "journal"

const accepting, reverting = "accept", "revert"

// A journal is a decision that is being carried out.
type journal struct {
	Action string         `json:"action"`
	Plan   change.Plan    `json:"plan"`
	Place  checkout.Place `json:"place,omitzero"`
	// Move says so, if that is not the place that the task was for.
	Move string `json:"move,omitzero"`
	// Hunks holds all that is accepted afterwards, of the files that then still have more.
	Hunks map[string][]int `json:"hunks,omitzero"`
	// Marked names the files that get conflict markers.
	Marked   []string                `json:"marked,omitzero"`
	Rejoined map[string]rejoinedFile `json:"rejoined,omitzero"`
	// OnDisk stands for Plan in a journal of database format 3.
	OnDisk []change.Stored `json:"onDisk,omitzero"`
}

// maxMergeAttempts bounds how long accepting chases a user who keeps typing.
const maxMergeAttempts = 5

func (l ledger) journalLog(id string) string {
	return filepath.Join(taskFolder(l.home, id), "journal.log")
}

// apply carries out what plan returns, and records it: all of it, or nothing.
func (c *Client) apply(ctx context.Context, l ledger, r record, editor Editor, plan func(change.Project) (journal, error)) (record, error) {
	for attempt := 1; ; attempt++ {
		project := change.Project{Folder: change.Folder(r.Root), Buffers: c.buffers(ctx, r.Root, editor, true), Editor: editor, Blobs: l.Read().Blobs(r.ID)}
		j, err := plan(project)
		if err != nil {
			return record{}, err
		}
		decided, err := l.carryOut(ctx, r.ID, project, j)
		switch typing := errors.Is(err, ErrBufferChanged); {
		case err == nil:
			return decided, nil
		case typing && attempt < maxMergeAttempts && !errors.Is(err, change.ErrNotUndone):
			continue
		case typing:
			err = fault.EditRefused.Errorf("%w; pause typing and try again", err)
		}
		return record{}, fmt.Errorf("cannot %s task %s: %w", j.Action, r.ID, err)
	}
}

func (l ledger) carryOut(ctx context.Context, id string, project change.Project, j journal) (r record, err error) {
	if err := os.MkdirAll(taskFolder(l.home, id), 0o700); err != nil {
		return r, err
	}
	log, err := os.OpenFile(l.journalLog(id), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return r, err
	}
	defer log.Close()
	_, err = l.transact(ctx, id, func(q store.Queries, r *record) error {
		r.Deciding = true
		return q.Attach(ctx, id, journalAttachment, j)
	})
	if err != nil {
		return r, err
	}
	// From here the project may have changed, so the record must follow even if the caller has gone.
	lasting := context.WithoutCancel(ctx)
	if err = project.Apply(ctx, j.Plan, log); err == nil {
		r, err = l.transact(lasting, id, func(q store.Queries, r *record) error { return r.conclude(lasting, q, j, j.Plan.Updates) })
		if err == nil {
			return r, nil
		}
		err = errors.Join(err, project.Undo(lasting, j.Plan))
	}
	if !errors.Is(err, change.ErrNotUndone) {
		// If the journal stays, the next look finds nothing to undo.
		_, _ = l.transact(lasting, id, func(q store.Queries, r *record) error {
			r.Deciding = false
			return q.Detach(lasting, id, journalAttachment)
		})
	}
	return r, err
}

// conclude records the updates of a journal that are done, and ends it.
func (r *record) conclude(ctx context.Context, q store.Queries, j journal, done []change.Update) error {
	a, err := openAccount(ctx, q, r)
	if err != nil {
		return err
	}
	var marked, takenOut []string
	for _, u := range done {
		name := u.Change.Name
		if j.Action == accepting {
			a.accept(u, j.Hunks[name])
		} else {
			if slices.Contains(r.AcceptedEarlier, name) {
				takenOut = append(takenOut, name)
			}
			a.revert(u)
		}
		if slices.Contains(j.Marked, name) {
			marked = append(marked, name)
		}
	}
	if j.Action == reverting && len(done) == len(j.Plan.Updates) {
		for _, name := range slices.AppendSeq(slices.Clone(r.AcceptedEarlier), maps.Keys(a.files)) {
			a.set(name, standing{}) // The user had made some of the change themselves.
		}
		r.unwarn(MarkersWarning)
	}
	if len(marked) > 0 {
		r.warn(MarkersWarning, "resolve the conflict markers in %s", few(marked))
	}
	if len(done) > 0 {
		r.Place = j.Place
		r.warnIf(j.Move != "", MovedWarning, "%s, where it has been accepted", j.Move)
	}
	r.Deciding = false
	r.unwarn(ElsewhereWarning)
	r.warnIf(len(j.Plan.Conflicts) > 0, ConflictWarning, "you and the squad both changed %s, where no markers can go, so that is not accepted", j.Plan.Conflicts)
	r.unwarn("interrupted")
	r.unwarn("unsaved")
	return errors.Join(a.rejoin(ctx, q, takenOut, j.Rejoined), a.close(ctx, q), q.Detach(ctx, r.ID, journalAttachment))
}
