package taskstore

import (
	"context"
	"fmt"
	"time"

	"squadls/squads/tasks"
)

// pollInterval is short, and polls go by the wall clock, since a laptop's timers stop while it sleeps.
const pollInterval = 200 * time.Millisecond

// AwaitReply waits until a pause has one. If poll is not nil, it is asked now and then for a reply of its own.
func (c *Claim) AwaitReply(ctx context.Context, key string, poll func(tasks.Pause) *tasks.Reply) (tasks.Reply, error) {
	var tick <-chan time.Time
	if poll != nil {
		tick = time.Tick(pollInterval)
	}
	news := c.News()
	record, err := c.Get()
	for err == nil {
		pause := record.FindPause(key)
		switch {
		case pause == nil:
			return tasks.Reply{}, fmt.Errorf("task %s has stopped", record.ID)
		case pause.Reply != nil:
			return *pause.Reply, nil
		}
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-news:
			news = c.News()
			record, err = c.Get()
		case <-tick:
			if reply := poll(*pause); reply != nil {
				record, err = c.Update(func(r *tasks.Record) { r.Resume(key, *reply) })
			}
		}
	}
	return tasks.Reply{}, err
}

// Await waits until a client has made a condition hold for the task.
func (c *Claim) Await(ctx context.Context, holds func(tasks.Record) bool) error {
	for {
		news := c.News()
		if record, err := c.Get(); err != nil || holds(record) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-news:
		}
	}
}
