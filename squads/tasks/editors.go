package tasks

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"squadls/internal/atomicfile"
	"squadls/internal/paths"
	"squadls/internal/textfile"
	"squadls/squads/internal/change"
)

// A Buffer is a file that is open in an editor.
type Buffer = change.Buffer

// An Editor is the open buffers of whoever asks for something.
type Editor interface {
	// Buffers returns every open buffer, by real path.
	Buffers() map[string]Buffer
	Listing() *Listing
	change.Editor
}

// ErrBufferChanged is what an [Editor] reports if the user typed between
// Buffers and Replace. The change is then merged again.
var ErrBufferChanged = errors.New("the buffer changed while the edit was on its way")

// A Listing makes one editor's unsaved buffers known to the home's other processes.
// Their paths are in a file, so that they are known even while the editor is
// suspended. Their text is asked for over a socket, and so is never on disk.
type Listing struct {
	name    string
	buffers func() map[string]Buffer
	station station

	listener net.Listener
	serving  sync.WaitGroup
	paths    []string
}

const editorsFolder = "editors"

// NewListing returns the listing of an editor, as people would name that. It costs nothing until there are edits.
func NewListing(home, name string, buffers func() map[string]Buffer) *Listing {
	return &Listing{name: name, buffers: buffers, station: station{home: home, key: filepath.Join(editorsFolder, rand.Text()[:8])}}
}

// Update says which buffers have edits. Calls of it and of Close must not overlap.
func (l *Listing) Update(edited []string) error {
	if slices.Sort(edited); slices.Equal(edited, l.paths) {
		return nil
	}
	if l.listener == nil {
		if err := l.station.create(); err != nil {
			return err
		}
		listener, err := l.station.listen()
		if err != nil {
			return err
		}
		l.listener = listener
		l.serving.Go(l.serve)
	}
	l.paths = edited
	root, err := os.OpenRoot(l.station.path(""))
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
	return errors.Join(l.listener.Close(), os.RemoveAll(l.station.path("")))
}

type buffersRequest struct {
	Paths [][]byte `json:"paths"`
	Nonce string   `json:"nonce"`
}

// editorPatience is far longer than a server takes to answer, unless it is suspended with its editor.
const editorPatience = 2 * time.Second

func (l *Listing) serve() {
	for {
		conn, err := l.listener.Accept()
		if err != nil {
			return
		}
		l.serving.Go(func() {
			defer conn.Close()
			var request buffersRequest
			if conn.SetDeadline(time.Now().Add(editorPatience)) != nil || !l.station.admit(conn, &request) {
				return
			}
			open, reply := l.buffers(), make([]Buffer, len(request.Paths))
			for i, path := range request.Paths {
				reply[i] = open[string(path)]
			}
			_ = json.NewEncoder(conn).Encode(reply) // Whoever asked has gone.
		})
	}
}

// buffers returns the buffers of own, which may be nil, and those in a workspace that have edits in
// any other editor. Where both have edits, the other's count if othersFirst is set.
func (c *Client) buffers(ctx context.Context, workspace string, own Editor, othersFirst bool) map[string]Buffer {
	all := map[string]Buffer{}
	listings, _ := os.ReadDir(filepath.Join(c.options.Home, "run", editorsFolder)) // No editor may have had edits yet.
	var ownBuffers map[string]Buffer
	if own != nil {
		ownBuffers = own.Buffers()
		maps.Copy(all, ownBuffers)
	}
	for _, listing := range listings {
		s := station{home: c.options.Home, key: filepath.Join(editorsFolder, listing.Name())}
		if own != nil && own.Listing().station == s {
			continue
		}
		for path, other := range s.editedIn(ctx, workspace) {
			// One editor can have two servers on a buffer.
			if mine, open := ownBuffers[path]; !open || mine.Text != other.Text && (othersFirst || !mine.Edited) {
				all[path] = other
			}
		}
	}
	return all
}

// Text returns a file as the user sees it, given what is saved: with any editor's unsaved edits.
func (c *Client) Text(ctx context.Context, path string, saved []byte) string {
	present, _ := c.buffers(ctx, path, nil, false)[path].Present(change.Version{Mode: change.Regular, Data: saved})
	text, _ := textfile.Decode(present.Data)
	return text
}

// editedIn asks one editor. If that is suspended, its buffers are known to have edits, but not which.
func (s station) editedIn(ctx context.Context, workspace string) map[string]Buffer {
	listed, _ := os.ReadFile(s.path("edited")) // It may be just about to list some.
	name, list, _ := strings.Cut(string(listed), "\x00")
	request := buffersRequest{Nonce: rand.Text()}
	for path := range strings.SplitSeq(list, "\x00") {
		if _, inside := paths.Within(workspace, path); inside {
			request.Paths = append(request.Paths, []byte(path))
		}
	}
	if len(request.Paths) == 0 {
		return nil
	}
	conn, err := s.dial()
	if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, os.ErrNotExist) {
		_ = os.RemoveAll(s.path("")) // Its server was killed.
		return nil
	}
	var reply []Buffer
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		err = errors.Join(conn.SetDeadline(time.Now().Add(editorPatience)), s.exchange(conn, request, &reply))
	}
	edited := map[string]Buffer{}
	for i, path := range request.Paths {
		b := Buffer{Edited: true, Undecoded: true}
		if err == nil && i < len(reply) {
			b = reply[i]
		}
		if b.Elsewhere = name; b.Edited {
			edited[string(path)] = b
		}
	}
	return edited
}
