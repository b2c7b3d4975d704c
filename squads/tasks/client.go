package tasks

import (
	"context"
	"errors"
	"math"
	"net"
	"os"
	"slices"
	"sync"

	"squadls/squads/internal/store"
)

// A Client gives an editor or the CLI the tasks of one workspace. Methods that
// take an id find the task in any workspace of the home.
type Client struct {
	// Notify, if set before the first use, is told what the client has had to put right by itself.
	Notify func(message string)

	options Options
	build   build

	mu       sync.Mutex
	ledgers  map[string]ledger // by URL; an earlier one may still be in use
	retired  []ledger          // their files have been deleted
	url      string
	switched chan struct{}      // closes when the config names another database
	lenders  map[string]*lender // by station
}

// NewClient returns a client. It opens the database on first use.
func NewClient(options Options) *Client {
	return &Client{options: options, build: buildOf(options.Version), ledgers: map[string]ledger{}, switched: make(chan struct{}), lenders: map[string]*lender{}}
}

// Get returns one task.
func (c *Client) Get(ctx context.Context, id string) (Task, error) {
	l, r, err := c.findReconciled(ctx, id)
	if err == nil && r.needsLocalWorker() {
		err = c.wake(ctx, l, r, "")
	}
	return r.public(), err
}

// List returns the workspace's tasks, newest first: all, unless limit is positive.
func (c *Client) List(ctx context.Context, limit int) ([]Task, error) {
	l, err := c.ledger(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := c.reconcile(ctx, l, c.options.Workspace); err != nil {
		return nil, err
	}
	if limit <= 0 {
		limit = math.MaxInt32
	}
	// Most of a record is of no use here, and is quicker to skip than to decode.
	type listed struct {
		Task
		Root string `json:"workspace"`
	}
	records, err := store.NewestTasks[listed](ctx, l.Read(), c.options.Workspace, limit)
	if err != nil {
		return nil, err
	}
	tasks := make([]Task, len(records))
	for i, r := range records {
		tasks[i] = record{Task: r.Task, Root: r.Root}.public()
	}
	active, err := l.active(ctx, c.options.Workspace)
	if i := slices.IndexFunc(active, record.needsLocalWorker); i >= 0 {
		err = c.wake(ctx, l, active[i], "")
	}
	return tasks, err
}

// Events returns a task's log after a sequence number.
func (c *Client) Events(ctx context.Context, id string, after int) ([]Event, error) {
	l, r, err := c.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return store.Events[Event](ctx, l.Read(), r.ID, after)
}

// Origin returns what was selected when a task with a Location was delegated.
func (c *Client) Origin(ctx context.Context, id string) (Selection, error) {
	l, r, err := c.find(ctx, id)
	if err != nil {
		return Selection{}, err
	}
	return store.Attachment[Selection](ctx, l.Read(), r.ID, originAttachment)
}

// Folder returns a task's private folder in the home. It may not exist yet.
func (c *Client) Folder(id string) string { return taskFolder(c.options.Home, id) }

// StopWorker ends the workspace's worker, if one runs, and waits until it has
// gone. Its tasks go on from their last step when a client next looks at them.
func (c *Client) StopWorker(ctx context.Context) error {
	s := stationOf(c.options.Home, c.options.Workspace, c.options.Database())
	conn, err := s.greet(ctx, greeting{Exit: true})
	if err == nil {
		err = conn.Close()
	}
	if err != nil && !errors.Is(err, errNoWorker) {
		return err
	}
	unlock, err := s.lock(ctx, "worker")
	if err == nil {
		unlock()
	}
	return err
}

// wake makes sure that a worker is attending to a task. If id is not empty,
// the task is to run in this process's environment from now on.
func (c *Client) wake(ctx context.Context, l ledger, r record, id string) error {
	if r.Queue != "" {
		return l.Read().Notify(ctx, queueTopic(r.Queue))
	}
	conn, err := c.connect(ctx, l, r.Root, id)
	if err != nil {
		return err
	}
	return conn.Close()
}

func (c *Client) connect(ctx context.Context, l ledger, workspace, id string) (net.Conn, error) {
	// The worker gets keys over its socket alone, since an agent's command could
	// read the environment that it was started with. A broken config must not
	// stand in the way of cancelling: the worker reports it on the task.
	setup, _ := c.options.Current(workspace)
	env := environ(ctx)
	own := append(setup.WithoutKeys(env), DatabaseVariable+"="+l.url, passwordVariable+"="+os.Getenv(passwordVariable))
	return l.station(workspace).summon(ctx, greeting{Env: env, Task: id, Build: c.build}, own)
}

type environKey struct{}

// withEnviron makes the clients that are given ctx act in env, not in this process's environment.
func withEnviron(ctx context.Context, env []string) context.Context {
	return context.WithValue(ctx, environKey{}, env)
}

func environ(ctx context.Context) []string {
	if env, ok := ctx.Value(environKey{}).([]string); ok {
		return env
	}
	return os.Environ()
}
