package client

import (
	"context"
	"time"

	"squadls/internal/fault"
	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

// Usage adds up the model calls of all the home's workspaces. If since is not empty, it is the first day that counts.
func (c *Client) Usage(ctx context.Context, since string) (tasks.Totals, error) {
	totaller := tasks.Totaller{Since: time.Time{}.Local()}
	if since != "" {
		day, err := time.ParseInLocation(time.DateOnly, since, time.Local)
		if err != nil {
			return tasks.Totals{}, fault.Invalid.Errorf("%.40q is not a date; write one like %s", since, time.Now().Format(time.DateOnly))
		}
		totaller.Since = day
	}
	s, err := c.databases.current(ctx)
	if err == nil {
		err = store.EachTask(ctx, s.DB.Read(), totaller.Add)
	}
	return totaller.Totals(), err
}

// needsWorker also holds for a task that waits at a cost cap which the config has since raised.
func (c *Client) needsWorker(r tasks.Record) bool {
	pause := r.CapPause()
	if needed := r.NeedsLocalWorker(); needed || pause == nil || r.Attempt.Queue != "" {
		return needed
	}
	now, err := c.source.Current(r.Workspace)
	return err == nil && pause.Question.Cost.SettledBy(now.Tasks.MaxCost)
}
