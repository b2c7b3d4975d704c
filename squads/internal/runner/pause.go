package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"squadls/internal/shorten"
	"squadls/squads/internal/slots"
	"squadls/squads/tasks"
	"squadls/tools"
)

// A pauser holds an agent's turn until something happens outside the worker.
type pauser struct {
	conversation *conversation
	slot         *slots.Slot
	news         func() <-chan struct{}
}

// pollInterval is short, and polls go by the wall clock, since a laptop's timers stop while it sleeps.
const pollInterval = 200 * time.Millisecond

// await holds the present turn, with no slot, until the pause has a reply. If
// poll is not nil, it is asked now and then for a reply of its own.
func (p *pauser) await(ctx context.Context, purpose string, pause tasks.Pause, poll func(tasks.Pause) *tasks.Reply) (string, error) {
	c := p.conversation
	pause.Key, pause.Activity = c.pauseKey()+purpose, c.agent+": "+pause.Activity
	_, err := c.task.Update(func(r *tasks.Record) { r.Pause(pause) })
	if err != nil {
		return "", err
	}
	var reply tasks.Reply
	slotErr := p.slot.Pause(ctx, func() { reply, err = p.awaitReply(ctx, pause.Key, poll) })
	if err = cmp.Or(err, slotErr); err != nil {
		return "", err
	}
	if reply.Failure != "" {
		return "", errors.New(reply.Failure)
	}
	return reply.Value, nil
}

func (p *pauser) awaitReply(ctx context.Context, key string, poll func(tasks.Pause) *tasks.Reply) (tasks.Reply, error) {
	task := p.conversation.task
	var tick <-chan time.Time
	if poll != nil {
		tick = time.Tick(pollInterval)
	}
	news := p.news()
	record, err := task.Get()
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
			news = p.news()
			record, err = task.Get()
		case <-tick:
			if reply := poll(*pause); reply != nil {
				record, err = task.Update(func(r *tasks.Record) { r.Resume(key, *reply) })
			}
		}
	}
	return tasks.Reply{}, err
}

const (
	waitTool = "wait"
	maxWait  = 24 * time.Hour
)

type waitArgs struct {
	Seconds float64 `json:"seconds"`
	Reason  string  `json:"reason,omitempty"`
}

func (p *pauser) waitTool() tools.Tool {
	return tools.Define(tools.Spec{
		Name: waitTool, Description: "Pause for a time, at no cost.", Effect: tools.Coordinate,
	}, func(ctx context.Context, args waitArgs) (string, error) {
		if args.Seconds < 0 || args.Seconds > maxWait.Seconds() {
			return "", fmt.Errorf("seconds must be from 0 to %.0f", maxWait.Seconds())
		}
		until := time.Now().Add(time.Duration(args.Seconds * float64(time.Second)))
		activity := fmt.Sprintf("waits until %s (%s)", until.Format(time.TimeOnly), cmp.Or(shorten.Sentence(args.Reason), "no reason given"))
		return p.await(ctx, waitTool, tasks.Pause{Until: until, Activity: activity}, func(pause tasks.Pause) *tasks.Reply {
			if time.Now().Before(pause.Until) {
				return nil
			}
			// The time also sets each round of patient polling apart from a stuck loop.
			return &tasks.Reply{Value: "The wait is over. It is now " + time.Now().Format(time.DateTime) + "."}
		})
	})
}
