package store

import (
	"context"
	"database/sql"
	"encoding/json"
)

// Queries reads and writes records, inside a transaction or outside one.
type Queries struct {
	db interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
}

// put runs a statement whose last parameter is record, as JSON.
func (q Queries) put(ctx context.Context, record any, statement string, args ...any) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	_, err = q.db.ExecContext(ctx, statement, append(args, string(data))...)
	return err
}

// records runs a query of one JSON column. The result is never nil.
func records[T any](ctx context.Context, q Queries, query string, args ...any) ([]T, error) {
	rows, err := q.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var data sql.RawBytes
		if err := rows.Scan(&data); err != nil {
			return nil, err
		}
		var record T
		if err := json.Unmarshal(data, &record); err != nil {
			return nil, err
		}
		all = append(all, record)
	}
	return all, rows.Err()
}

// first is [records] for a query of at most one row.
func first[T any](ctx context.Context, q Queries, query string, args ...any) (record T, found bool, err error) {
	all, err := records[T](ctx, q, query, args...)
	if len(all) == 0 {
		return record, false, err
	}
	return all[0], true, err
}
