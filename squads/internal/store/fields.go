package store

import "context"

// A Field names a part of a task that is too large to read and save with its record.
type Field[T any] string

// Get returns a task's field, or the zero value if it has none.
func (f Field[T]) Get(ctx context.Context, q Queries, task string) (T, error) {
	value, _, err := first[T](ctx, q, `SELECT record FROM attachments WHERE task = $1 AND name = $2`, task, string(f))
	return value, err
}

// Put sets a task's field.
func (f Field[T]) Put(ctx context.Context, q Queries, task string, value T) error {
	return q.put(ctx, value, `
		INSERT INTO attachments (task, name, record) VALUES ($1, $2, $3)
		ON CONFLICT (task, name) DO UPDATE SET record = excluded.record`, task, string(f))
}

// Delete removes a task's field, with all whose names start with this one's.
func (f Field[T]) Delete(ctx context.Context, q Queries, task string) error {
	return q.exec(ctx, `DELETE FROM attachments WHERE task = $1 AND name LIKE $2`, task, string(f)+"%")
}

// Copy gives another task the field, with all whose names start with this one's.
func (f Field[T]) Copy(ctx context.Context, q Queries, from, to string) error {
	return q.exec(ctx, `
		INSERT INTO attachments (task, name, record) SELECT CAST($2 AS TEXT), name, record FROM attachments WHERE task = $1 AND name LIKE $3`, from, to, string(f)+"%")
}

// Holders returns the ids of a workspace's tasks that have the field.
func (f Field[T]) Holders(ctx context.Context, q Queries, workspace string) ([]string, error) {
	return q.texts(ctx, `
		SELECT t.id FROM attachments a CROSS JOIN tasks t WHERE a.name = $2 AND t.id = a.task AND t.workspace = $1`, q.store.Scope(workspace), string(f))
}
