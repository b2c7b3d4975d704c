package tasks

import (
	"context"
	"log/slog"

	"squadls/internal/shorten"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/external"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/store"
	"squadls/tools"
)

// A conversation is the [agent.Conversation] of a stint. Each thing that it does
// is a durable step, and is stored with its events and its cost in one transaction.
type conversation struct {
	flow
	stint
	terms    opening
	history  agent.History
	guest    *external.Session                   // the process of an external agent
	hadGuest bool                                // there has been one in this stint
	tools    struct{ base, own *tools.Registry } // the workspace's, and what the agent has of them
	// breakdown is why a specialist that was routed to could not go on. It ends
	// the task, and is not for the lead to retry.
	breakdown error
}

// Tell implements [agent.Conversation].
func (c *conversation) Tell(text string) error {
	_, err := c.next("tell", func(ctx context.Context, _ Setup) (llm.Message, error) {
		message := llm.Message{Role: llm.User, Text: text}
		return message, c.store(ctx, message, func(task *record) { task.log("retry", c.Agent.Name, "reminded: "+text) })
	})
	return err
}

// next is the step that adds one message.
func (c *conversation) next(name string, produce producer) (llm.Message, error) {
	message, err := step(c.flow, name, func(ctx context.Context) (llm.Message, error) {
		message, err := c.obtain(ctx, produce)
		if err == nil {
			message.Unfounded, err = c.unfounded(ctx, message)
		}
		return message, err
	})
	c.history = append(c.history, message)
	return message, err
}

// A producer makes the conversation's next message, and stores it.
type producer func(context.Context, Setup) (llm.Message, error)

// obtain returns the next message. If an earlier worker stored it and died before
// the step was recorded, it is not paid for or run again.
func (c *conversation) obtain(ctx context.Context, produce producer) (llm.Message, error) {
	stored, err := store.Messages[llm.Message](ctx, c.ledger.Read(), c.Task, c.Conversation, len(c.history), len(c.history)+1)
	if err != nil {
		return llm.Message{}, err
	}
	if len(stored) > 0 {
		return stored[0], nil
	}
	if err := c.takeSlot(ctx, c.Site); err != nil {
		return llm.Message{}, err
	}
	setup, err := c.setup()
	if err != nil {
		return llm.Message{}, err
	}
	return produce(ctx, setup)
}

// unfounded reports whether a message is a report that claims a change, while the task has none.
func (c *conversation) unfounded(ctx context.Context, message llm.Message) (bool, error) {
	if message.Role != llm.Assistant || len(message.Calls) > 0 || c.Duty != agent.Lead && c.Duty != agent.Specialist {
		return false, nil
	}
	ctx = context.WithoutCancel(ctx)
	task, err := c.record(ctx)
	if err != nil || !agent.ClaimsChange(message.Text, task.Request) {
		return false, err
	}
	tree, err := c.Site.Checkout.Snapshot(ctx)
	return tree == c.Site.Start, err
}

// store sets the conversation's next message, even if the task was cancelled
// meanwhile: it has been paid for, or has had its effect.
func (c *conversation) store(ctx context.Context, message llm.Message, edit func(*record), more ...func(store.Queries, *record) error) error {
	ctx = context.WithoutCancel(ctx)
	_, err := c.transact(ctx, func(q store.Queries, task *record) error {
		edit(task)
		for _, also := range more {
			if err := also(q, task); err != nil {
				return err
			}
		}
		return q.PutMessage(ctx, c.Task, c.Conversation, len(c.history), message)
	})
	return err
}

// announce shows progress. Failing to is no reason to stop the work.
func (c *conversation) announce(ctx context.Context, edit func(*record)) {
	if _, err := c.update(ctx, edit); err != nil && ctx.Err() == nil {
		slog.Warn("cannot log a task's progress", "task", c.Task, "error", err)
	}
}

// brief returns the start of a text, on one line.
func brief(text string) string { return shorten.Line(text, 200) }
