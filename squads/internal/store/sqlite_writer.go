package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"golang.org/x/sync/semaphore"
)

// A writer is the one connection through which a process makes its transactions on SQLite. They
// queue here instead of polling for the lock, and their statements are compiled once.
type writer struct {
	db   *sql.DB
	turn *semaphore.Weighted // guards the rest

	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

func newWriter(db *sql.DB) *writer {
	return &writer{db: db, turn: semaphore.NewWeighted(1), statements: map[string]*sql.Stmt{}}
}

// transact heeds ctx while it waits, and before it commits. A statement that did would cost a goroutine.
func (w *writer) transact(ctx context.Context, fn func() error) (err error) {
	if err := w.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.turn.Release(1)
	if w.conn == nil {
		if w.conn, err = w.db.Conn(ctx); err != nil {
			return Explain(err)
		}
	}
	committed := false
	defer func() {
		if !committed {
			_, _ = w.ExecContext(ctx, "ROLLBACK") // There may be nothing to roll back.
		}
	}()
	// A transaction that reads and then writes fails at once if another
	// process wrote in between; one that starts as a writer waits its turn.
	if _, err := w.conn.ExecContext(ctx, "BEGIN IMMEDIATE"); err != nil {
		return Explain(err)
	}
	if err := cmp.Or(fn(), ctx.Err()); err != nil {
		return err
	}
	_, err = w.ExecContext(ctx, "COMMIT")
	committed = err == nil
	return Explain(err)
}

func (w *writer) prepare(query string) (statement *sql.Stmt, err error) {
	if statement = w.statements[query]; statement == nil {
		statement, err = w.conn.PrepareContext(context.Background(), query)
		w.statements[query] = statement
	}
	return statement, err
}

func (w *writer) ExecContext(_ context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := w.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

func (w *writer) QueryContext(_ context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := w.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.Query(args...)
}

func (w *writer) close() (err error) {
	_ = w.turn.Acquire(context.Background(), 1) // That cannot fail.
	defer w.turn.Release(1)
	for _, statement := range w.statements {
		if statement != nil {
			err = errors.Join(err, statement.Close())
		}
	}
	if clear(w.statements); w.conn != nil {
		err = errors.Join(err, w.conn.Close())
	}
	w.conn = nil
	return err
}
