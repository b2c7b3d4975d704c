package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the database/sql driver

	"squadls/internal/fileuri"
)

const waitForLock = "busy_timeout(30000)"

func openSQLite(home string) (*Store, error) {
	path := filepath.Join(home, "squadls.db")
	options := url.Values{
		"_txlock": {"immediate"}, // for DBOS and migrations; see [writer.transact]
		"_pragma": {waitForLock, "journal_mode(WAL)", "journal_size_limit(8388608)", "synchronous(NORMAL)", "foreign_keys(ON)"},
	}
	db, err := sql.Open("sqlite", fileuri.Path(path).URI()+"?"+options.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(8)
	db.SetMaxIdleConns(8)
	return &Store{DB: db, Name: path, writer: newWriter(db)}, nil
}

// migratingSQLite takes a file lock, since the busy timeout does not cover two
// processes creating one database.
func (s *Store) migratingSQLite(ctx context.Context, fn func() error) (err error) {
	lock := flock.New(s.Name + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	// Conversations hold source code, and SQLite would follow the umask.
	if _, err := os.Stat(s.Name); errors.Is(err, fs.ErrNotExist) {
		// A process may still have the journal of a deleted database open.
		_, _ = os.Remove(s.Name+"-wal"), os.Remove(s.Name+"-shm")
		if err := os.WriteFile(s.Name, nil, 0o600); err != nil {
			return err
		}
		if _, err := s.DB.ExecContext(ctx, rewrite); err != nil {
			return err
		}
	}
	if s.file == nil {
		s.file, err = os.Stat(s.Name)
	}
	return errors.Join(err, fn())
}

// Replaced reports whether the database's file has been deleted, or another put in its place.
func (s *Store) Replaced() bool {
	if s.file == nil {
		return false
	}
	now, err := os.Stat(s.Name)
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(s.file, now)
}

// Verify looks for damage, which only a file can have that no server looks after.
func (s *Store) Verify(ctx context.Context) error {
	if s.Pool != nil {
		return nil
	}
	var verdict string
	if err := s.DB.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return errors.New(verdict)
}
