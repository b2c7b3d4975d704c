package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// A TaskRow holds the columns that tasks are looked up by.
type TaskRow struct {
	ID, Scope, Squad, State string
	Queue, Worker           string // of an active task, if it is for a fleet
	Created                 time.Time
	Decided                 time.Time // zero unless its results are to go some day
	Kept                    bool      // its agents' notes count for later tasks
	// Version orders all changes to a workspace's tasks, so that a watcher can
	// ask for what it has not seen.
	Version int
}

// Version returns the version of a scope's latest change.
func (q Queries) Version(ctx context.Context, scope string) (int, error) {
	version, _, err := first[int](ctx, q, `SELECT CAST(COALESCE(MAX(version), 0) AS TEXT) FROM tasks WHERE workspace = $1`, scope)
	return version, err
}

// LockIDs keeps other transactions from choosing an id until this one ends.
func (q Queries) LockIDs(ctx context.Context) error {
	if q.store.Pool == nil {
		return nil
	}
	return q.exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('squadls ids', 0))`)
}

// PutTask inserts or replaces a task.
func (q Queries) PutTask(ctx context.Context, row TaskRow, record any) error {
	var decided int64
	if !row.Decided.IsZero() {
		decided = row.Decided.UnixNano()
	}
	return q.put(ctx, record, `
		INSERT INTO tasks (id, workspace, state, created, version, squad, queue, worker, decided_at, kept, record) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (id) DO UPDATE SET state = excluded.state, version = excluded.version,
			queue = excluded.queue, worker = excluded.worker, decided_at = excluded.decided_at, kept = excluded.kept, record = excluded.record`,
		row.ID, row.Scope, row.State, row.Created.UnixNano(), row.Version, row.Squad, row.Queue, row.Worker, decided, row.Kept)
}

// Task returns the task with this id, in whichever workspace.
func Task[T any](ctx context.Context, q Queries, id string) (record T, found bool, err error) {
	return first[T](ctx, q, `SELECT record FROM tasks WHERE id = $1`, id)
}

// HasTask reports whether there is a task with this id, in whichever workspace.
func (q Queries) HasTask(ctx context.Context, id string) (bool, error) {
	_, found, err := first[int](ctx, q, `SELECT '1' FROM tasks WHERE id = $1`, id)
	return found, err
}

// Tasks returns a workspace's tasks that are in one of the states, newest first.
func Tasks[T any, State ~string](ctx context.Context, q Queries, workspace string, states ...State) ([]T, error) {
	args, marks := []any{q.store.Scope(workspace)}, []string{}
	for _, state := range states {
		args = append(args, string(state))
		marks = append(marks, fmt.Sprintf("$%d", len(args)))
	}
	// The + keeps SQLite from reading all of the workspace's tasks to save a sort.
	return records[T](ctx, q, `SELECT record FROM tasks WHERE workspace = $1 AND state IN (`+strings.Join(marks, ", ")+`) ORDER BY +created DESC`, args...)
}

// NewestTasks returns a workspace's latest tasks, newest first.
func NewestTasks[T any](ctx context.Context, q Queries, workspace string, limit int) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM tasks WHERE workspace = $1 ORDER BY created DESC LIMIT $2`, q.store.Scope(workspace), limit)
}

// EachTask calls use with every task of this home, in whichever workspace.
func EachTask[T any](ctx context.Context, q Queries, use func(T)) error {
	const query = `SELECT record FROM tasks WHERE substr(workspace, 1, length(CAST($1 AS TEXT))) = $1`
	return q.each(ctx, query, []any{q.store.owner}, func(data []byte) error {
		var record T
		err := json.Unmarshal(data, &record)
		if err == nil {
			use(record)
		}
		return err
	})
}

// TasksChanged returns the tasks changed after a version, in the order of their last change.
func TasksChanged[T any](ctx context.Context, q Queries, workspace string, after int) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM tasks WHERE workspace = $1 AND version > $2 ORDER BY version`, q.store.Scope(workspace), after)
}

// AddEvent appends to a task's log, as part of the change with this version.
func (q Queries) AddEvent(ctx context.Context, task string, seq, version int, record any) error {
	return q.put(ctx, record, `INSERT INTO events (task, seq, version, record) VALUES ($1, $2, $3, $4)`, task, seq, version)
}

// Events returns a task's log after a sequence number.
func Events[T any](ctx context.Context, q Queries, task string, after int) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM events WHERE task = $1 AND seq > $2 ORDER BY seq`, task, after)
}

// EventsChanged returns what a task logged after one version, up to another.
func EventsChanged[T any](ctx context.Context, q Queries, task string, after, upTo int) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM events WHERE task = $1 AND version > $2 AND version <= $3 ORDER BY version, seq`, task, after, upTo)
}
