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
}

// await holds the present turn, with no slot, until the pause has a reply. If
// poll is not nil, it is asked now and then for a reply of its own.
func (p *pauser) await(ctx context.Context, purpose string, pause tasks.Pause, poll func(tasks.Pause) *tasks.Reply) (string, error) {
	c := p.conversation
	activity := pause.Activity
	pause.Key, pause.Activity = c.pauseKey()+purpose, c.agent+": "+activity
	_, err := c.task.Update(func(r *tasks.Record) {
		if r.Pause(pause); activity != "" && r.FindPause(pause.Key).Reply == nil {
			c.show(r, activity)
		}
		if purpose == tasks.TimerPause && c.run.Heard < r.Messages() { // It came while the model was choosing to wait.
			r.EndTimers()
		}
	})
	if err != nil {
		return "", err
	}
	var reply tasks.Reply
	slotErr := p.slot.Pause(ctx, func() { reply, err = c.task.AwaitReply(ctx, pause.Key, poll) })
	if err = cmp.Or(err, slotErr); err != nil {
		return "", err
	}
	if reply.Failure != "" {
		return "", errors.New(reply.Failure)
	}
	return reply.Value, nil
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
		return p.await(ctx, tasks.TimerPause, tasks.Pause{Until: until, Activity: activity}, func(pause tasks.Pause) *tasks.Reply {
			if time.Now().Before(pause.Until) {
				return nil
			}
			// The time also sets each round of patient polling apart from a stuck loop.
			return &tasks.Reply{Value: "The wait is over. It is now " + time.Now().Format(time.DateTime) + "."}
		})
	})
}
