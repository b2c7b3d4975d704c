// Package client is what editors and the command line call: to delegate a task, follow it and decide on it.
package client

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"squadls/internal/fault"
	"squadls/squads"
	"squadls/squads/internal/ipc"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// A Client gives an editor or the CLI the tasks of one workspace. Methods that
// take an id find the task in any workspace of the home.
type Client struct {
	// Notify, if set before the first use, is told what the client has had to put right by itself.
	Notify func(message string)

	source    settings.Source
	build     ipc.Build
	databases databases

	saves struct {
		sync.Mutex
		isWaiting atomic.Bool
	}

	mu    sync.Mutex
	hosts map[ipc.Folder]*toolHost // by the runtime folder of a workspace
}

// New returns a client. It opens the database on first use.
func New(source settings.Source) *Client {
	return &Client{
		source: source, build: ipc.ThisBuild(source.Version), hosts: map[ipc.Folder]*toolHost{},
		databases: databases{source: source, open: map[string]taskstore.Store{}, switched: make(chan struct{})},
	}
}

// Close releases the database. Tasks go on.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, host := range c.hosts {
		host.close()
	}
	return c.databases.close()
}

func (c *Client) find(ctx context.Context, id string) (taskstore.Store, tasks.Record, error) {
	s, err := c.databases.current(ctx)
	if err != nil {
		return s, tasks.Record{}, err
	}
	r, err := s.Get(ctx, id)
	if err == nil && !s.Owns(r) {
		err = fault.NotFound.Errorf("task %s was delegated from another machine or squadls home, and only there can it be seen", r.ID)
	}
	return s, r, err
}

// Get returns one task.
func (c *Client) Get(ctx context.Context, id string) (tasks.Task, error) {
	s, r, err := c.find(ctx, id)
	if err == nil {
		err = c.reconcileUnlessDeciding(ctx, s, r.Workspace)
	}
	if err == nil && r.State.Undecided() {
		c.markStale(ctx, s, r.Workspace)
	}
	if err == nil {
		r, err = s.Get(ctx, id)
	}
	if err == nil && c.needsWorker(r) {
		err = c.wakeWorker(ctx, s, r, keepEnv)
	}
	return r.View(), err
}

// List returns the workspace's tasks, newest first: all, unless limit is positive.
func (c *Client) List(ctx context.Context, limit int) ([]tasks.Task, error) {
	s, err := c.databases.current(ctx)
	if err == nil {
		err = c.reconcileUnlessDeciding(ctx, s, c.source.Workspace)
	}
	if err != nil {
		return nil, err
	}
	if c.markStale(ctx, s, c.source.Workspace); limit <= 0 {
		limit = math.MaxInt32
	}
	records, err := store.NewestTasks[tasks.Record](ctx, s.DB.Read(), c.source.Workspace, limit)
	if err != nil {
		return nil, err
	}
	list := make([]tasks.Task, len(records))
	for i, r := range records {
		list[i] = r.View()
	}
	active, err := s.Active(ctx, c.source.Workspace)
	if i := slices.IndexFunc(active, c.needsWorker); i >= 0 {
		err = c.wakeWorker(ctx, s, active[i], keepEnv)
	}
	return list, err
}

// Events returns a task's log after a sequence number.
func (c *Client) Events(ctx context.Context, id string, after int) ([]tasks.Event, error) {
	s, r, err := c.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return store.Events[tasks.Event](ctx, s.DB.Read(), r.ID, after)
}

// Diff returns what a task has changed, whatever its state.
func (c *Client) Diff(ctx context.Context, id string) (tasks.Diff, error) {
	s, r, err := c.find(ctx, id)
	if err != nil {
		return tasks.Diff{}, err
	}
	return proposal.Diff(ctx, s.DB.Read(), r)
}

// Origin returns what was selected when a task with a Location was delegated.
func (c *Client) Origin(ctx context.Context, id string) (tasks.Selection, error) {
	s, r, err := c.find(ctx, id)
	if err != nil {
		return tasks.Selection{}, err
	}
	return originField.Get(ctx, s.DB.Read(), r.ID)
}

// Folder returns a task's private folder in the home. It may not exist yet.
func (c *Client) Folder(id string) string { return taskstore.Folder(c.source.Home, id) }

// Squads returns the squads of the home.
func (c *Client) Squads() squads.Registry {
	return squads.Registry{Home: c.source.Home, Workspace: c.source.Workspace, Open: func(ctx context.Context) (*store.Store, error) {
		s, err := c.databases.current(ctx)
		return s.DB, err
	}}
}
