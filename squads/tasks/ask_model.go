package tasks

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/store"
)

// Ask implements [agent.Conversation]. Where the conversation has grown too long,
// a step gives a summary of it instead of a reply, and the next step asks again.
func (c *conversation) Ask(mustCall bool) (llm.Message, error) {
	ask := func(ctx context.Context, setup Setup) (llm.Message, error) { return c.ask(ctx, setup, mustCall) }
	for {
		if message, err := c.next("ask", ask); err != nil || message.Role != llm.Summary {
			return message, err
		}
	}
}

func (c *conversation) ask(ctx context.Context, setup Setup, mustCall bool) (llm.Message, error) {
	t, err := c.turnOf(ctx, setup)
	if err != nil {
		return llm.Message{}, err
	}
	if t.model.IsExternal() {
		return t.askExternal(ctx, setup)
	}
	c.dismissGuest() // The config may have named one until now.
	window := c.history.Window(t.model.Provider.ContextWindow)
	if c.history.Full(window) {
		if summary, err := t.summarise(ctx, window); !errors.Is(err, llm.ErrTooLong) {
			return summary, err
		}
	}
	request := llm.Request{Messages: c.history.Visible(), Tools: c.terms.Tools, MustCall: mustCall}
	if c.Site.Conversation {
		request.OnText = t.words.add // A person reads the orchestrator's words as they come.
	}
	reply, usage, err := t.complete(ctx, "thinking", request)
	if errors.Is(err, llm.ErrTooLong) {
		smaller, stated := llm.StatedWindow(err)
		if !stated || smaller >= window {
			smaller = min(window, c.history.Tokens()*3/4)
		}
		summary, failure := t.summarise(ctx, smaller)
		if !errors.Is(failure, llm.ErrTooLong) {
			return summary, failure
		}
		err = fmt.Errorf("%w; nothing more of it can be summarised, so give the model a larger context, or the task less to start from", err)
	}
	if err != nil {
		return llm.Message{}, err
	}
	reply = c.history.RecoverCalls(reply, c.terms.Tools)
	return reply, c.store(ctx, reply, t.replied(reply, usage))
}

func (t turn) replied(reply llm.Message, usage llm.Usage) func(*record) {
	return func(task *record) {
		task.spend(t.Agent.Name, t.model, usage)
		if text := strings.TrimSpace(reply.Text); text != "" {
			task.log("message", t.Agent.Name, text)
		}
	}
}

// A turn is an agent's use of its model within one step.
type turn struct {
	*conversation
	settings Settings
	model    llm.Model
	key      string
	words    *draft
}

// turnOf finds the agent's model. A task that has been resumed without its key
// waits for a client that has it.
func (c *conversation) turnOf(ctx context.Context, setup Setup) (t turn, err error) {
	t = turn{conversation: c, settings: setup.Settings, words: &draft{publish: func(text string) {
		c.announce(ctx, func(task *record) { task.log("delta", c.Agent.Name, text) })
	}}}
	find := func(env []string) (llm.Model, string, error) { return setup.model(c.Agent.Tier, env) }
	if t.model, t.key, err = find(c.env()); err != nil && t.model.Ref != "" {
		err = c.awaitKey(ctx, t.model, func() error {
			if setup, err = c.setup(); err == nil {
				t.model, t.key, err = find(c.env())
			}
			return err
		})
	}
	return t, err
}

func (c *conversation) awaitKey(ctx context.Context, model llm.Model, retry func() error) error {
	c.mu.Lock()
	c.lacks = func(env []string) bool {
		_, err := model.Key(env)
		return err != nil
	}
	c.mu.Unlock()
	activity := fmt.Sprintf(`waits for the key of %s: set %s, and then run "squadls task show %s" or restart your editor`, model.Ref, model.Provider.APIKeyEnv, c.Task)
	c.announce(ctx, func(task *record) {
		task.forgetPauses(c.callKey() + keyPause) // An earlier worker may have ended it, and died.
		task.log("retry", c.Agent.Name, activity)
	})
	_, err := c.await(ctx, keyPause, pause{Activity: activity}, func(pause) *outcome[string] {
		if retry() != nil {
			return nil
		}
		return &outcome[string]{}
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lacks = nil
	return err
}

// keyPause is dropped as soon as the model is asked, since the next worker may lack the key again.
const keyPause = "key"

// charge counts a model call against the budget, or fails if that is spent.
func (t turn) charge(ctx context.Context, activity string) error {
	_, err := t.transact(ctx, func(_ store.Queries, task *record) error {
		err := task.overBudget(t.settings)
		task.Spent.Turns++
		task.forgetPauses(t.callKey() + keyPause)
		task.show(t.Agent.Name + ": " + activity)
		return err
	})
	return err
}

// complete asks the model, within the budget. The caller records the cost of a reply.
func (t turn) complete(ctx context.Context, activity string, request llm.Request) (llm.Message, llm.Usage, error) {
	if err := t.charge(ctx, activity); err != nil {
		return llm.Message{}, llm.Usage{}, err
	}
	name := t.Agent.Name
	defer t.words.flush()
	request.Key, request.OnRetry = t.key, func(notice string) {
		t.words.flush()
		t.announce(ctx, func(task *record) {
			task.show(name + ": " + notice)
			task.log("retry", name, notice)
		})
	}
	reply, usage, err := t.model.Complete(ctx, request)
	if err != nil {
		// Replies that broke off were paid for too.
		_, updateErr := t.update(context.WithoutCancel(ctx), func(task *record) { task.spend(name, t.model, usage) })
		err = errors.Join(fmt.Errorf("%s's model: %w", name, err), updateErr)
	}
	return reply, usage, err
}

// summarise stores a summary that makes the conversation fit a window. It fails
// with [llm.ErrTooLong] if there can be none.
func (t turn) summarise(ctx context.Context, window int) (llm.Message, error) {
	const attempts = 3
	for range attempts {
		messages, covers, possible := t.history.Compaction(window)
		if !possible {
			break
		}
		reply, usage, err := t.complete(ctx, "summarising its work so far", llm.Request{Messages: messages})
		if errors.Is(err, llm.ErrTooLong) {
			window /= 2
			continue
		}
		if err != nil {
			return reply, err
		}
		summary := llm.Message{Role: llm.Summary, Text: reply.Text, Covers: covers}
		if window < agent.History(nil).Window(t.model.Provider.ContextWindow) {
			summary.Window = window
		}
		return summary, t.store(ctx, summary, func(task *record) {
			task.spend(t.Agent.Name, t.model, usage)
			task.log("summary", t.Agent.Name, fmt.Sprintf("summarised %d messages to fit %d tokens: %s", covers-1, window, reply.Text))
		})
	}
	if summary, possible := t.history.WithoutPrefaces(); possible {
		return summary, t.store(ctx, summary, func(task *record) {
			task.log("summary", t.Agent.Name, fmt.Sprintf("left out the files that came with the assignment, to fit %d tokens", window))
		})
	}
	return llm.Message{}, llm.ErrTooLong
}
