package store

import (
	"context"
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
		INSERT INTO tasks (id, workspace, state, created, version, squad, queue, worker, decided, kept, record) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (id) DO UPDATE SET state = excluded.state, version = excluded.version,
			queue = excluded.queue, worker = excluded.worker, decided = excluded.decided, kept = excluded.kept, record = excluded.record`,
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

// TasksWith returns a workspace's tasks that have an attachment of this name.
func TasksWith[T any](ctx context.Context, q Queries, workspace, name string) ([]T, error) {
	return records[T](ctx, q, `
		SELECT t.record FROM attachments a CROSS JOIN tasks t WHERE a.name = $2 AND t.id = a.task AND t.workspace = $1`, q.store.Scope(workspace), name)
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

// PutMessage sets the message at one position of a conversation.
func (q Queries) PutMessage(ctx context.Context, task, conversation string, seq int, record any) error {
	return q.put(ctx, record, `
		INSERT INTO messages (task, conversation, seq, record) VALUES ($1, $2, $3, $4)
		ON CONFLICT (task, conversation, seq) DO UPDATE SET record = excluded.record`, task, conversation, seq)
}

// Messages returns a conversation's messages from one position up to, but not including, another.
func Messages[T any](ctx context.Context, q Queries, task, conversation string, from, to int) ([]T, error) {
	return records[T](ctx, q, `
		SELECT record FROM messages WHERE task = $1 AND conversation = $2 AND seq >= $3 AND seq < $4 ORDER BY seq`,
		task, conversation, from, to)
}

// Attach stores a large part of a task, which listing tasks should not have to read.
func (q Queries) Attach(ctx context.Context, task, name string, record any) error {
	return q.put(ctx, record, `
		INSERT INTO attachments (task, name, record) VALUES ($1, $2, $3)
		ON CONFLICT (task, name) DO UPDATE SET record = excluded.record`, task, name)
}

// Attachment returns what was attached under a name, or the zero value.
func Attachment[T any](ctx context.Context, q Queries, task, name string) (T, error) {
	record, _, err := first[T](ctx, q, `SELECT record FROM attachments WHERE task = $1 AND name = $2`, task, name)
	return record, err
}

// Detach deletes a task's attachments whose names start with a prefix.
func (q Queries) Detach(ctx context.Context, task, prefix string) error {
	return q.exec(ctx, `DELETE FROM attachments WHERE task = $1 AND name LIKE $2`, task, prefix+"%")
}
