package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"squadls/squads/internal/llm"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
)

const (
	// maxResets bounds the resets that a run waits for in a row, in case a limit never lifts.
	maxResets = 10
	// candidatePatience is the longest that a finished candidate waits for another's usage limit.
	candidatePatience = 10 * time.Minute
	// firstReplyTokens is the guess at a reply's length, until the task has had one from that model.
	firstReplyTokens = 200
)

// A hold is the error of a call that cannot be made yet. It has one of its fields.
type hold struct {
	pause      string          // the key of the wait at the cap, or for a usage limit
	otherCalls <-chan struct{} // closes when a call ends whose cost decides whether this one fits the cap
}

func (hold) Error() string { return "the call has to wait" }

// errWaited says that a turn must begin anew, since the config or the developer's wishes may have changed meanwhile.
var errWaited = errors.New("the turn has waited")

// ask gives the next message, or waits for the cost cap or a usage limit and returns [errWaited].
func (a *asker) ask(ctx context.Context, now settings.Snapshot, offered []tools.Info, mustCall bool) (llm.Message, error) {
	reply, err := a.try(ctx, now, offered, mustCall)
	a.conversation.task.InFlight.End(a.conversation.run.ID)
	if held, ok := errors.AsType[hold](err); ok {
		return reply, cmp.Or(a.wait(ctx, held), errWaited)
	}
	limit, limited := errors.AsType[llm.LimitError](err)
	if !limited {
		a.resets = 0
		return reply, err
	}
	if a.resets++; a.resets > maxResets {
		return reply, fmt.Errorf("%w; it has not lifted after %d waits, so revise the task later, or use another model", err, maxResets)
	}
	return reply, cmp.Or(a.noteLimit(limit), errWaited) // The next turn finds the pause, as one after a restart would.
}

// limitKey is that of the run's wait for a usage limit. It stays the same if a message comes during the wait.
func (a *asker) limitKey() string { return string(a.conversation.run.ID) + "#limit" }

func (a *asker) noteLimit(limit llm.LimitError) error {
	c := a.conversation
	activity := fmt.Sprintf("waits until %s for the usage limit of %s to reset", limit.Reset.Local().Format(time.DateTime+" MST"), limit.Model)
	_, err := c.task.Update(func(r *tasks.Record) {
		r.Spent().Turns-- // The call was refused.
		r.Log(tasks.RetryEvent, c.agent, limit.Reason+"; "+activity)
		c.show(r, activity)
		r.Pause(tasks.Pause{Key: a.limitKey(), Until: limit.Reset, Model: limit.Model, Activity: c.agent + ": " + activity})
	})
	return err
}

// admit lets a call begin, or returns its [hold]. Since it runs in a transaction, two runs cannot both take the last dollar.
func (a *asker) admit(r *tasks.Record, use modelUse, request llm.Request) error {
	c, maxCost := a.conversation, use.budget.MaxCost
	if pause := r.FindPause(a.limitKey()); pause != nil && pause.Reply == nil {
		return hold{pause: pause.Key}
	}
	r.ForgetPauses(a.limitKey())

	peak := r.Cap.Peaks[use.model.Ref]
	estimate := max(peak.Cost, use.model.Estimate(request, llm.Usage{Input: c.messages.Tokens(), Output: cmp.Or(peak.OutputTokens, firstReplyTokens)}))
	if r.CapPause() == nil && !r.Affords(estimate, maxCost) {
		r.AskAtCap(estimate, maxCost)
	}
	if pause := r.CapPause(); pause != nil {
		c.show(r, "waits at the cost cap")
		return hold{pause: pause.Key}
	}
	// Nobody is asked on account of calls that may turn out cheaper.
	if others, ended := c.task.InFlight.Total(); !r.Affords(others+estimate, maxCost) {
		c.show(r, "waits for other calls to end, near the cost cap")
		return hold{otherCalls: ended}
	}
	c.task.InFlight.Begin(c.run.ID, estimate)
	return nil
}

func (a *asker) wait(ctx context.Context, held hold) (err error) {
	slot := a.pauses.slot
	if held.pause == "" {
		slot.Idle(func() {
			select {
			case <-held.otherCalls:
			case <-ctx.Done():
			}
		})
		return ctx.Err()
	}
	var reply tasks.Reply
	slotErr := slot.Pause(ctx, func() { reply, err = a.conversation.task.AwaitReply(ctx, held.pause, a.release) })
	if reply.Failure != "" {
		err = errors.New(reply.Failure)
	}
	if ctx.Err() != nil || reply.Failure != "" { // The task may go on without this run.
		a.conversation.task.Announce(func(r *tasks.Record) { r.ForgetPauses(a.limitKey()) })
	}
	return cmp.Or(err, slotErr)
}

// release ends a pause whose time has come, or that a change of the config has made needless.
func (a *asker) release(pause tasks.Pause) *tasks.Reply {
	if task := a.conversation.task; task.Candidate != 0 && time.Until(pause.Until) > candidatePatience {
		if record, err := task.Get(); err == nil && record.HasSoundCandidate() {
			return &tasks.Reply{Failure: "it would have to wait for the usage limit of " + pause.Model + ", and another attempt has finished"}
		}
	}
	var over bool
	if now, err := a.folder.Settings(); pause.Question != nil {
		over = err == nil && pause.Question.Cost.SettledBy(now.Tasks.MaxCost)
	} else {
		model, modelErr := now.Model(a.tier)
		over = time.Now().After(pause.Until) || cmp.Or(err, modelErr) == nil && model.Ref != pause.Model
	}
	if !over {
		return nil
	}
	return &tasks.Reply{}
}
