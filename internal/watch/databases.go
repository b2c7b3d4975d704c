package watch

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// On macOS, a watch on a folder opens each file in it. Closing any descriptor of a
// file drops all the POSIX locks that the process has on it, and SQLite relies on
// those. So a folder of databases is polled instead, on every system.
const databasePollInterval = 500 * time.Millisecond

// A polledName is a name of interest in a folder of databases, or everyName.
type polledName struct{ dir, name string }

// holdsDatabases compares folders and not paths, which links and letter case can vary.
func (n *notifier) holdsDatabases(dir fs.FileInfo) bool {
	return slices.ContainsFunc(n.databaseDirs, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, dir)
	})
}

// startPolling notes what is there now. It watches the plain files themselves, so
// that only a new one has to wait for the poll.
func (n *notifier) startPolling(p polledName) {
	n.polled[p] = p.look()
	for path, info := range n.polled[p] {
		if info.Mode().IsRegular() {
			n.add(path)
		}
	}
}

// poll reports whether a polled name has changed, and if so outdates everything.
func (n *notifier) poll() bool {
	for p, then := range n.polled {
		if !maps.EqualFunc(then, p.look(), isUnchanged) {
			n.outdateEverything()
			return true
		}
	}
	return false
}

// look returns the entries that exist, by path. It opens none, and leaves out the databases.
func (p polledName) look() map[string]fs.FileInfo {
	names := []string{p.name}
	if p.name == everyName {
		entries, _ := os.ReadDir(p.dir) // The scan meets the same fault.
		names = nil
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	found := map[string]fs.FileInfo{}
	for _, name := range slices.DeleteFunc(names, isDatabase) {
		path := filepath.Join(p.dir, name)
		// Windows finds out which file it is only at the first comparison.
		if info, err := os.Lstat(path); err == nil && os.SameFile(info, info) {
			found[path] = info
		}
	}
	return found
}

func isDatabase(name string) bool {
	return slices.Contains([]string{".db", ".db-wal", ".db-shm", ".db-journal"}, strings.ToLower(filepath.Ext(name)))
}

// isUnchanged ignores what is inside a folder, which has its own watch if it matters.
func isUnchanged(then, now fs.FileInfo) bool {
	return os.SameFile(then, now) && then.Mode() == now.Mode() && (now.IsDir() || stampOf(then) == stampOf(now))
}

// nextPoll comes at the same moment for all values, so an idle process wakes once for them.
func nextPoll() <-chan time.Time {
	return time.After(time.Until(time.Now().Truncate(databasePollInterval).Add(databasePollInterval)))
}
