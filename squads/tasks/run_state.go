package tasks

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"squadls/internal/nudge"
	"squadls/internal/process"
	"squadls/squads"
	"squadls/squads/internal/store"
)

// A runKey names one run of a task: the first, or one that a revision asked for.
type runKey struct {
	Task   string `json:"task"`
	Number int    `json:"number"`
}

func (k runKey) String() string { return fmt.Sprintf("%s/%d", k.Task, k.Number) }

// A run is the part of a running task that does not outlive the worker.
type run struct {
	runKey
	*worker
	live   context.Context // ends when the task is cancelled
	cancel context.CancelFunc
	slot   slot

	occupying sync.Mutex
	occupied  bool
	lodging   atomic.Pointer[lodging] // nil outside a fleet

	// The worker's mutex guards these.
	supervised bool
	waiting    bool // for a person, a time or a client
	parked     bool // the worker may exit although the run has not ended
	changed    chan struct{}
	clientEnv  []string
	lacks      func(env []string) bool // set while the run waits for a key
}

func (r *run) record(ctx context.Context) (record, error) { return r.ledger.get(ctx, r.Task) }

func (r *run) update(ctx context.Context, edit func(*record)) (record, error) {
	return r.transact(ctx, func(_ store.Queries, task *record) error {
		edit(task)
		return nil
	})
}

// transact changes the task, if it is still this worker's. A write comes before
// each model call and command, so a worker that has lost a task does no more.
func (r *run) transact(ctx context.Context, edit func(store.Queries, *record) error) (record, error) {
	task, err := r.ledger.transact(ctx, r.Task, func(q store.Queries, task *record) error {
		if task.Worker != r.name {
			return errDismissed
		}
		return edit(q, task)
	})
	r.breaksDown(err)
	return task, err
}

// squads returns them as this task sees them.
func (r *run) squads() squads.Registry {
	registry := r.worker.squads()
	registry.Task = r.Task
	return registry
}

// folder holds the run's checkout.
func (r *run) folder() string {
	if r.name != "" {
		return filepath.Join(lodgings(r.options.Home), r.name, r.Task, fmt.Sprint(r.Number))
	}
	return checkoutFolder(r.options.Home, r.Task)
}

// beside returns a folder that outlasts the run's checkout.
func (r *run) beside(name string) string { return filepath.Join(filepath.Dir(r.folder()), name) }

// workspace returns the project as this machine has it.
func (r *run) workspace() string {
	if l := r.lodging.Load(); l != nil {
		return l.workspace
	}
	return r.options.Workspace
}

// marker is in the environment of all that the run starts.
func (r *run) marker() string { return "SQUADLS_CHECKOUT=" + r.folder() }

// occupy readies this machine for the run's steps, once. Cancelling ends ctx, but not lasting.
func (r *run) occupy(ctx, lasting context.Context) error {
	r.occupying.Lock()
	defer r.occupying.Unlock()
	if r.occupied {
		return nil
	}
	task, err := r.record(lasting)
	if err != nil {
		return err
	}
	if task.State != Queued {
		process.EndMarked(r.marker()) // What the last worker started may have outlived it.
	}
	if task.Steps.Count > 0 {
		ctx = lasting // There is work to salvage.
	}
	if r.name != "" {
		err = r.lodge(ctx, task)
	}
	r.occupied = err == nil
	return err
}

// vacate ends what the run has left running and, in a fleet, removes its files.
func (r *run) vacate() {
	process.EndMarked(r.marker())
	if r.name != "" {
		r.options.Release(r.workspace())
		removeFolder(filepath.Dir(r.folder()))
	}
}

// env returns the run's environment, keys included.
func (r *run) env() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.clientEnv != nil {
		return r.clientEnv
	}
	return r.fallbackEnv
}

// news returns a channel that closes when a client may have changed the task.
func (r *run) news() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.changed
}

// rest tells the worker that the run waits, or no longer does.
func (r *run) rest(waiting, parked bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if waiting != r.waiting || parked != r.parked {
		nudge.Send(r.eased)
	}
	r.waiting, r.parked = waiting, parked
}

// setup also tells the policy which keys to hide.
func (r *run) setup() (Setup, error) {
	setup, err := r.options.Current(r.workspace())
	if l := r.lodging.Load(); l != nil {
		parallel := setup.Parallel
		setup.Settings = l.settings
		setup.Parallel = parallel
	}
	setup.Policy.Hide(setup.Keys(r.env())...)
	return setup, err
}
