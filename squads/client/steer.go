package client

import (
	"context"
	"errors"

	"squadls/internal/fault"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

var errTooLate = errors.New("the task is ending")

// Steer stores a message, which each agent at work gets before its next model call.
// If the task has stopped meanwhile, the message is not lost: it starts a revision.
func (c *Client) Steer(ctx context.Context, id string, message tasks.Revision) (tasks.Task, error) {
	for {
		task, err := c.steer(ctx, id, message)
		if !errors.Is(err, errTooLate) {
			return task, err
		}
		if err := c.awaitEnd(ctx, id); err != nil {
			return task, err
		}
		if task, err = c.Revise(ctx, id, message); fault.KindOf(err) != fault.WrongState {
			return task, err
		}
		if _, r, _ := c.find(ctx, id); !r.State.Active() { // Or else another message has revised it first.
			return task, err
		}
	}
}

// awaitEnd waits until a task's attempt that is closing has ended.
func (c *Client) awaitEnd(ctx context.Context, id string) error {
	isClosing := func(r tasks.Record) bool { return r.State.Active() && !r.CanSteer() }
	s, closing, err := c.find(ctx, id)
	if err != nil || !isClosing(closing) {
		return err
	}
	return c.watchFrom(s, closing).run(ctx, func(r tasks.Record, _ []tasks.Event) bool { return r.ID != closing.ID || isClosing(r) })
}

func (c *Client) steer(ctx context.Context, id string, message tasks.Revision) (tasks.Task, error) {
	s, r, err := c.find(ctx, id)
	if err != nil {
		return tasks.Task{}, err
	}
	if !r.CanSteer() { // The revision reads the attachments.
		return tasks.Task{}, errTooLate
	}
	send, err := c.steering(ctx, s, r, message)
	if err != nil {
		return tasks.Task{}, err
	}
	r, err = s.Transact(ctx, r.ID, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		if !r.CanSteer() {
			return errTooLate
		}
		return send(ctx, q, r)
	})
	if err != nil {
		return tasks.Task{}, err
	}
	// The message is stored: a caller who gives up now must not strand it.
	return r.View(), c.wakeWorker(context.WithoutCancel(ctx), s, r, keepEnv)
}

// steering reads a message's files, and returns the edit that sends it.
func (c *Client) steering(ctx context.Context, s taskstore.Store, r tasks.Record, message tasks.Revision) (taskstore.Edit, error) {
	said, up, err := c.followUpIn(ctx, s, r, message)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		brief, err := runner.BriefField.Get(ctx, q, r.ID)
		if err != nil {
			return err
		}
		brief.Request.Revisions = append(brief.Request.Revisions, said)
		return errors.Join(r.Steer(said.Text), up.store(ctx, q, r), runner.BriefField.Put(ctx, q, r.ID, brief))
	}, nil
}

// followUpIn returns a message as agents get it. The task keeps the copy of the project that it has.
func (c *Client) followUpIn(ctx context.Context, s taskstore.Store, r tasks.Record, message tasks.Revision) (said agent.FollowUp, up upload, err error) {
	if said.Text, err = validInstruction(message.Text); err != nil {
		return said, up, err
	}
	now, err := c.source.Current(r.Workspace)
	if err != nil {
		return said, up, err
	}
	brief, err := runner.BriefField.Get(ctx, s.DB.Read(), r.ID)
	if err == nil {
		up, err = c.attach(ctx, r, brief, now, message.Attachments, message.Editor)
	}
	if err != nil {
		return said, up, err
	}
	said.Attachments = up.attachments
	said.Pages = linkedPages(now.Wiki, said.Text, message.Selection)
	if message.Selection != nil {
		said.Excerpt, _, err = c.gather(ctx, &proposal.Input{}, r, now.Policy, tasks.Request{Selection: message.Selection, Editor: message.Editor})
	}
	return said, up, err
}
