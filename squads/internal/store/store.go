// Package store keeps squads and tasks in one database that every squadls
// process of a user shares: SQLite in their home, or Postgres. It holds all the
// SQL, and treats the records themselves as JSON that its callers define.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"squadls/squads/internal/store/format4"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// A Store is the open database. The workflow engine keeps its own tables in it.
type Store struct {
	DB   *sql.DB
	Pool *pgxpool.Pool // nil for SQLite
	// Name says which database this is, with no password.
	Name string
	// owner sets this home's workspaces apart from other machines' at the same paths.
	owner  string
	file   fs.FileInfo // SQLite's, as it was opened
	writer *writer     // SQLite's
	format int64       // the latest migration that this build knows
}

// Open opens the database at a Postgres URL or, with none, the one in home. It
// creates and migrates it as needed.
func Open(ctx context.Context, home, url string) (s *Store, err error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the squadls home (SQUADLS_HOME chooses another place): %w", err)
	}
	if url == "" {
		s, err = openSQLite(home)
	} else {
		s, err = openPostgres(ctx, home, url)
	}
	if err != nil {
		return nil, err
	}
	if err := s.Migrating(ctx, func() error { return s.migrate(ctx) }); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", s.Name, Explain(err)), s.Close())
	}
	return s, nil
}

// Migrating runs fn while no other process is creating or altering tables.
func (s *Store) Migrating(ctx context.Context, fn func() error) error {
	if s.Pool != nil {
		return s.migratingPostgres(ctx, fn)
	}
	return s.migratingSQLite(ctx, fn)
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	dialect := goose.DialectSQLite3
	if s.Pool != nil {
		dialect = goose.DialectPostgres
	}
	convert := func(ctx context.Context, tx *sql.Tx) error { return format4.Migrate(ctx, tx, s.Pool != nil) }
	provider, err := goose.NewProvider(dialect, s.DB, files, goose.WithGoMigrations(goose.NewGoMigration(4, &goose.GoFunc{RunTx: convert}, nil)))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if s.format = known; err != nil || stored >= known {
		return errors.Join(err, s.refuse(stored))
	}
	_, err = provider.Up(ctx)
	return err
}

// Current fails if a newer squadls has migrated the database since it was opened.
// This build would drop what it does not know from each record that it saves.
func (s *Store) Current(ctx context.Context) error {
	stored, _, err := first[int64](ctx, s.Read(), `SELECT CAST(MAX(version_id) AS TEXT) FROM goose_db_version`)
	return errors.Join(err, s.refuse(stored))
}

func (s *Store) refuse(stored int64) error {
	if stored <= s.format {
		return nil
	}
	return fmt.Errorf("a newer squadls has upgraded the database (format %d; this build knows %d): upgrade squadls here too, and restart it", stored, s.format)
}

// Close closes the database.
func (s *Store) Close() error {
	if s.Pool == nil {
		return errors.Join(s.writer.close(), s.DB.Close())
	}
	defer s.Pool.Close()
	return s.DB.Close()
}

// Scope returns what the tasks of one of this home's workspaces are filed under.
func (s *Store) Scope(workspace string) string { return s.owner + workspace }

// Read returns queries that each see the latest commit.
func (s *Store) Read() Queries { return Queries{s.DB, s} }

// Write runs fn in a transaction that excludes all other writers of squads.
func (s *Store) Write(ctx context.Context, fn func(Queries) error) error {
	return s.WriteIn(ctx, "squads", fn)
}

// WriteIn runs fn in a transaction that excludes all other writers of a scope's tasks.
func (s *Store) WriteIn(ctx context.Context, scope string, fn func(Queries) error) error {
	return s.write(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, scope, fn)
}

// WriteTask is [Store.WriteIn] for the scope of a task.
func (s *Store) WriteTask(ctx context.Context, id string, fn func(Queries) error) error {
	return s.write(ctx, `SELECT pg_advisory_xact_lock(hashtextextended(workspace, 0)) FROM tasks WHERE id = $1`, id, fn)
}

// write needs the lock on Postgres alone: SQLite has one writer at a time.
func (s *Store) write(ctx context.Context, lock, key string, fn func(Queries) error) error {
	if s.Pool == nil {
		return s.writer.transact(ctx, func() error { return fn(Queries{s.writer, s}) })
	}
	tx, err := s.DB.BeginTx(ctx, nil)
	if err != nil {
		return Explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // after a commit there is nothing to roll back
	q := Queries{tx, s}
	if err = q.exec(ctx, lock, key); err == nil {
		err = fn(q)
	}
	if err != nil {
		return err
	}
	return Explain(tx.Commit())
}
