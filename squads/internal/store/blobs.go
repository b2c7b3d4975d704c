package store

import (
	"bytes"
	"context"
	"fmt"
)

// Blobs holds the contents of one task's files. It is not for concurrent use.
type Blobs struct {
	q      Queries
	task   string
	stored map[string]bool
}

// Blobs returns the contents of a task's files.
func (q Queries) Blobs(task string) Blobs { return Blobs{q, task, map[string]bool{}} }

// Put stores data under its sum, unless that has been done.
func (b Blobs) Put(ctx context.Context, sum string, data []byte) error {
	if b.stored[sum] {
		return nil
	}
	err := b.q.exec(ctx, `INSERT INTO blobs (task, sum, data) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, b.task, sum, data)
	b.stored[sum] = err == nil
	return err
}

// Get returns what was stored under a sum.
func (b Blobs) Get(ctx context.Context, sum string) (data []byte, err error) {
	err = b.q.each(ctx, `SELECT data FROM blobs WHERE task = $1 AND sum = $2`, []any{b.task, sum}, func(value []byte) error {
		data, b.stored[sum] = bytes.Clone(value), true
		return nil
	})
	if err == nil && data == nil {
		err = fmt.Errorf("the database lacks a file of task %s (%s)", b.task, sum)
	}
	return data, err
}

// Keep deletes all but the wanted.
func (b Blobs) Keep(ctx context.Context, wanted map[string]bool) error {
	var unwanted []string
	err := b.q.each(ctx, `SELECT sum FROM blobs WHERE task = $1`, []any{b.task}, func(sum []byte) error {
		if !wanted[string(sum)] {
			unwanted = append(unwanted, string(sum))
		}
		return nil
	})
	for _, sum := range unwanted {
		if delete(b.stored, sum); err == nil {
			err = b.q.exec(ctx, `DELETE FROM blobs WHERE task = $1 AND sum = $2`, b.task, sum)
		}
	}
	return err
}
