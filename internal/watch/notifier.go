package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"squadls/internal/nudge"
)

// everyName stands for all that is in a folder. No file can have this name.
const everyName = "/"

// A notifier turns fsnotify's events into dirty folders.
type notifier struct {
	isWatched bool
	watcher   *fsnotify.Watcher // nil if it is not, or the system has none to give
	failure   error             // why some folder could not be watched

	databaseDirs []string
	watched      map[string]bool
	polled       map[polledName]map[string]fs.FileInfo // as each was before the scan looked

	mu         sync.Mutex
	interests  map[string]map[string]bool // the names that matter, by folder
	dirty      map[string]bool            // the paths that events named
	everything bool
}

func newNotifier(wake chan<- struct{}, databaseDirs []string) *notifier {
	n := &notifier{
		isWatched: wake != nil, databaseDirs: databaseDirs, watched: map[string]bool{}, polled: map[polledName]map[string]fs.FileInfo{},
		interests: map[string]map[string]bool{}, dirty: map[string]bool{},
	}
	if wake == nil {
		return n
	}
	if n.watcher, n.failure = fsnotify.NewWatcher(); n.failure == nil {
		go n.relay(wake)
	}
	return n
}

// watch makes changes to one name in a folder, or to every name, count.
func (n *notifier) watch(dir, name string) {
	if n.watcher == nil {
		return
	}
	n.mu.Lock()
	if n.interests[dir] == nil {
		n.interests[dir] = map[string]bool{}
	}
	isNew := !n.interests[dir][name]
	n.interests[dir][name] = true
	n.mu.Unlock()
	if !isNew {
		return
	}
	switch info, err := os.Stat(dir); {
	case err != nil: // The scan meets the same fault.
	case n.holdsDatabases(info):
		n.startPolling(polledName{dir, name})
	case !n.watched[dir]:
		n.watched[dir] = true
		n.add(dir)
	}
}

func (n *notifier) add(path string) {
	if err := n.watcher.Add(path); err != nil && !isUnreachable(err) {
		n.failure = err
	}
}

// isUnreachable reports whether the fault lies with a path and not with watching.
// The scan meets the same fault, and the path's parent is watched until it is fixed.
func isUnreachable(err error) bool {
	causes := []error{fs.ErrNotExist, fs.ErrPermission, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

// relay runs until the watcher is closed.
func (n *notifier) relay(wake chan<- struct{}) {
	for {
		select {
		case event, open := <-n.watcher.Events:
			if !open {
				return
			}
			if !n.note(filepath.Clean(event.Name)) {
				continue
			}
		case _, open := <-n.watcher.Errors: // such as an overflow, after which anything may have changed
			if !open {
				return
			}
			n.outdateEverything()
		}
		nudge.Send(wake)
	}
}

// note marks what an event at path outdates, and reports whether it matters.
func (n *notifier) note(path string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	dir := filepath.Dir(path)
	switch names := n.interests[dir]; {
	case n.interests[path] != nil, names[filepath.Base(path)]:
		n.everything = true
	case names[everyName]:
		n.dirty[path] = true
	default:
		return false
	}
	return true
}

func (n *notifier) outdateEverything() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.everything = true
}

func (n *notifier) isDirty() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.everything || len(n.dirty) > 0
}

func (n *notifier) takeDirty() (dirs map[string]bool, everything bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	dirs, everything = map[string]bool{}, n.everything
	for path := range n.dirty {
		dirs[filepath.Dir(path)] = true
		// A folder that changed just before the scan reached it may be watched under a stale name.
		everything = everything || n.interests[path] != nil
	}
	clear(n.dirty)
	return dirs, everything
}

// close does not wait: the kernel takes milliseconds to release the watches,
// and the goroutine ends when it has.
func (n *notifier) close() {
	if n.watcher != nil {
		go n.watcher.Close()
	}
}
