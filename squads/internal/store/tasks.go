package store

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// A TaskRow holds the columns that tasks are looked up by.
type TaskRow struct {
	ID, Workspace, Squad, State string
	Created                     time.Time
	// Version orders all changes to a workspace's tasks, so that a watcher can
	// ask for what it has not seen.
	Version int
}

// Version returns the version of the workspace's latest change.
func (q Queries) Version(ctx context.Context, workspace string) (version int, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT COALESCE(MAX(version), 0) FROM tasks WHERE workspace = $1`, workspace).Scan(&version)
	return version, err
}

// PutTask inserts or replaces a task.
func (q Queries) PutTask(ctx context.Context, row TaskRow, record any) error {
	return q.put(ctx, record, `
		INSERT INTO tasks (id, workspace, state, created, version, squad, record) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET state = excluded.state, version = excluded.version, record = excluded.record`,
		row.ID, row.Workspace, row.State, row.Created.UnixNano(), row.Version, row.Squad)
}

// Task returns the task with this id, in whichever workspace.
func Task[T any](ctx context.Context, q Queries, id string) (record T, found bool, err error) {
	return first[T](ctx, q, `SELECT record FROM tasks WHERE id = $1`, id)
}

// Tasks returns a workspace's tasks, newest first: all, or those in the given states.
func Tasks[T any, State ~string](ctx context.Context, q Queries, workspace string, states ...State) ([]T, error) {
	args, filter := []any{workspace}, ""
	if len(states) > 0 {
		var marks []string
		for _, state := range states {
			args = append(args, string(state))
			marks = append(marks, fmt.Sprintf("$%d", len(args)))
		}
		filter = " AND state IN (" + strings.Join(marks, ", ") + ")"
	}
	return records[T](ctx, q, `SELECT record FROM tasks WHERE workspace = $1`+filter+` ORDER BY created DESC`, args...)
}

// TasksChanged returns the tasks changed after a version, in the order of their last change.
func TasksChanged[T any](ctx context.Context, q Queries, workspace string, after int) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM tasks WHERE workspace = $1 AND version > $2 ORDER BY version`, workspace, after)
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
