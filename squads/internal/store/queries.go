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
	}
	store *Store
}

func (q Queries) exec(ctx context.Context, statement string, args ...any) error {
	_, err := q.db.ExecContext(ctx, statement, args...)
	return Explain(err)
}

// put runs a statement whose last parameter is record, as JSON.
func (q Queries) put(ctx context.Context, record any, statement string, args ...any) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return q.exec(ctx, statement, append(args, string(data))...)
}

// each runs a query of one column. use must not keep the value.
func (q Queries) each(ctx context.Context, query string, args []any, use func(value []byte) error) error {
	rows, err := q.db.QueryContext(ctx, query, args...)
	if err != nil {
		return Explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		var value sql.RawBytes
		if err := rows.Scan(&value); err != nil {
			return err
		}
		if err := use(value); err != nil {
			return err
		}
	}
	return Explain(rows.Err())
}

// records runs a query of one JSON column. With no error, the result is not nil.
func records[T any](ctx context.Context, q Queries, query string, args ...any) ([]T, error) {
	all := []T{}
	err := q.each(ctx, query, args, func(data []byte) error {
		all = append(all, *new(T))
		return json.Unmarshal(data, &all[len(all)-1])
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// first is [records] for a query of at most one row.
func first[T any](ctx context.Context, q Queries, query string, args ...any) (record T, found bool, err error) {
	all, err := records[T](ctx, q, query, args...)
	if len(all) == 0 {
		return record, false, err
	}
	return all[0], true, err
}

// texts runs a query of one column of text.
func (q Queries) texts(ctx context.Context, query string, args ...any) (all []string, err error) {
	err = q.each(ctx, query, args, func(value []byte) error {
		all = append(all, string(value))
		return nil
	})
	return all, err
}
