package runner

import (
	"cmp"
	"context"
	"fmt"

	"squadls/squads/internal/llm"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// keyPause is dropped as soon as the model is asked, since the next worker may lack the key again.
const keyPause = "key"

// findModel waits for a client that has the model's key, if the task has been resumed without it.
func (a *asker) findModel(ctx context.Context, now settings.Snapshot) (use modelUse, err error) {
	find := func(now settings.Snapshot) (err error) {
		use.budget = now.Tasks
		if use.model, err = now.Model(a.tier); err == nil {
			use.key, err = use.model.Key(a.folder.Env())
		}
		return err
	}
	if err := find(now); err == nil || use.model.Ref == "" {
		return use, err
	}
	c, variable := a.conversation, use.model.MissingVariable(a.folder.Env())
	activity := fmt.Sprintf(`waits for the key of %s: set %s, and then run "squadls task show %s" or restart your editor`, use.model.Ref, variable, c.task.Task())
	c.task.Announce(func(r *tasks.Record) {
		key := c.pauseKey() + keyPause
		if earlier := r.FindPause(key); earlier != nil && earlier.Reply == nil && earlier.Variable == variable {
			return // With no pause, even for a moment, a client that brings the key would be passed over.
		}
		r.ForgetPauses(key) // An earlier worker may have ended it, and died.
		r.Log(tasks.RetryEvent, c.agent, activity)
	})
	_, err = a.pauses.await(ctx, keyPause, tasks.Pause{Variable: variable, Activity: activity}, func(tasks.Pause) *tasks.Reply {
		if now, err := a.folder.Settings(); err != nil || find(now) != nil {
			return nil
		}
		return &tasks.Reply{}
	})
	return use, err
}

// charge counts a model call against the budget. It fails if that is spent, and with a [hold] if the call has to wait.
func (a *asker) charge(use modelUse, request llm.Request, activity string) error {
	c := a.conversation
	c.task.InFlight.End(c.run.ID) // A turn can make several calls, one after another.
	var held error
	_, err := c.task.Transact(func(_ context.Context, _ store.Queries, r *tasks.Record) error {
		if err := r.Spent().Within(use.budget.MaxTurns, use.budget.MaxTokens); err != nil {
			return err
		}
		r.ForgetPauses(c.pauseKey() + keyPause)
		if held = a.admit(r, use, request); held == nil {
			r.Spent().Turns++
			c.show(r, activity)
		}
		return nil
	})
	return cmp.Or(err, held)
}

// spend counts a call at today's price, so a new price leaves the past alone. An
// external agent may report no tokens, and still the lack of a price is noted.
func (a *asker) spend(model llm.Model, usage llm.Usage) taskstore.Edit {
	return taskstore.Set(func(r *tasks.Record) {
		if priced := model.Priced(usage); usage != (llm.Usage{}) || model.IsExternal() && !priced {
			r.Spend(tasks.AgentUsage{Agent: a.conversation.agent, Model: model.Ref, Tally: tasks.Tally{
				InputTokens: usage.Input, OutputTokens: usage.Output, CachedTokens: usage.Cached, CacheWriteTokens: usage.CacheWrite,
				Cost: model.Cost(usage), Priced: priced, Unpriced: !priced,
			}})
		}
	})
}
