package store

import (
	"context"
	"time"
)

// now is in milliseconds on the database's clock, which is the one that all workers share.
const now = `CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)`

// Register records a worker of a queue as alive. A fleet needs Postgres.
func (q Queries) Register(ctx context.Context, worker, queue string) error {
	return q.exec(ctx, `INSERT INTO workers (name, queue, heartbeat) VALUES ($1, $2, `+now+`)`, worker, queue)
}

// Renew extends a worker's lease. It reports false if the worker has been evicted.
func (q Queries) Renew(ctx context.Context, worker string) (registered bool, err error) {
	_, registered, err = first[int](ctx, q, `UPDATE workers SET heartbeat = `+now+` WHERE name = $1 RETURNING '1'`, worker)
	return registered, err
}

// Evict frees a worker's tasks for others.
func (q Queries) Evict(ctx context.Context, worker string) error {
	return q.exec(ctx, `DELETE FROM workers WHERE name = $1`, worker)
}

// EvictExpired evicts a queue's workers that have not renewed their lease, and names them.
func (q Queries) EvictExpired(ctx context.Context, queue string, lease time.Duration) ([]string, error) {
	return records[string](ctx, q, `DELETE FROM workers WHERE queue = $1 AND heartbeat < `+now+` - $2 RETURNING to_json(name)`, queue, lease.Milliseconds())
}

// Workers names the workers of a queue, or of all if that is empty, that have had a heartbeat within a time.
func (q Queries) Workers(ctx context.Context, queue string, within time.Duration) ([]string, error) {
	return records[string](ctx, q, `SELECT to_json(name) FROM workers WHERE $1 IN (queue, '') AND heartbeat >= `+now+` - $2`, queue, within.Milliseconds())
}

// Claimed returns a worker's active tasks, newest first.
func Claimed[T any](ctx context.Context, q Queries, queue, worker string) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM tasks WHERE queue <> '' AND queue = $1 AND worker = $2 ORDER BY created DESC`, queue, worker)
}

// Unclaimed returns a queue's oldest tasks that no worker has begun.
func Unclaimed[T any](ctx context.Context, q Queries, queue string, limit int) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM tasks WHERE queue <> '' AND queue = $1 AND worker = '' ORDER BY created LIMIT $2`, queue, limit)
}

// Orphans returns a queue's tasks whose worker has been evicted.
func Orphans[T any](ctx context.Context, q Queries, queue string) ([]T, error) {
	return records[T](ctx, q, `
		SELECT record FROM tasks WHERE queue <> '' AND queue = $1 AND worker > ''
		AND NOT EXISTS (SELECT 1 FROM workers WHERE name = tasks.worker) ORDER BY created`, queue)
}
