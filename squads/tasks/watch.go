package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"squadls/internal/nudge"
	"squadls/squads/internal/store"
)

// An Update is a task as it is now, with the events since its last update.
type Update struct {
	Task   Task
	Events []Event
	// Gone is set if the task is out of reach, since the config now names another database.
	Gone bool
}

// Watch reports each of the workspace's active and undecided tasks, and then
// every change that any process makes, until ctx ends. While a task is active,
// it replaces a worker that dies.
func (c *Client) Watch(ctx context.Context, report func(Update)) error {
	for {
		l, err := c.ledger(ctx)
		if err != nil {
			return err
		}
		open := map[string]Task{}
		watching, stop := c.whileOn(ctx, l)
		err = c.watch(watching, l, func(update Update) {
			if task := update.Task; task.State.Active() || task.State.Undecided() {
				open[task.ID] = task
			} else {
				delete(open, task.ID)
			}
			report(update)
		})
		moved := watching.Err() != nil && ctx.Err() == nil
		if stop(); !moved {
			return err
		}
		for _, task := range open {
			report(Update{Task: task, Gone: true})
		}
	}
}

func (c *Client) watch(ctx context.Context, l ledger, report func(Update)) (err error) {
	c.tidy(ctx, l)
	if _, err := c.reconcile(ctx, l, c.options.Workspace); err != nil {
		slog.Warn("cannot look at the last decisions", "error", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	var witnesses sync.WaitGroup
	defer witnesses.Wait()
	defer cancel()
	w := watch{client: c, ledger: l, workspace: c.options.Workspace, active: map[string]bool{}}
	if w.seen, err = l.Read().Version(ctx, l.Scope(w.workspace)); err != nil {
		return err
	}
	open, err := store.Tasks[record](ctx, l.Read(), w.workspace, slices.Concat(activeStates, []State{Ready, Vetoed, Done, Failed, Cancelled})...)
	if err != nil {
		return err
	}
	for _, r := range slices.Backward(open) {
		w.note(r)
		report(Update{Task: r.public()})
	}
	return w.run(ctx, func(r record, events []Event) bool {
		if r.Deciding { // Whoever is deciding may die halfway.
			witnesses.Go(func() { c.Reconcile(ctx) })
		}
		report(Update{Task: r.public(), Events: events})
		return true
	})
}

// Follow reports one task, with its whole log, and then its changes. It returns
// the task once it is no longer active.
func (c *Client) Follow(ctx context.Context, id string, report func(Update)) (Task, error) {
	l, r, err := c.find(ctx, id)
	if err != nil {
		return Task{}, err
	}
	events, err := store.EventsChanged[Event](ctx, l.Read(), r.ID, 0, r.Version)
	if err != nil {
		return Task{}, err
	}
	task := r.public()
	report(Update{Task: task, Events: events})
	if !task.State.Active() {
		return task, nil
	}
	w := watch{client: c, ledger: l, workspace: r.Root, seen: r.Version, active: map[string]bool{}}
	w.note(r)
	err = w.run(ctx, func(changed record, events []Event) bool {
		if changed.ID == r.ID {
			task = changed.public()
			report(Update{Task: task, Events: events})
		}
		return task.State.Active()
	})
	return task, err
}

// A worker that dies this often in a row, with no task making progress, is not
// started again.
const maxFruitlessRestarts = 5

// A watch follows the changes to one workspace's tasks.
type watch struct {
	client    *Client
	ledger    ledger
	workspace string
	seen      int             // the latest version reported
	active    map[string]bool // the tasks that need a worker
}

func (w *watch) note(r record) {
	if r.needsLocalWorker() {
		w.active[r.ID] = true
	} else {
		delete(w.active, r.ID)
	}
}

// run reports changes until report returns false.
func (w *watch) run(ctx context.Context, report func(record, []Event) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	var listening sync.WaitGroup
	defer listening.Wait()
	defer cancel()
	rung := make(chan struct{}, 1)
	listening.Go(func() { w.ledger.listen(ctx, w.workspace, func() { nudge.Send(rung) }) })
	var workerGone <-chan struct{}
	restarts, cause := 0, ""
	for {
		before := w.seen
		// Listening wakes this again when Postgres is back.
		if more, err := w.catchUp(ctx, report); !more && (w.ledger.Pool == nil || !errors.Is(err, store.ErrUnavailable)) {
			return err
		}
		if w.seen > before {
			restarts = 0
		}
		if len(w.active) > 0 && workerGone == nil {
			if restarts++; restarts > maxFruitlessRestarts {
				s := w.ledger.station(w.workspace)
				return fmt.Errorf("the worker keeps stopping: %s (its log is %s)", cmp.Or(cause, s.lastWords()), s.path("worker.log"))
			}
			conn, err := w.client.connect(ctx, w.ledger, w.workspace, "")
			if cause = ""; err != nil {
				cause = err.Error()
			}
			workerGone = whenClosed(ctx, conn, err)
		}
		select {
		case <-rung:
		case <-workerGone:
			workerGone = nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *watch) catchUp(ctx context.Context, report func(record, []Event) bool) (more bool, err error) {
	changed, err := store.TasksChanged[record](ctx, w.ledger.Read(), w.workspace, w.seen)
	if err != nil {
		return false, err
	}
	// All is read before any is reported, so that a failure loses and doubles nothing.
	var logs [][]Event
	for _, r := range changed {
		events, err := store.EventsChanged[Event](ctx, w.ledger.Read(), r.ID, w.seen, r.Version)
		if err != nil {
			return false, err
		}
		logs = append(logs, events)
	}
	for i, r := range changed {
		w.seen = r.Version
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
