package client

import (
	"cmp"
	"context"

	"squadls/internal/fault"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// Cancel stops an active task and waits until it has stopped. Its work so far
// can be seen and revised.
func (c *Client) Cancel(ctx context.Context, id string) (tasks.Task, error) {
	s, r, err := c.find(ctx, id)
	if err != nil {
		return tasks.Task{}, err
	}
	if !r.State.Active() && r.State != tasks.Cancelled {
		return tasks.Task{}, r.Cannot("cancel")
	}
	return c.stop(ctx, s, r)
}

func (c *Client) stop(ctx context.Context, s taskstore.Store, r tasks.Record) (tasks.Task, error) {
	if !r.State.Active() {
		return r.View(), nil
	}
	r, err := s.Transact(ctx, r.ID, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		r.Attempt.Stopping = r.State.Active()
		if unclaimed := r.Attempt.Queue != "" && r.Attempt.Worker == ""; !r.Attempt.Stopping || !unclaimed {
			return nil
		}
		r.Unwarn(tasks.QueueWarning)
		r.Enter(tasks.Cancelled)
		return workdir.RemoteFields.Delete(ctx, q, r.ID)
	})
	if err != nil || !r.Attempt.Stopping {
		return r.View(), err
	}
	if queue := r.Attempt.Queue; queue != "" {
		if err := c.wakeWorker(ctx, s, r, keepEnv); err != nil {
			return tasks.Task{}, err
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, 2*taskstore.Lease,
			fault.WrongState.Errorf("no worker of the queue %s has answered; task %s will stop as soon as one is there", queue, r.ID))
		defer cancel()
	}
	// Following a task sends a hello to its worker on this machine, which makes it look.
	task, err := c.Follow(ctx, r.ID, func(tasks.Update) {})
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return task, err
}
