package runner

import (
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
	c, variable := a.conversation, use.model.Provider.APIKeyEnv
	activity := fmt.Sprintf(`waits for the key of %s: set %s, and then run "squadls task show %s" or restart your editor`, use.model.Ref, variable, c.task.Task())
	c.task.Announce(func(r *tasks.Record) {
		r.ForgetPauses(c.pauseKey() + keyPause) // An earlier worker may have ended it, and died.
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

// charge counts a model call against the budget, or fails if that is spent.
func (a *asker) charge(budget settings.Tasks, activity string) error {
	c := a.conversation
	_, err := c.task.Transact(func(_ context.Context, _ store.Queries, r *tasks.Record) error {
		err := r.Attempt.Spent.Within(budget.MaxTurns, budget.MaxTokens)
		r.Attempt.Spent.Turns++
		r.ForgetPauses(c.pauseKey() + keyPause)
		c.show(r, activity)
		return err
	})
	return err
}

// spend counts a call at today's price, so a new price leaves the past alone.
func (a *asker) spend(model llm.Model, usage llm.Usage) taskstore.Edit {
	return taskstore.Set(func(r *tasks.Record) {
		if usage != (llm.Usage{}) {
			r.Spend(tasks.AgentUsage{
				Agent: a.conversation.agent, Model: model.Ref, Cost: model.Cost(usage),
				InputTokens: usage.Input, OutputTokens: usage.Output, CachedTokens: usage.Cached, CacheWriteTokens: usage.CacheWrite,
			})
		}
	})
}
