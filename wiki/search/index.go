// Package search finds the sections of wiki pages by their words.
//
// SQLite's FTS5 holds, for each term, the pages that have it. It holds no text,
// and does not rank: its bm25 looks up the length of every page that matches,
// which is too slow for a common word. A term's weight in a page is worked out
// once instead, and stored as a part of the term (see level). The best pages are
// then read, and ordered again with their best sections.
package search

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"squadls/internal/fileuri"
	"squadls/wiki"
)

const (
	// DefaultLimit is how many pages a search gives unless told.
	DefaultLimit = 10
	// runnersUp is how many more pages are read, since a good section may lift one.
	runnersUp = 5
	// patience is how long another process may keep the index to itself.
	patience = 30 * time.Second
)

// A Hit is a page that was found, at its best section.
type Hit struct {
	Path    string       `json:"path"`
	URI     fileuri.Path `json:"uri"`
	Title   string       `json:"title"`
	Heading string       `json:"heading,omitzero"` // none for the page's opening
	Anchor  string       `json:"anchor,omitzero"`  // names the section after a "#"
	Line    int          `json:"line"`             // where the section starts, from 1
	Snippet string       `json:"snippet"`          // plain text, on one line
}

// An Index is a cache of one wiki's words. Goroutines and processes may share
// it; they take turns.
type Index struct {
	turn chan struct{} // full while a goroutine uses the fields below

	file    string     // empty once the index has moved to memory
	store   *store     // nil until it is needed
	holds   *wiki.Wiki // what store is known to hold
	terms   analyzer
	buffers map[string]buffer // of the last search
	closed  bool
}

// New returns the index that is kept in file. It opens nothing yet.
func New(file string) *Index {
	return &Index{turn: make(chan struct{}, 1), file: file, terms: analyzer{}}
}

// Search returns the best pages of w for a query, which may be any text. A limit
// of 0 means the default. Buffers, by real path, count instead of the disk. It updates the index first.
func (x *Index) Search(ctx context.Context, w *wiki.Wiki, buffers map[string]string, query string, limit int) ([]Hit, error) {
	if limit <= 0 {
		limit = DefaultLimit
	}
	hits := []Hit{}
	err := x.inTurn(ctx, func() error {
		q := x.terms.parse(query)
		shown := w.With(buffers)
		x.buffers = x.terms.weighBuffers(shown, x.buffers)
		pages := max(len(w.Pages()), len(x.buffers))
		if len(q) == 0 || pages == 0 {
			return nil
		}
		var matches []match
		err := x.use(ctx, w, func() (err error) {
			matches, err = x.store.rank(q, x.buffers, pages, max(min(limit, pages), DefaultLimit)+runnersUp)
			return err
		})
		if err == nil {
			hits = x.terms.hits(ctx, shown, q, matches, limit)
			err = ctx.Err()
		}
		return err
	})
	return hits, err
}

// Update indexes the pages that have changed. If ctx ends, what is done stays done.
func (x *Index) Update(ctx context.Context, w *wiki.Wiki) error {
	return x.inTurn(ctx, func() error {
		if x.holds == w {
			return nil
		}
		return x.use(ctx, w, func() error { return nil })
	})
}

// Close waits for the call at work, and closes the index for good.
func (x *Index) Close() error {
	x.turn <- struct{}{}
	defer func() { <-x.turn }()
	x.closed = true
	return x.release()
}

func (x *Index) inTurn(ctx context.Context, work func() error) error {
	select {
	case x.turn <- struct{}{}:
		defer func() { <-x.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if x.closed {
		return errors.New("cannot search the wiki: its index has been closed")
	}
	return work()
}

// use calls read with a store that holds w: on disk if possible, or else in memory.
func (x *Index) use(ctx context.Context, w *wiki.Wiki, read func() error) error {
	if x.file != "" {
		err := x.useFile(ctx, w, read)
		if err == nil || ctx.Err() != nil {
			return err
		}
		slog.Debug("keeping the wiki's index in memory", "file", x.file, "error", err)
		_ = x.release() // It has failed already.
		x.file = ""
	}
	if err := x.attempt(ctx, w, read); err != nil {
		return fmt.Errorf("cannot search the wiki: %w", err)
	}
	return nil
}

// useFile starts afresh after any failure: a cache is cheaper to build than to diagnose.
func (x *Index) useFile(ctx context.Context, w *wiki.Wiki, read func() error) error {
	if err := os.MkdirAll(filepath.Dir(x.file), 0o700); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := flock.New(x.file + ".lock")
	if _, err := lock.TryLockContext(waiting, 2*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }() // The lock also ends with the process.

	if x.store != nil && x.store.changedByOthers() {
		_ = x.release() // It has nothing unwritten.
	}
	err := x.attempt(ctx, w, read)
	if err == nil || ctx.Err() != nil {
		return err
	}
	_ = x.release() // It has failed already.
	if err := errors.Join(os.RemoveAll(x.file+"-journal"), os.Remove(x.file)); err != nil {
		return err
	}
	return x.attempt(ctx, w, read)
}

func (x *Index) attempt(ctx context.Context, w *wiki.Wiki, read func() error) (err error) {
	if x.store == nil {
		if x.store, err = openStore(x.file); err != nil {
			return err
		}
	}
	if x.holds != w {
		x.holds = nil
		if err := x.store.update(ctx, w); err != nil {
			return err
		}
		x.holds = w
	}
	return read()
}

func (x *Index) release() error {
	open := x.store
	x.store, x.holds = nil, nil
	if open == nil {
		return nil
	}
	return open.db.Close()
}
