package tasks

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
)

// A ledger is the stored tasks of a home. Clients and workers change tasks only
// through it, so that each change is atomic and reaches every watcher.
type ledger struct {
	*store.Store
	home   string
	url    string
	redact func(workspace, text string) string
}

func openLedger(ctx context.Context, options Options, url string) (ledger, error) {
	s, err := store.Open(ctx, options.Home, url)
	return ledger{s, options.Home, url, options.redact}, err
}

// taskFolder holds a task's checkout, and files that are made to be opened.
func taskFolder(home, id string) string { return filepath.Join(home, "tasks", id) }

func checkoutFolder(home, id string) string { return filepath.Join(taskFolder(home, id), "checkout") }

func (l ledger) station(workspace string) station { return stationOf(l.home, workspace, l.url) }

func (l ledger) get(ctx context.Context, id string) (record, error) {
	return find(ctx, l.Read(), id)
}

func normalID(id string) string {
	return strings.ToLower(strings.TrimSpace(strings.ReplaceAll(id, "\x00", "")))
}

func find(ctx context.Context, q store.Queries, id string) (record, error) {
	r, found, err := store.Task[record](ctx, q, normalID(id))
	if err == nil && !found {
		err = fault.NotFound.Errorf("there is no task %q (%w)", id, fault.Step{Commands: `see "squadls task list"`, Words: "see the list of tasks"})
	}
	return r, err
}

func (l ledger) changes(ctx context.Context, id string) ([]change.File, error) {
	stored, err := l.storedChanges(ctx, id)
	if err != nil {
		return nil, err
	}
	return change.LoadAll(ctx, l.Read().Blobs(id), stored)
}

func (l ledger) storedChanges(ctx context.Context, id string) ([]change.Stored, error) {
	return store.Attachment[[]change.Stored](ctx, l.Read(), id, changesAttachment)
}

func (l ledger) active(ctx context.Context, workspace string) ([]record, error) {
	return store.Tasks[record](ctx, l.Read(), workspace, activeStates...)
}

// update changes a task's record.
func (l ledger) update(ctx context.Context, id string, edit func(*record)) (record, error) {
	return l.transact(ctx, id, func(_ store.Queries, r *record) error {
		edit(r)
		return nil
	})
}

// transact changes a task's record, and whatever else edit writes, all or nothing.
func (l ledger) transact(ctx context.Context, id string, edit func(store.Queries, *record) error) (r record, err error) {
	err = l.WriteTask(ctx, normalID(id), func(q store.Queries) error {
		if r, err = find(ctx, q, id); err != nil {
			return err
		}
		if err := edit(q, &r); err != nil {
			return err
		}
		return l.save(ctx, q, &r)
	})
	if err == nil {
		l.ring(r)
	}
	return r, err
}

// ring tells the watchers on this machine of a change. On Postgres, saving it has told all.
func (l ledger) ring(r record) {
	if l.Pool == nil {
		l.station(r.Root).ring()
	}
}

// listen calls wake whenever a workspace's tasks may have changed, until ctx ends.
func (l ledger) listen(ctx context.Context, workspace string, wake func()) {
	if l.Pool == nil {
		l.station(workspace).listenToBell(ctx, wake)
	} else {
		l.Listen(ctx, l.Scope(workspace), wake)
	}
}

func (l ledger) save(ctx context.Context, q store.Queries, r *record) error {
	latest, err := q.Version(ctx, r.scope())
	if err != nil {
		return err
	}
	r.Version, r.Updated = latest+1, time.Now()
	row := store.TaskRow{ID: r.ID, Scope: r.scope(), Squad: r.Squad, State: string(r.State), Created: r.Created, Version: r.Version, Kept: r.kept()}
	switch {
	case r.State.Active():
		row.Queue, row.Worker = r.Queue, r.Worker
	case !r.State.Undecided() && !r.Expired:
		row.Decided = r.Updated
	}
	if err := q.PutTask(ctx, row, r); err != nil {
		return err
	}
	for _, event := range r.unsaved {
		if event.Kind != "state" {
			event.Text = l.redact(r.Root, event.Text)
		}
		if err := q.AddEvent(ctx, r.ID, event.Seq, r.Version, event); err != nil {
			return err
		}
	}
	r.unsaved = nil
	return q.Notify(ctx, r.scope())
}
