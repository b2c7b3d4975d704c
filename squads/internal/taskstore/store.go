// Package taskstore keeps tasks' records. Clients and workers change a task only
// through it, so that each change is atomic, with its events, and reaches every watcher.
package taskstore

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"squadls/internal/fault"
	"squadls/squads/internal/ipc"
	"squadls/squads/internal/store"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// A Store is the stored tasks of a home.
type Store struct {
	DB        *store.Store
	Home, URL string
	// Redact hides the secrets in an event of a workspace's task.
	Redact func(workspace, text string) string
}

// Open opens the database at a Postgres URL or, with none, the one in the home.
func Open(ctx context.Context, source settings.Source, url string) (Store, error) {
	db, err := store.Open(ctx, source.Home, url)
	return Store{DB: db, Home: source.Home, URL: url, Redact: func(workspace, text string) string {
		now, _ := source.Current(workspace) // A broken config comes with the default policy.
		return now.Policy.Redact(text)
	}}, err
}

// Folder holds a task's work folder, and files that are made to be opened.
func Folder(home, id string) string { return filepath.Join(home, "tasks", id) }

// Runtime returns the runtime folder of a workspace.
func (s Store) Runtime(workspace string) ipc.Folder {
	return ipc.ForWorkspace(s.Home, workspace, s.URL)
}

// Get returns a task by its id, in any letter case.
func (s Store) Get(ctx context.Context, id string) (tasks.Record, error) {
	return find(ctx, s.DB.Read(), id)
}

func normalID(id string) string {
	return strings.ToLower(strings.TrimSpace(strings.ReplaceAll(id, "\x00", "")))
}

func find(ctx context.Context, q store.Queries, id string) (tasks.Record, error) {
	r, found, err := store.Task[tasks.Record](ctx, q, normalID(id))
	if err == nil && !found {
		err = fault.NotFound.Errorf("there is no task %q (%w)", id, fault.Step{Commands: `see "squadls task list"`, Words: "see the list of tasks"})
	}
	return r, err
}

// Owns reports whether a task was delegated from this home.
func (s Store) Owns(r tasks.Record) bool { return scope(r) == s.DB.Scope(r.Workspace) }

func scope(r tasks.Record) string { return cmp.Or(r.Scope, r.Workspace) }

// Active returns a workspace's active tasks, newest first.
func (s Store) Active(ctx context.Context, workspace string) ([]tasks.Record, error) {
	return store.Tasks[tasks.Record](ctx, s.DB.Read(), workspace, tasks.ActiveStates...)
}

// An Edit changes a task's record, and may write more in the same transaction.
type Edit func(ctx context.Context, q store.Queries, r *tasks.Record) error

// NoEdit is the edit that changes nothing.
func NoEdit(context.Context, store.Queries, *tasks.Record) error { return nil }

// Set returns an edit of the record alone.
func Set(edit func(*tasks.Record)) Edit {
	return func(_ context.Context, _ store.Queries, r *tasks.Record) error {
		edit(r)
		return nil
	}
}

// Create stores a new task under a free id, and then applies an edit.
func (s Store) Create(ctx context.Context, r tasks.Record, edit Edit) (tasks.Record, error) {
	if s.DB.Pool != nil {
		r.Scope = s.DB.Scope(r.Workspace)
	}
	err := s.DB.WriteIn(ctx, scope(r), func(q store.Queries) (err error) {
		// Ids are unique across scopes, so those of new tasks are chosen one at a time.
		if err := q.LockIDs(ctx); err != nil {
			return err
		}
		for length, taken := 4, true; taken; length++ {
			r.ID = tasks.NewID(length)
			if taken, err = q.HasTask(ctx, r.ID); err != nil {
				return err
			}
		}
		if err := s.save(ctx, q, &r); err != nil { // What the edit attaches refers to it.
			return err
		}
		if err := edit(ctx, q, &r); err != nil {
			return err
		}
		return s.save(ctx, q, &r)
	})
	if err == nil {
		s.notify(r)
	}
	return r, err
}

// Update changes a task's record.
func (s Store) Update(ctx context.Context, id string, edit func(*tasks.Record)) (tasks.Record, error) {
	return s.Transact(ctx, id, Set(edit))
}

// Transact applies edits to a task, all or none.
func (s Store) Transact(ctx context.Context, id string, edits ...Edit) (r tasks.Record, err error) {
	err = s.DB.WriteTask(ctx, normalID(id), func(q store.Queries) error {
		if r, err = find(ctx, q, id); err != nil {
			return err
		}
		for _, edit := range edits {
			if err := edit(ctx, q, &r); err != nil {
				return err
			}
		}
		return s.save(ctx, q, &r)
	})
	if err == nil {
		s.notify(r)
	}
	return r, err
}

func (s Store) save(ctx context.Context, q store.Queries, r *tasks.Record) error {
	events, err := r.Flush()
	if err != nil {
		return err
	}
	latest, err := q.Version(ctx, scope(*r))
	if err != nil {
		return err
	}
	r.Version, r.Updated = latest+1, time.Now()
	row := store.TaskRow{ID: r.ID, Scope: scope(*r), Squad: r.Squad, State: string(r.State), Created: r.Created, Version: r.Version, Kept: r.Kept()}
	switch {
	case r.State.Active():
		row.Queue, row.Worker = r.Attempt.Queue, r.Attempt.Worker
	case !r.State.Undecided() && !r.Decision.Expired:
		row.Decided = r.Updated
	}
	if err := q.PutTask(ctx, row, r); err != nil {
		return err
	}
	for _, event := range events {
		if event.Kind != tasks.StateEvent {
			event.Text = s.Redact(r.Workspace, event.Text)
		}
		if err := q.AddEvent(ctx, r.ID, event.Seq, r.Version, event); err != nil {
			return err
		}
	}
	return q.Notify(ctx, scope(*r))
}

// notify tells the watchers on this machine of a change. On Postgres, saving it has told all.
func (s Store) notify(r tasks.Record) {
	if s.DB.Pool == nil {
		s.Runtime(r.Workspace).Notify()
	}
}

// Listen calls wake whenever a workspace's tasks may have changed, until ctx ends.
func (s Store) Listen(ctx context.Context, workspace string, wake func()) {
	if s.DB.Pool == nil {
		s.Runtime(workspace).Listen(ctx, wake)
	} else {
		s.DB.Listen(ctx, s.DB.Scope(workspace), wake)
	}
}
