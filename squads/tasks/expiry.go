package tasks

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"squadls/internal/fault"
	"squadls/squads/internal/store"
)

var errReopened = errors.New("the task has been reopened")

// expire removes the results of a workspace's tasks that were accepted or
// discarded over tasks.keep_days ago. What was asked, and the log, stay.
func (l ledger) expire(ctx context.Context, options Options, workspace string) error {
	setup, err := options.Current(workspace)
	if err != nil {
		return nil // Without the config, there is no knowing how long to keep them.
	}
	due, err := store.Decided[record](ctx, l.Read(), workspace, time.Now().AddDate(0, 0, -min(setup.KeepDays, 36_500)))
	if err != nil || len(due) == 0 {
		return err
	}
	unlock, err := l.station(workspace).lock(ctx, "decide")
	if err != nil {
		return err
	}
	defer unlock()
	for _, seen := range due {
		_, err := l.transact(ctx, seen.ID, func(q store.Queries, r *record) error {
			if r.Version != seen.Version {
				return errReopened
			}
			r.Expired = true
			return q.DeleteResults(ctx, r.ID)
		})
		if err == nil {
			removeFolder(taskFolder(l.home, seen.ID))
		} else if !errors.Is(err, errReopened) {
			return err
		}
	}
	return nil
}

func (c *Client) tidy(ctx context.Context, l ledger) {
	if err := l.expire(ctx, c.options, c.options.Workspace); err != nil && ctx.Err() == nil {
		slog.Warn("cannot remove old results", "error", err)
	}
}

// hasResults fails for a task whose change is no longer kept.
func (r record) hasResults() error {
	if r.Expired {
		return fault.NotFound.Errorf("the change of task %s is no longer kept: it was %s more than tasks.keep_days ago", r.ID, r.State)
	}
	return nil
}
