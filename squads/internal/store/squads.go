package store

import (
	"context"
	"time"
)

// AddSquad inserts a squad.
func (q Queries) AddSquad(ctx context.Context, slug string, record any) error {
	return q.put(ctx, record, `INSERT INTO squads (slug, created, record) VALUES ($1, $2, $3)`, slug, time.Now().UnixNano())
}

// Squads returns the squads of all projects, oldest first.
func Squads[T any](ctx context.Context, q Queries) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM squads ORDER BY created`)
}
