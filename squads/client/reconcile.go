package client

import (
	"context"
	"log/slog"

	"squadls/squads/internal/ipc"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/taskstore"
)

// Reconcile brings the states of the workspace's tasks in line with its files. It
// waits for a decision that is being made.
func (c *Client) Reconcile(ctx context.Context) {
	s, err := c.databases.current(ctx)
	if err == nil {
		err = c.reconcile(ctx, s, c.source.Workspace, func(runtime ipc.Folder) (func(), error) { return runtime.Lock(ctx, ipc.DecisionLock) })
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot compare the tasks with the project", "error", err)
	}
}

// reconcileUnlessDeciding does not wait: if a decision is being made, its maker has seen to that.
func (c *Client) reconcileUnlessDeciding(ctx context.Context, s taskstore.Store, workspace string) error {
	return c.reconcile(ctx, s, workspace, func(runtime ipc.Folder) (func(), error) { return runtime.TryLock(ipc.DecisionLock) })
}

func (c *Client) reconcile(ctx context.Context, s taskstore.Store, workspace string, lock func(ipc.Folder) (unlock func(), err error)) error {
	if behind, err := proposal.MayBeBehind(ctx, s.DB.Read(), workspace); !behind {
		return err
	}
	unlock, err := lock(s.Runtime(workspace))
	if unlock == nil {
		return err
	}
	defer unlock()
	return proposal.Reconcile(ctx, s, workspace, c.tell)
}

func (c *Client) tell(news string) {
	if c.Notify != nil {
		c.Notify(news)
	}
}
