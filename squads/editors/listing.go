// Package editors lets each process of a home know the unsaved buffers of every editor.
package editors

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"squadls/internal/atomicfile"
	"squadls/squads/internal/ipc"
	"squadls/squads/tasks"
)

// A Listing makes one editor's unsaved buffers known to the home's other processes.
// Their paths are in a file, so that they are known even while the editor is
// suspended. Their text is asked for over a socket, and so is never on disk.
type Listing struct {
	// ID is the editor's [tasks.Editor.ID].
	ID string

	name    string
	buffers func() map[string]tasks.Buffer
	folder  ipc.Folder

	listener net.Listener
	serving  sync.WaitGroup
	paths    []string
}

func folderOf(home, id string) ipc.Folder { return ipc.Named(home, filepath.Join("editors", id)) }

// NewListing returns the listing of an editor, as people would name that. It costs nothing until there are edits.
func NewListing(home, name string, buffers func() map[string]tasks.Buffer) *Listing {
	id := rand.Text()[:8]
	return &Listing{ID: id, name: name, buffers: buffers, folder: folderOf(home, id)}
}

// Update says which buffers have edits. Calls of it and of Close must not overlap.
func (l *Listing) Update(edited []string) error {
	if slices.Sort(edited); slices.Equal(edited, l.paths) {
		return nil
	}
	if l.listener == nil {
		if err := l.folder.Create(); err != nil {
			return err
		}
		listener, err := l.folder.Serve()
		if err != nil {
			return err
		}
		l.listener = listener
		l.serving.Go(l.serve)
	}
	l.paths = edited
	root, err := os.OpenRoot(l.folder.Path(""))
	if err != nil {
		return err
	}
	defer root.Close()
	return atomicfile.WriteIn(root, "edited", []byte(strings.Join(append([]string{l.name}, edited...), "\x00")), 0o600)
}

// Close withdraws the listing.
func (l *Listing) Close() error {
	if l.listener == nil {
		return nil
	}
	defer l.serving.Wait()
	return errors.Join(l.listener.Close(), os.RemoveAll(l.folder.Path("")))
}

type buffersRequest struct {
	Paths [][]byte `json:"paths"`
	Nonce string   `json:"nonce"`
}

// patience is far longer than a server takes to answer, unless it is suspended with its editor.
const patience = 2 * time.Second

func (l *Listing) serve() {
	for {
		conn, err := l.listener.Accept()
		if err != nil {
			return
		}
		l.serving.Go(func() {
			defer conn.Close()
			var request buffersRequest
			if conn.SetDeadline(time.Now().Add(patience)) != nil || !l.folder.Receive(conn, &request) {
				return
			}
			open, reply := l.buffers(), make([]tasks.Buffer, len(request.Paths))
			for i, path := range request.Paths {
				reply[i] = open[string(path)]
			}
			_ = json.NewEncoder(conn).Encode(reply) // Whoever asked has gone.
		})
	}
}
