package client

import (
	"context"
	"log/slog"

	"squadls/squads/internal/recheck"
	"squadls/squads/internal/taskstore"
)

func (c *Client) project(s taskstore.Store, workspace string) recheck.Project {
	return recheck.Project{Store: s, Source: c.source, Workspace: workspace}
}

// NoteSaved is for when the user's files may have changed. Of several calls at once, only the last need do anything.
func (c *Client) NoteSaved(ctx context.Context) {
	if c.saves.isWaiting.Swap(true) {
		return
	}
	c.saves.Lock()
	defer c.saves.Unlock()
	c.saves.isWaiting.Store(false)
	if s, err := c.databases.current(ctx); err == nil { // The watch reports a database that fails.
		c.markStale(ctx, s, c.source.Workspace)
	}
}

// markStale has the worker prove again the tasks that the user's files have moved on from. A failure leaves them marked.
func (c *Client) markStale(ctx context.Context, s taskstore.Store, workspace string) {
	due, err := c.project(s, workspace).MarkAll(ctx)
	if len(due) > 0 {
		err = c.wakeWorker(ctx, s, due[0], keepEnv)
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot have stale tasks checked again", "error", err)
	}
}
