package watch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func TestAFolderOfDatabasesIsPolled(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	database, file := filepath.Join(dir, "a.db-wal"), filepath.Join(dir, "file")
	write(t, database, "one")
	value := New(func(tree *Tree, _ *string) *string {
		tree.Stat(database)
		if _, err := tree.ReadDir(tree.Stat(dir)); err != nil {
			t.Error(err)
		}
		if watched := tree.watcher.WatchList(); slices.Contains(watched, dir) || slices.Contains(watched, database) {
			t.Errorf("it watches %v", watched)
		}
		data, _ := os.ReadFile(file)
		return new(string(data)) // So each scan gives another pointer.
	}, dir)
	changes := make(chan string, 100)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { value.Watch(ctx, func(text *string) { changes <- *text }, func(error) {}) })
	t.Cleanup(running.Wait)
	t.Cleanup(stop)
	await(t, changes, "")

	before := value.Current()
	if write(t, database, "longer"); value.Current() != before {
		t.Error("a write to a database caused a scan")
	}
	if write(t, file, "at once"); *value.Current() != "at once" {
		t.Error("Current lacks a new file")
	}
	await(t, changes, "at once")
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	await(t, changes, "")
	write(t, file, "polled")
	await(t, changes, "polled")
}
