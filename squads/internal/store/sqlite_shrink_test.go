package store

import (
	"bytes"
	"os"
	"strconv"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, home string) *Store {
	s, err := Open(t.Context(), home, "")
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

var mebibyte = bytes.Repeat([]byte("text"), 1<<18)

// addTask stores a task with so many MiB of files.
func addTask(t *testing.T, s *Store, id string, size int) {
	must(t, s.Write(t.Context(), func(q Queries) error {
		err := q.exec(t.Context(), `INSERT INTO tasks (id, workspace, state, created, version, record) VALUES ($1, '', '', 0, 0, '{}')`, id)
		for i := 0; i < size && err == nil; i++ {
			err = q.Blobs(id).Put(t.Context(), strconv.Itoa(i), mebibyte)
		}
		return err
	}))
}

func onDisk(s *Store) (size int64) {
	for _, file := range []string{s.Name, s.Name + "-wal"} {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	return size
}

func TestShrink(t *testing.T) {
	for name, form := range map[string]string{"new": "", "of an earlier release": "PRAGMA auto_vacuum = NONE; VACUUM"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, home := t.Context(), t.TempDir()
			s, other := open(t, home), open(t, home)
			_, err := s.DB.ExecContext(ctx, form+"; SELECT 1")
			must(t, err)
			if space, err := s.space(ctx); err != nil || space.shrinksInSteps != (form == "") {
				t.Fatalf("at first it has %+v, %v", space, err)
			}
			addTask(t, s, "large", 24)
			addTask(t, other, "kept", 1)
			must(t, s.Write(ctx, func(q Queries) error { return q.DeleteResults(ctx, "large") }))

			// A reader in the middle of a query holds up neither this nor a writer.
			reading, err := other.DB.QueryContext(ctx, `SELECT id FROM tasks`)
			must(t, err)
			defer reading.Close()
			reading.Next()
			must(t, s.Shrink(ctx))
			addTask(t, other, "meanwhile", 0)
			must(t, reading.Err())
			must(t, reading.Close())

			must(t, s.Shrink(ctx))
			if size := onDisk(s); size > 2<<20 {
				t.Errorf("it takes %d bytes", size)
			}
			if data, err := other.Read().Blobs("kept").Get(ctx, "0"); err != nil || !bytes.Equal(data, mebibyte) {
				t.Errorf("another task's file is damaged: %v", err)
			}
			if space, err := other.space(ctx); err != nil || !space.shrinksInSteps || s.Replaced() || other.Replaced() {
				t.Errorf("in the end it has %+v, %v; replaced: %v", space, err, other.Replaced())
			}
			must(t, other.Verify(ctx))
		})
	}
}
