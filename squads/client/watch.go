package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"squadls/internal/nudge"
	"squadls/squads/internal/ipc"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// A worker that dies this often in a row, with no task making progress, is not
// started again.
const maxFruitlessRestarts = 5

// A watch follows the changes to one workspace's tasks.
type watch struct {
	client    *Client
	store     taskstore.Store
	workspace string
	seen      int             // the latest version reported
	active    map[string]bool // the tasks that need a worker
	hasMore   bool            // another change is about to be reported
}

// watchFrom returns a watch of what comes after a version of a task.
func (c *Client) watchFrom(s taskstore.Store, r tasks.Record) *watch {
	w := &watch{client: c, store: s, workspace: r.Workspace, seen: r.Version, active: map[string]bool{}}
	w.note(r)
	return w
}

func (c *Client) watchFromNow(ctx context.Context, s taskstore.Store, workspace string) (*watch, error) {
	seen, err := s.DB.Read().Version(ctx, s.DB.Scope(workspace))
	return &watch{client: c, store: s, workspace: workspace, seen: seen, active: map[string]bool{}}, err
}

func (w *watch) note(r tasks.Record) {
	if r.NeedsLocalWorker() {
		w.active[r.ID] = true
	} else {
		delete(w.active, r.ID)
	}
}

// run reports changes until report returns false.
func (w *watch) run(ctx context.Context, report func(tasks.Record, []tasks.Event) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	var listening sync.WaitGroup
	defer listening.Wait()
	defer cancel()
	notified := make(chan struct{}, 1)
	listening.Go(func() { w.store.Listen(ctx, w.workspace, func() { nudge.Send(notified) }) })
	var workerGone <-chan struct{}
	restarts, cause := 0, ""
	for {
		before := w.seen
		// Listening wakes this again when Postgres is back.
		if more, err := w.catchUp(ctx, report); !more && (w.store.DB.Pool == nil || !errors.Is(err, store.ErrUnavailable)) {
			return err
		}
		if w.seen > before {
			restarts = 0
		}
		if len(w.active) > 0 && workerGone == nil {
			if restarts++; restarts > maxFruitlessRestarts {
				runtime := w.store.Runtime(w.workspace)
				return fmt.Errorf("the worker keeps stopping: %s (its log is %s)", cmp.Or(cause, runtime.LastLogLine()), runtime.LogPath())
			}
			conn, err := w.client.ensureWorker(ctx, w.store, w.workspace, ipc.Hello{})
			if cause = ""; err != nil {
				cause = err.Error()
			}
			workerGone = whenClosed(ctx, conn, err)
		}
		select {
		case <-notified:
		case <-workerGone:
			workerGone = nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *watch) catchUp(ctx context.Context, report func(tasks.Record, []tasks.Event) bool) (more bool, err error) {
	changed, err := store.TasksChanged[tasks.Record](ctx, w.store.DB.Read(), w.workspace, w.seen)
	if err != nil {
		return false, err
	}
	// All is read before any is reported, so that a failure loses and doubles nothing.
	var logs [][]tasks.Event
	for _, r := range changed {
		events, err := store.EventsChanged[tasks.Event](ctx, w.store.DB.Read(), r.ID, w.seen, r.Version)
		if err != nil {
			return false, err
		}
		logs = append(logs, events)
	}
	for i, r := range changed {
		w.seen, w.hasMore = r.Version, i < len(changed)-1
		w.note(r)
		if !report(r, logs[i]) {
			return false, nil
		}
	}
	return true, nil
}

// whenClosed returns a channel that closes when the worker hangs up or, if it
// could not be reached, when it is time to try again.
func whenClosed(ctx context.Context, conn net.Conn, dialErr error) <-chan struct{} {
	closed := make(chan struct{})
	if dialErr != nil {
		time.AfterFunc(time.Second, func() { close(closed) })
		return closed
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	go func() {
		defer close(closed)
		defer stop()
		defer conn.Close()
		_, _ = io.Copy(io.Discard, conn) // However it ends, the worker is gone.
	}()
	return closed
}
