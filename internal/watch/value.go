// Package watch keeps a value that is read from files up to date.
//
// File watches vanish without a word when a folder is renamed over or made
// again, or a symlink is aimed elsewhere. So an event here only means "dirty",
// and a scan is the truth. A scan watches whatever it looks at, before it looks.
package watch

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"squadls/internal/nudge"
	"squadls/internal/paths"
)

const (
	// A save is several events, and a git checkout thousands. A scan waits until
	// they have paused for quietTime, or gone on for maxDelay.
	quietTime = 8 * time.Millisecond
	maxDelay  = 200 * time.Millisecond
	// pollInterval applies when the system has no watches left to give.
	pollInterval = 2 * time.Second
)

// A Value is the result of scanning some files.
type Value[T any] struct {
	scan         func(tree *Tree, previous *T) *T
	databaseDirs []string
	current      atomic.Pointer[T]
	wake         chan struct{}
	isWatched    atomic.Bool

	watching sync.Mutex
	scanning sync.Mutex
	tree     *Tree // of the last scan
}

// New returns a value that has not been scanned yet. The function scan finds
// files only through tree. It gets its previous result, nil at first, which it
// must not change, and returns that very result if nothing is different.
//
// databaseDirs are the folders that hold this process's SQLite files, named *.db.
// They need not exist. A scan may look into them, but they are never watched.
func New[T any](scan func(tree *Tree, previous *T) *T, databaseDirs ...string) *Value[T] {
	return &Value[T]{scan: scan, databaseDirs: databaseDirs, wake: make(chan struct{}, 1)}
}

// Current returns a result that has every change known so far. If the value is
// not being watched, that takes a whole scan.
func (v *Value[T]) Current() *T {
	v.scanning.Lock()
	defer v.scanning.Unlock()
	v.pollDatabaseDirs()
	if v.tree.isOutdated() {
		v.rescan(false)
	}
	return v.current.Load()
}

// Peek returns the result of the last scan, or nil. It never waits.
func (v *Value[T]) Peek() *T { return v.current.Load() }

// Refresh scans everything again, now.
func (v *Value[T]) Refresh() *T {
	v.scanning.Lock()
	defer v.scanning.Unlock()
	v.rescan(true)
	nudge.Send(v.wake)
	return v.current.Load()
}

// Touch says that a path has been written or removed, so that the next Current
// has the change even if its event is still on the way.
func (v *Value[T]) Touch(path string) {
	v.scanning.Lock()
	defer v.scanning.Unlock()
	// Its folder may be new, and so not watched yet.
	for path = paths.Real(path); v.tree != nil && !v.tree.note(path) && path != filepath.Dir(path); {
		path = filepath.Dir(path)
	}
}

// ExpectWatch says that Watch is about to be called, so that a scan which comes first need not be repeated.
func (v *Value[T]) ExpectWatch() { v.isWatched.Store(true) }

// Watch keeps the value current until ctx ends. It calls changed with the first
// result and each different one, and polling once if it has to resort to that.
// A second call waits until the first has returned.
func (v *Value[T]) Watch(ctx context.Context, changed func(*T), polling func(cause error)) {
	v.watching.Lock()
	defer v.watching.Unlock()
	v.ExpectWatch()
	defer v.stopWatching()

	var reported *T
	warned := false
	for everything := false; ; {
		v.scanning.Lock()
		if everything || v.tree.isOutdated() { // Current or Refresh may have come first.
			v.rescan(everything)
		}
		failure := v.tree.failure
		v.scanning.Unlock()
		if current := v.current.Load(); current != reported {
			reported = current
			changed(current)
		}

		var poll <-chan time.Time
		if failure != nil {
			if poll = time.After(pollInterval); !warned {
				warned = true
				polling(failure)
			}
		}
		if everything = v.awaitChange(ctx, poll); ctx.Err() != nil {
			return
		}
	}
}

// awaitChange returns when a scan is due, and reports whether poll is the reason.
func (v *Value[T]) awaitChange(ctx context.Context, poll <-chan time.Time) bool {
	for {
		select {
		case <-v.wake:
			awaitQuiet(v.wake)
			return false
		case <-poll:
			return true
		case <-nextPoll():
			v.scanning.Lock()
			v.pollDatabaseDirs()
			v.scanning.Unlock()
		case <-ctx.Done():
			return false
		}
	}
}

// pollDatabaseDirs stands in for the events of those folders.
func (v *Value[T]) pollDatabaseDirs() {
	if v.tree != nil && v.tree.poll() {
		nudge.Send(v.wake)
	}
}

func awaitQuiet(wake <-chan struct{}) {
	for deadline := time.After(maxDelay); ; {
		select {
		case <-wake:
		case <-time.After(quietTime):
			return
		case <-deadline:
			return
		}
	}
}

// rescan reads the dirty folders again or, if any folder may have moved, starts
// over with new watches: old ones would follow their folders under stale names.
func (v *Value[T]) rescan(everything bool) {
	if stale := v.tree; everything || !stale.forgetDirty() {
		var wake chan<- struct{}
		if v.isWatched.Load() {
			wake = v.wake
		}
		v.tree = newTree(wake, v.databaseDirs)
		defer stale.close()
	}
	v.current.Store(v.scan(v.tree, v.current.Load()))
	v.pollDatabaseDirs() // A file that came during the scan may be gone again by the next poll.
}

func (v *Value[T]) stopWatching() {
	v.scanning.Lock()
	defer v.scanning.Unlock()
	v.tree.close()
	v.tree = nil
	v.isWatched.Store(false)
}
