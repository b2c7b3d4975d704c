// Package ipc is how the processes of one home find, wake and exclude each other.
// The database is the only truth: nothing that is said here carries a task.
package ipc

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
)

// A Folder is a runtime folder in the home, with the locks, socket and log of one
// workspace or editor. Only the user can enter it.
type Folder struct {
	home, name string
}

// ForWorkspace gives a workspace a folder for each database, since a worker serves one.
func ForWorkspace(home, workspace, databaseURL string) Folder {
	if address, err := url.Parse(databaseURL); err == nil && databaseURL != "" {
		workspace += " " + address.Host + address.Path
	}
	return Named(home, ShortName(workspace))
}

// Named returns the folder with a name, which may have slashes.
func Named(home, name string) Folder { return Folder{home, name} }

// ShortName returns a name for a text that is the same in every process.
func ShortName(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

// Path returns the path of a file in the folder.
func (f Folder) Path(name string) string { return filepath.Join(f.home, "run", f.name, name) }

// Create makes the folder, unless it is there.
func (f Folder) Create() error { return os.MkdirAll(f.Path(""), 0o700) }
