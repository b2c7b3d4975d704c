package watch

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// watching runs a value whose result is the text of one file, and returns its changes.
func watching(t *testing.T, file string, eachScan func(*Tree)) (changes <-chan string, polling <-chan error) {
	texts, causes := make(chan string, 100), make(chan error, 1)
	value := New(func(tree *Tree, previous *string) *string {
		data, _ := os.ReadFile(tree.Stat(file).Real)
		eachScan(tree)
		if previous != nil && *previous == string(data) {
			return previous
		}
		return new(string(data))
	})
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { value.Watch(ctx, func(text *string) { texts <- *text }, func(cause error) { causes <- cause }) })
	t.Cleanup(running.Wait)
	t.Cleanup(stop)
	return texts, causes
}

func await(t *testing.T, changes <-chan string, want string) {
	t.Helper()
	for patience := time.After(30 * time.Second); ; {
		select {
		case got := <-changes:
			if got == want {
				return
			}
		case <-patience:
			t.Fatalf("the value never became %q", want)
		}
	}
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFollowsAPathThatComesAndGoes(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "a", "b", "c", "file")
	changes, _ := watching(t, file, func(*Tree) {})
	await(t, changes, "")
	write(t, file, "one")
	await(t, changes, "one")
	if err := os.RemoveAll(filepath.Join(dir, "a")); err != nil {
		t.Fatal(err)
	}
	await(t, changes, "")

	write(t, filepath.Join(dir, "elsewhere", "b", "c", "file"), "two")
	if err := os.Symlink("elsewhere", filepath.Join(dir, "a")); err != nil {
		t.Fatal(err)
	}
	await(t, changes, "two")
	write(t, file, "three")
	await(t, changes, "three")
}

func TestPollsWhenThereAreNoWatchesLeft(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "file")
	changes, polling := watching(t, file, func(tree *Tree) {
		// The limit is the whole machine's, so it is played here rather than reached.
		_ = tree.watcher.Close()
		tree.failure = syscall.ENOSPC
	})
	if cause := <-polling; cause != syscall.ENOSPC { //nolint:errorlint // it is passed on as it is
		t.Errorf("the cause is %v", cause)
	}
	write(t, file, "one")
	await(t, changes, "one")
}

func TestALoopOfLinksIsNoReasonToPoll(t *testing.T) {
	loop := filepath.Join(t.TempDir(), "loop")
	if err := os.Symlink("loop", loop); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(loop, "file")
	changes, _ := watching(t, file, func(tree *Tree) {
		if tree.failure != nil {
			t.Errorf("polling, because of %v", tree.failure)
		}
	})
	await(t, changes, "")
	if err := os.Remove(loop); err != nil {
		t.Fatal(err)
	}
	write(t, file, "one")
	await(t, changes, "one")
}

func TestWatchTakesOverTheScanThatCameFirst(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	var scans atomic.Int32
	value := New(func(tree *Tree, _ *string) *string {
		scans.Add(1)
		data, _ := os.ReadFile(tree.Stat(file).Real)
		return new(string(data))
	})
	value.ExpectWatch()
	value.Current()
	changes := make(chan string, 100)
	var running sync.WaitGroup
	running.Go(func() { value.Watch(t.Context(), func(text *string) { changes <- *text }, func(error) {}) })
	t.Cleanup(running.Wait)
	if await(t, changes, ""); scans.Load() != 1 {
		t.Errorf("there were %d scans", scans.Load())
	}
	write(t, file, "one")
	await(t, changes, "one")
}

func TestWatchReportsARefreshWithoutScanningAgain(t *testing.T) {
	scans := 0
	value := New(func(*Tree, *int) *int {
		scans++
		return new(scans)
	})
	changes := make(chan int, 100)
	var running sync.WaitGroup
	running.Go(func() { value.Watch(t.Context(), func(scan *int) { changes <- *scan }, func(error) {}) })
	t.Cleanup(running.Wait)
	<-changes
	if want, got := *value.Refresh(), <-changes; got != want {
		t.Errorf("Refresh made scan %d, and Watch reported scan %d", want, got)
	}
}
