package tasks

import (
	"cmp"
	"context"

	"squadls/internal/fault"
	"squadls/squads/internal/store"
)

// decide runs one decision about a task at a time, across all processes, so
// that of two at once the second sees what the first did.
func (c *Client) decide(ctx context.Context, id string, decision func(ledger, record) (Task, error)) (Task, error) {
	l, r, err := c.find(ctx, id)
	if err != nil {
		return Task{}, err
	}
	unlock, err := l.station(r.Root).lock(ctx, "decide")
	if err != nil {
		return Task{}, err
	}
	defer unlock()
	if err := c.reconcileLocked(ctx, l, r.Root); err != nil {
		return Task{}, err
	}
	if r, err = l.get(ctx, r.ID); err != nil {
		return Task{}, err
	}
	return decision(l, r)
}

// Cancel stops an active task and waits until it has stopped. Its work so far
// can be seen and revised.
func (c *Client) Cancel(ctx context.Context, id string) (Task, error) {
	l, r, err := c.find(ctx, id)
	if err != nil {
		return Task{}, err
	}
	if !r.State.Active() && r.State != Cancelled {
		return Task{}, r.cannot("cancel")
	}
	return c.stop(ctx, l, r)
}

func (c *Client) stop(ctx context.Context, l ledger, r record) (Task, error) {
	if !r.State.Active() {
		return r.public(), nil
	}
	r, err := l.transact(ctx, r.ID, func(q store.Queries, r *record) error {
		if r.Stopping = r.State.Active(); r.Stopping && r.Queue != "" && r.Worker == "" {
			r.Stopping = false
			r.unwarn("queue")
			r.enter(Cancelled)
			return q.Detach(ctx, r.ID, travelPrefix)
		}
		return nil
	})
	if err != nil || !r.Stopping {
		return r.public(), err
	}
	if r.Queue != "" {
		if err := c.wake(ctx, l, r, ""); err != nil {
			return Task{}, err
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, 2*maxSilence,
			fault.WrongState.Errorf("no worker of the queue %s has answered; task %s will stop as soon as one is there", r.Queue, r.ID))
		defer cancel()
	}
	// Following a task greets its worker on this machine, which makes it look.
	task, err := c.Follow(ctx, r.ID, func(Update) {})
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return task, err
}

// Discard puts a task away, stopping it first if need be. Its diff and log can
// still be read.
func (c *Client) Discard(ctx context.Context, id string) (Task, error) {
	return c.decide(ctx, id, func(l ledger, r record) (Task, error) {
		if r.State == Accepted {
			return Task{}, r.cannot("discard")
		}
		if _, err := c.stop(ctx, l, r); err != nil {
			return Task{}, err
		}
		r, err := l.update(ctx, r.ID, func(r *record) { r.enter(Discarded) })
		if err != nil {
			return Task{}, err
		}
		removeLater(l.home, checkoutFolder(l.home, r.ID))
		return r.public(), nil
	})
}
