package client

import (
	"context"

	"squadls/squads/internal/proposal"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// Edit makes text what an undecided task proposes for a file. With a version, it refuses any other diff.
func (c *Client) Edit(ctx context.Context, id, path, text, version string) (tasks.Task, error) {
	return c.amend(ctx, id, proposal.Edit(path, text, version))
}

// Reject takes files or hunks out of an undecided task's change.
func (c *Client) Reject(ctx context.Context, id string, part tasks.Acceptance) (tasks.Task, error) {
	return c.amend(ctx, id, proposal.Reject(part))
}

// Restore undoes every [Client.Edit] and [Client.Reject] since the squad last worked on a task.
func (c *Client) Restore(ctx context.Context, id string) (tasks.Task, error) {
	return c.amend(ctx, id, proposal.Restore)
}

// amend alters a task's diff, and has it proved again.
func (c *Client) amend(ctx context.Context, id string, edit taskstore.Edit) (tasks.Task, error) {
	return c.decide(ctx, id, func(s taskstore.Store, r tasks.Record) (tasks.Record, error) {
		defer c.markStale(ctx, s, r.Workspace)
		return s.Transact(ctx, r.ID, edit)
	})
}

// Comment keeps a remark on a line of a version of a task's diff, until a revision sends it.
func (c *Client) Comment(ctx context.Context, id string, comment tasks.Comment, version string) (tasks.Task, error) {
	return c.transact(ctx, id, proposal.AddComment(comment, version))
}

// Uncomment drops comments that have not been sent, by their IDs.
func (c *Client) Uncomment(ctx context.Context, id string, comments ...tasks.Comment) (tasks.Task, error) {
	return c.transact(ctx, id, taskstore.Set(func(r *tasks.Record) { r.Remarks.Drop(comments...) }))
}

func (c *Client) transact(ctx context.Context, id string, edit taskstore.Edit) (tasks.Task, error) {
	s, r, err := c.find(ctx, id)
	if err == nil {
		r, err = s.Transact(ctx, r.ID, edit)
	}
	return r.View(), err
}
