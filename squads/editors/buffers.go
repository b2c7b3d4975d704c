package editors

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"strings"
	"syscall"
	"time"

	"squadls/internal/paths"
	"squadls/internal/textfile"
	"squadls/squads/internal/change"
	"squadls/squads/internal/ipc"
	"squadls/squads/tasks"
)

// Buffers returns the buffers of own, which may be nil, and those in a workspace that have edits in
// any other editor. Where both have edits, the other's count if othersFirst is set.
func Buffers(ctx context.Context, home, workspace string, own tasks.Editor, othersFirst bool) map[string]tasks.Buffer {
	all := map[string]tasks.Buffer{}
	listings, _ := os.ReadDir(folderOf(home, "").Path("")) // No editor may have had edits yet.
	var ownBuffers map[string]tasks.Buffer
	if own != nil {
		ownBuffers = own.Buffers()
		maps.Copy(all, ownBuffers)
	}
	for _, listing := range listings {
		if own != nil && own.ID() == listing.Name() {
			continue
		}
		for path, other := range editedIn(ctx, folderOf(home, listing.Name()), workspace) {
			// One editor can have two servers on a buffer.
			if mine, open := ownBuffers[path]; !open || mine.Text != other.Text && (othersFirst || !mine.Edited) {
				all[path] = other
			}
		}
	}
	return all
}

// Text returns a file as the user sees it, given what is saved: with any editor's unsaved edits.
func Text(ctx context.Context, home, path string, saved []byte) string {
	present, _ := change.Present(Buffers(ctx, home, path, nil, false)[path], change.Version{Mode: change.Regular, Data: saved})
	text, _ := textfile.Decode(present.Data)
	return text
}

// editedIn asks one editor. If that is suspended, its buffers are known to have edits, but not which.
func editedIn(ctx context.Context, editor ipc.Folder, workspace string) map[string]tasks.Buffer {
	listed, _ := os.ReadFile(editor.Path("edited")) // It may be just about to list some.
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
	conn, err := editor.Dial()
	if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, os.ErrNotExist) {
		_ = os.RemoveAll(editor.Path("")) // Its server was killed.
		return nil
	}
	var reply []tasks.Buffer
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		err = errors.Join(conn.SetDeadline(time.Now().Add(patience)), editor.Exchange(conn, request, &reply))
	}
	edited := map[string]tasks.Buffer{}
	for i, path := range request.Paths {
		b := tasks.Buffer{Edited: true, Undecoded: true}
		if err == nil && i < len(reply) {
			b = reply[i]
		}
		if b.Elsewhere = name; b.Edited {
			edited[string(path)] = b
		}
	}
	return edited
}
