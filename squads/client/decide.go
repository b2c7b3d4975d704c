package client

import (
	"context"

	"squadls/squads/internal/cleanup"
	"squadls/squads/internal/ipc"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/pullrequest"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// decide runs one decision about a task at a time, across all processes, so
// that of two at once the second sees what the first did.
func (c *Client) decide(ctx context.Context, id string, decision func(taskstore.Store, tasks.Record) (tasks.Record, error)) (tasks.Task, error) {
	s, r, err := c.find(ctx, id)
	if err != nil {
		return tasks.Task{}, err
	}
	unlock, err := s.Runtime(r.Workspace).Lock(ctx, ipc.DecisionLock)
	if err != nil {
		return tasks.Task{}, err
	}
	defer unlock()
	if err = proposal.Reconcile(ctx, s, r.Workspace, c.tell); err == nil {
		r, err = s.Get(ctx, r.ID)
	}
	if err == nil {
		r, err = decision(s, r)
	}
	if err != nil {
		return tasks.Task{}, err
	}
	if r.State == tasks.Accepted || r.State == tasks.Discarded {
		cleanup.RemoveLater(s.Home, workdir.Path(s.Home, r.ID))
	}
	return r.View(), nil
}

// move is a decision that changes the user's files, and so makes the proofs of their other tasks stale.
func (c *Client) move(ctx context.Context, id string, decision func(taskstore.Store, tasks.Record) (tasks.Record, error)) (tasks.Task, error) {
	return c.decide(ctx, id, func(s taskstore.Store, r tasks.Record) (tasks.Record, error) {
		defer c.markStale(ctx, s, r.Workspace)
		return c.project(s, r.Workspace).Across(ctx, r, func(r tasks.Record) (tasks.Record, error) { return decision(s, r) })
	})
}

// Accept merges a task's change into the user's project: all that was asked for, or nothing. The editor may be nil.
func (c *Client) Accept(ctx context.Context, id string, a tasks.Acceptance, editor tasks.Editor) (tasks.Task, error) {
	return c.move(ctx, id, func(s taskstore.Store, r tasks.Record) (tasks.Record, error) {
		return proposal.Accept(ctx, s, r, a, editor)
	})
}

// Revert takes back all that was accepted of a task. With force it does so on any branch. The editor may be nil.
func (c *Client) Revert(ctx context.Context, id string, force bool, editor tasks.Editor) (tasks.Task, error) {
	return c.move(ctx, id, func(s taskstore.Store, r tasks.Record) (tasks.Record, error) {
		return proposal.Revert(ctx, s, r, force, editor)
	})
}

// OpenPullRequest offers a task's change on GitHub, or brings its pull request up to date.
func (c *Client) OpenPullRequest(ctx context.Context, id string) (tasks.Task, error) {
	return c.decide(ctx, id, func(s taskstore.Store, r tasks.Record) (tasks.Record, error) {
		now, err := c.source.Current(r.Workspace)
		if err != nil {
			return r, err
		}
		brief, err := runner.BriefField.Get(ctx, s.DB.Read(), r.ID)
		if err != nil {
			return r, err
		}
		return pullrequest.Open(ctx, s, r, brief.Roster, now)
	})
}

// Discard puts a task away, stopping it first if need be. Its diff and log can still be read.
func (c *Client) Discard(ctx context.Context, id string) (tasks.Task, error) {
	return c.decide(ctx, id, func(s taskstore.Store, r tasks.Record) (tasks.Record, error) {
		if r.State == tasks.Accepted {
			return r, r.Cannot("discard")
		}
		if _, err := c.stop(ctx, s, r); err != nil {
			return r, err
		}
		return s.Update(ctx, r.ID, func(r *tasks.Record) { r.Enter(tasks.Discarded) })
	})
}
