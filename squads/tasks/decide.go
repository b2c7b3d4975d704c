package tasks

import (
	"context"
	"log/slog"

	"squadls/squads/internal/checkout"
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
	if _, err := l.update(ctx, r.ID, func(r *record) { r.Stopping = r.State.Active() }); err != nil {
		return Task{}, err
	}
	// Following a task greets its worker, which makes it look.
	return c.Follow(ctx, r.ID, func(Update) {})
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
		removeCheckout(l.home, r.ID)
		return r.public(), nil
	})
}

// removeCheckout frees a task's disk space. Nothing depends on the checkout once
// the changes are stored, so failing to remove it fails nothing else.
func removeCheckout(home, id string) {
	if err := checkout.Remove(checkoutFolder(home, id)); err != nil {
		slog.Warn("cannot remove a task's checkout", "task", id, "error", err)
	}
}
