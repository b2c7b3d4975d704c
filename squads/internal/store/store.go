// Package store keeps squads and tasks in one database that every squadls
// process of a user shares. It holds all the SQL, and treats the records
// themselves as JSON that its callers define.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the database/sql driver

	"squadls/internal/fileuri"
)

//go:embed migrations/*.sql
var migrations embed.FS

// A Store is the open database.
type Store struct {
	// DB is shared with the workflow engine, which keeps its own tables in it.
	DB   *sql.DB
	path string
}

// Open opens the database in home, creating and migrating it as needed.
func Open(ctx context.Context, home string) (*Store, error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the squadls home (SQUADLS_HOME chooses another place): %w", err)
	}
	path := filepath.Join(home, "squadls.db")
	options := url.Values{
		// A transaction that reads and then writes fails at once if another
		// process wrote in between; one that starts as a writer waits its turn.
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(30000)", "journal_mode(WAL)", "synchronous(NORMAL)", "foreign_keys(ON)"},
	}
	db, err := sql.Open("sqlite", fileuri.Path(path).URI()+"?"+options.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(8)
	db.SetMaxIdleConns(8)
	s := &Store{DB: db, path: path}
	if err := s.Migrating(ctx, func() error { return s.migrate(ctx) }); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", path, err), db.Close())
	}
	return s, nil
}

// Migrating runs fn while no other process is creating or altering tables.
// SQLite's busy timeout does not cover two processes creating one database.
func (s *Store) Migrating(ctx context.Context, fn func() error) error {
	lock := flock.New(s.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(fn(), lock.Unlock())
}

func (s *Store) migrate(ctx context.Context) error {
	// Conversations hold source code, and SQLite would follow the umask.
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) {
		if err := os.WriteFile(s.path, nil, 0o600); err != nil {
			return err
		}
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.DB, files)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil || stored == known:
		return err
	case stored > known:
		return fmt.Errorf("a newer squadls wrote it (format %d; this build knows %d): upgrade squadls", stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error { return s.DB.Close() }

// Read returns queries that each see the latest commit.
func (s *Store) Read() Queries { return Queries{s.DB} }

// Write runs fn in a transaction that excludes all other writers.
func (s *Store) Write(ctx context.Context, fn func(Queries) error) error {
	tx, err := s.DB.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after a commit there is nothing to roll back
	if err := fn(Queries{tx}); err != nil {
		return err
	}
	return tx.Commit()
}
