package search

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"

	_ "modernc.org/sqlite" // the driver

	"github.com/sourcegraph/conc"

	"squadls/internal/fileuri"
	"squadls/wiki"
)

// format must go up when the schema, or the terms made of a text, change.
const format = 3

const schema = `
	CREATE TABLE pages (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL);
	CREATE VIRTUAL TABLE terms USING fts5(
		text, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '+#.'");
	CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, row);
	-- A lookup reads through a leaf, so leaves are small.
	INSERT INTO terms (terms, rank) VALUES ('pgsz', 1000);`

// batchSize is the number of pages in a transaction, and so the most that a crash loses.
const batchSize = 1000

// A store is the open database. Its statements are short and take no context:
// an interrupted one would cost the batch, and in memory the whole index.
type store struct {
	db   *sql.DB
	file string

	// The database as this process left it.
	info    fs.FileInfo
	version int
}

// openStore opens file, or with none a database in memory. It uses no
// write-ahead log, whose side files would outlive a database that is deleted.
func openStore(file string) (*store, error) {
	name := ":memory:"
	if file != "" {
		name = fileuri.Path(file).URI()
	}
	options := url.Values{"_pragma": {"busy_timeout(1000)", "synchronous(NORMAL)", "cache_size(-2048)"}}
	db, err := sql.Open("sqlite", name+"?"+options.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	var found int
	switch err = db.QueryRow("PRAGMA user_version").Scan(&found); {
	case err != nil:
	case found == 0:
		_, err = db.Exec(fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT", schema, format))
	case found != format:
		err = fmt.Errorf("the index has format %d, not %d", found, format)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &store{db: db, file: file}, nil
}

// state tells apart the versions of the database: SQLite notices the writes of
// other connections, and the file system all else.
func (s *store) state() (info fs.FileInfo, version int, err error) {
	if info, err = os.Stat(s.file); err != nil {
		return nil, 0, err
	}
	err = s.db.QueryRow("PRAGMA data_version").Scan(&version)
	return info, version, err
}

func (s *store) changedByOthers() bool {
	info, version, err := s.state()
	return err != nil || version != s.version ||
		!os.SameFile(info, s.info) || info.Size() != s.info.Size() || !info.ModTime().Equal(s.info.ModTime())
}

// A row is what the store knows of a page.
type row struct {
	id    int64
	stamp string
}

func stampOf(page *wiki.Page) string { return fmt.Sprint(page.Stamp) }

// update makes the store hold the pages of w, and no others.
func (s *store) update(ctx context.Context, w *wiki.Wiki) error {
	gone, err := s.rows()
	if err != nil {
		return err
	}
	var changed []*wiki.Page
	for _, page := range w.Pages() {
		if gone[page.Path].stamp != stampOf(page) {
			changed = append(changed, page)
		}
		delete(gone, page.Path)
	}
	if err := s.write(func(tx *sql.Tx) error { return remove(tx, gone) }); err != nil {
		return err
	}
	terms := analyzer{} // A whole wiki's words are not worth keeping for searches.
	for batch := range slices.Chunk(changed, batchSize) {
		if err := s.write(func(tx *sql.Tx) error { return add(ctx, tx, batch, terms) }); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	// Each batch leaves a segment, and each lookup has to visit them all.
	if len(changed) > batchSize {
		if _, err := s.db.Exec("INSERT INTO terms (terms) VALUES ('optimize'); PRAGMA shrink_memory"); err != nil {
			return err
		}
	}
	s.info, s.version, _ = s.state() // If the state is unknown, it counts as changed.
	return nil
}

func (s *store) rows() (map[string]row, error) {
	rows, err := s.db.Query("SELECT path, id, stamp FROM pages")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	byPath := map[string]row{}
	for rows.Next() {
		var path string
		var r row
		if err := rows.Scan(&path, &r.id, &r.stamp); err != nil {
			return nil, err
		}
		byPath[path] = r
	}
	return byPath, rows.Err()
}

func (s *store) write(change func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func remove(tx *sql.Tx, rows map[string]row) error {
	for _, r := range rows {
		if _, err := tx.Exec("DELETE FROM terms WHERE rowid = ?1; DELETE FROM pages WHERE id = ?1", r.id); err != nil {
			return err
		}
	}
	return nil
}

// add indexes pages until ctx ends. It analyzes the next while SQLite stores the last.
func add(ctx context.Context, tx *sql.Tx, pages []*wiki.Page, terms analyzer) error {
	// A page keeps its id, so that ids stay few enough to index a slice.
	putPage, err := tx.Prepare("INSERT INTO pages (path, stamp) VALUES (?1, ?2) ON CONFLICT (path) DO UPDATE SET stamp = ?2")
	if err != nil {
		return err
	}
	defer putPage.Close()
	putTerms, err := tx.Prepare("INSERT OR REPLACE INTO terms (rowid, text) VALUES ((SELECT id FROM pages WHERE path = ?), ?)")
	if err != nil {
		return err
	}
	defer putTerms.Close()

	type entry struct{ path, stamp, terms string }
	entries := make(chan entry, 16)
	var reading conc.WaitGroup // It hands a panic on to the caller.
	defer reading.Wait()
	reading.Go(func() {
		defer close(entries)
		for _, page := range pages {
			if ctx.Err() != nil {
				return
			}
			stamp := stampOf(page)
			text, err := page.Read()
			if err != nil {
				stamp = "unread" // It is found by name, and tried again at the next change.
			}
			entries <- entry{page.Path, stamp, terms.weigh(page, text)}
		}
	})
	for e := range entries { // To the end even after an error, so that the goroutine ends first.
		if err == nil {
			_, err = putPage.Exec(e.path, e.stamp)
		}
		if err == nil {
			_, err = putTerms.Exec(e.path, e.terms)
		}
	}
	return err
}
