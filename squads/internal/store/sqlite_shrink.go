package store

import (
	"context"
	"errors"
	"path/filepath"
	"time"
)

const (
	// spareBytes of free pages may stay: the next task would take them again.
	spareBytes = 4 << 20
	// maxRewrittenBytes bounds how long a rewrite keeps other writers waiting.
	maxRewrittenBytes = 256 << 20

	// rewrite packs the database in place, in one transaction, into the form that can shrink in steps.
	rewrite = "PRAGMA auto_vacuum = INCREMENTAL; VACUUM"
	// shrinkStep gives back 2 MiB, and needs about as much room in the journal.
	shrinkStep = "PRAGMA incremental_vacuum(512)"
)

// Shrink returns SQLite's free pages and its journal to the disk. Readers go on meanwhile, and writers
// between its steps. Each step is a transaction, so a crash or a full disk costs only the rest of the work.
func (s *Store) Shrink(ctx context.Context) error {
	if s.Pool != nil || s.Replaced() {
		return nil
	}
	space, err := s.space(ctx)
	switch {
	case err != nil, space.free <= spareBytes:
	case space.shrinksInSteps:
		err = s.shrinkInSteps(ctx)
	case s.isWorthRewriting(space):
		_, err = s.DB.ExecContext(ctx, rewrite)
	}
	// A step that failed has grown the journal too.
	return Explain(errors.Join(err, s.emptyJournal(ctx)))
}

// isWorthRewriting judges a database that an earlier release made. A rewrite
// holds two more copies of what is in use, and must not fill the disk.
func (s *Store) isWorthRewriting(now space) bool {
	return now.used <= min(maxRewrittenBytes, 4*now.free) && diskHas(filepath.Dir(s.Name), 3*now.used)
}

// A space is what the database's file holds, in bytes.
type space struct {
	used, free     int64
	shrinksInSteps bool
}

func (s *Store) space(ctx context.Context) (now space, err error) {
	err = s.DB.QueryRowContext(ctx, `
		SELECT (page_count - freelist_count) * page_size, freelist_count * page_size, auto_vacuum > 0
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size, pragma_auto_vacuum`).Scan(&now.used, &now.free, &now.shrinksInSteps)
	return now, err
}

func (s *Store) shrinkInSteps(ctx context.Context) error {
	for {
		began := time.Now()
		if _, err := s.DB.ExecContext(ctx, shrinkStep); err != nil {
			return err
		}
		// On a full disk, this makes room for the next step.
		if _, err := s.checkpoint(); err != nil {
			return err
		}
		if space, err := s.space(ctx); err != nil || space.free == 0 {
			return err
		}
		// Other processes poll for the lock, so it has to be seen free.
		if err := pause(ctx, time.Since(began)); err != nil {
			return err
		}
	}
}

// emptyJournal tries [Store.checkpoint] for a moment, which is longer than most queries read.
func (s *Store) emptyJournal(ctx context.Context) error {
	for deadline := time.Now().Add(2 * time.Second); ; {
		if busy, err := s.checkpoint(); err != nil || !busy || time.Now().After(deadline) {
			return err
		}
		if err := pause(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
}

// checkpoint moves the journal into the file, which only then gets shorter. It
// does not wait for readers, since writers would wait with it.
func (s *Store) checkpoint() (busy bool, err error) {
	ctx := context.Background() // The connection has to be left as it was found.
	conn, err := s.DB.Conn(ctx)
	if err != nil {
		return false, err
	}
	// The passive one does the copying, and keeps no writer out.
	if _, err = conn.ExecContext(ctx, "PRAGMA busy_timeout(0); PRAGMA wal_checkpoint(PASSIVE)"); err == nil {
		err = conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(int), new(int))
	}
	_, resetErr := conn.ExecContext(ctx, "PRAGMA "+waitForLock)
	return busy, errors.Join(err, resetErr, conn.Close())
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
