package client

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"squadls/squads/internal/cleanup"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// Watch reports each of the workspace's active and undecided tasks, and then
// every change that any process makes, until ctx ends. While a task is active,
// it replaces a worker that dies.
func (c *Client) Watch(ctx context.Context, report func(tasks.Update)) error {
	for {
		s, err := c.databases.current(ctx)
		if err != nil {
			return err
		}
		open := map[string]tasks.Task{}
		watching, stop := c.databases.whileCurrent(ctx, s)
		err = c.watchAll(watching, s, func(update tasks.Update) {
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
		for id, task := range open {
			delete(open, id)
			report(tasks.Update{Task: task, Gone: true, More: len(open) > 0})
		}
	}
}

func (c *Client) watchAll(ctx context.Context, s taskstore.Store, report func(tasks.Update)) error {
	workspace := c.source.Workspace
	cleanup.Expire(ctx, s, c.source, workspace)
	if err := c.reconcileUnlessDeciding(ctx, s, workspace); err != nil {
		slog.Warn("cannot look at the last decisions", "error", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer cancel()
	background.Go(func() { cleanup.Shrink(ctx, s) })
	w, err := c.watchFromNow(ctx, s, workspace)
	if err != nil {
		return err
	}
	open, err := store.Tasks[tasks.Record](ctx, s.DB.Read(), workspace, slices.Concat(tasks.ActiveStates, tasks.UndecidedStates)...)
	if err != nil {
		return err
	}
	for i, r := range slices.Backward(open) {
		w.note(r)
		report(tasks.Update{Task: r.View(), More: i > 0})
	}
	background.Go(func() { c.markStale(ctx, s, workspace) })
	return w.run(ctx, func(r tasks.Record, events []tasks.Event) bool {
		if r.Decision.Underway { // Whoever is deciding may die halfway.
			background.Go(func() { c.Reconcile(ctx) })
		}
		report(tasks.Update{Task: r.View(), Events: events, More: w.hasMore})
		return true
	})
}

// Follow reports one task, with its whole log, and then its changes. It returns
// the task once it is no longer active.
func (c *Client) Follow(ctx context.Context, id string, report func(tasks.Update)) (tasks.Task, error) {
	s, r, err := c.find(ctx, id)
	if err != nil {
		return tasks.Task{}, err
	}
	events, err := store.EventsChanged[tasks.Event](ctx, s.DB.Read(), r.ID, 0, r.Version)
	if err != nil {
		return tasks.Task{}, err
	}
	task := r.View()
	if report(tasks.Update{Task: task, Events: events}); !task.State.Active() {
		return task, nil
	}
	err = c.watchFrom(s, r).run(ctx, func(changed tasks.Record, events []tasks.Event) bool {
		if changed.ID == r.ID {
			task = changed.View()
			report(tasks.Update{Task: task, Events: events})
		}
		return task.State.Active()
	})
	return task, err
}
