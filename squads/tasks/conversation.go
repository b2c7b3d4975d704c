package tasks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/store"
	"squadls/tools"
)

// A conversation is the [agent.Conversation] of a stint. Each thing that it does
// is a durable step, and is stored with its events and its cost in one transaction.
type conversation struct {
	flow
	stint
	offered   []tools.Info
	roster    squads.Squad
	toolNames []string
	history   []llm.Message
	// breakdown is why a specialist that was routed to could not go on. It ends
	// the task, and is not for the lead to retry.
	breakdown error
}

// interrupted stands as a command's result while it runs, so that it is what the
// agent reads if the worker dies meanwhile.
const interrupted = "This call was interrupted by a restart, and may have been done in part or in full. " +
	"Look at the state of things before you try it again."

// Ask implements [agent.Conversation].
func (c *conversation) Ask() (llm.Message, error) {
	return c.next("ask", func(ctx context.Context, setup Setup) (llm.Message, error) {
		model, key, err := setup.model(c.Agent.Tier, c.env())
		if err != nil {
			return llm.Message{}, err
		}
		_, err = c.ledger.transact(ctx, c.Task, func(_ store.Queries, task *record) error {
			err := task.overBudget(setup.Settings)
			task.Spent.Turns++
			task.Activity = c.Agent.Name + ": thinking"
			return err
		})
		if err != nil {
			return llm.Message{}, err
		}
		reply, usage, err := model.Complete(ctx, llm.Request{
			Key: key, Messages: c.history, Tools: c.offered,
			OnRetry: func(notice string) { c.announce(ctx, "retry", notice) },
		})
		if err != nil {
			// Replies that broke off were paid for too.
			_, updateErr := c.update(context.WithoutCancel(ctx), func(task *record) { task.spend(c.Agent.Name, model.Ref, usage) })
			return llm.Message{}, errors.Join(fmt.Errorf("%s's model: %w", c.Agent.Name, err), updateErr)
		}
		reply = agent.RecoverCall(reply)
		return reply, c.store(ctx, reply, func(task *record) {
			task.spend(c.Agent.Name, model.Ref, usage)
			if text := strings.TrimSpace(reply.Text); text != "" {
				task.log("message", c.Agent.Name, text)
			}
		})
	})
}

// Call implements [agent.Conversation].
func (c *conversation) Call(call llm.ToolCall) (llm.Message, error) {
	return c.next("call", func(ctx context.Context, setup Setup) (llm.Message, error) {
		registry, err := c.registry(setup)
		if err != nil {
			return llm.Message{}, err
		}
		info, _ := registry.Lookup(call.Name)
		message := llm.Message{Role: llm.Tool, CallID: call.ID, Failed: true, Text: interrupted}
		if info.Effect == tools.Read || info.Effect == tools.Coordinate {
			c.announce(ctx, "tool", headline(call))
		} else if err := c.store(ctx, message, c.announcement("tool", headline(call))); err != nil {
			return message, err
		}

		result := registry.Call(ctx, tools.Caller{
			Agent: c.Agent.Name, Task: c.Task, Reviewing: c.Duty == agent.Reviewer,
			Dir: c.Site.Checkout.Dir, Env: c.commandEnv(c.Site, setup), Wrote: c.Site.Checkout.Claim,
		}, call.Name, json.RawMessage(call.Arguments))
		if c.workflow.Err() != nil {
			return message, c.workflow.Err() // Cut short by the worker's exit, which is no result.
		}
		message.Failed, message.Text = !result.Success, result.Text
		err = c.store(ctx, message, func(task *record) {
			if message.Failed && c.breakdown == nil && ctx.Err() == nil {
				task.log("tool_error", c.Agent.Name, call.Name+": "+brief(result.Text))
			}
		})
		return message, cmp.Or(c.breakdown, err)
	})
}

// Tell implements [agent.Conversation].
func (c *conversation) Tell(text string) error {
	_, err := c.next("tell", func(ctx context.Context, _ Setup) (llm.Message, error) {
		message := llm.Message{Role: llm.User, Text: text}
		return message, c.store(ctx, message, func(task *record) { task.log("retry", c.Agent.Name, "reminded: "+text) })
	})
	return err
}

// next is the step that adds one message. If an earlier worker stored the
// message and died before the step was recorded, it is not paid for or run again.
func (c *conversation) next(name string, produce func(context.Context, Setup) (llm.Message, error)) (llm.Message, error) {
	message, err := step(c.flow, name, func(ctx context.Context) (llm.Message, error) {
		stored, err := store.Messages[llm.Message](ctx, c.ledger.Read(), c.Task, c.Conversation, len(c.history), len(c.history)+1)
		if err != nil {
			return llm.Message{}, err
		}
		if len(stored) > 0 {
			return stored[0], nil
		}
		setup, err := c.setup()
		if err != nil {
			return llm.Message{}, err
		}
		return produce(ctx, setup)
	})
	c.history = append(c.history, message)
	return message, err
}

// store sets the conversation's next message, even if the task was cancelled
// meanwhile: it has been paid for, or has had its effect.
func (c *conversation) store(ctx context.Context, message llm.Message, edit func(*record)) error {
	ctx = context.WithoutCancel(ctx)
	_, err := c.ledger.transact(ctx, c.Task, func(q store.Queries, task *record) error {
		edit(task)
		return q.PutMessage(ctx, c.Task, c.Conversation, len(c.history), message)
	})
	return err
}

// announce shows progress. Failing to is no reason to stop the work.
func (c *conversation) announce(ctx context.Context, kind, text string) {
	if _, err := c.update(ctx, c.announcement(kind, text)); err != nil && ctx.Err() == nil {
		slog.Warn("cannot log a task's progress", "task", c.Task, "error", err)
	}
}

func (c *conversation) announcement(kind, text string) func(*record) {
	return func(task *record) {
		task.Activity = c.Agent.Name + ": " + text
		task.log(kind, c.Agent.Name, text)
	}
}

// headline names a call by its tool and the arguments that say what it is about.
func headline(call llm.ToolCall) string {
	var arguments map[string]any
	_ = json.Unmarshal([]byte(call.Arguments), &arguments) // Broken arguments leave the name alone.
	words := []string{call.Name}
	for _, name := range []string{"operation", "agent", "command", "pattern", "path"} {
		if value, ok := arguments[name].(string); ok {
			words = append(words, value)
		}
	}
	return brief(strings.Join(words, " "))
}

// brief returns the start of a text, on one line.
func brief(text string) string {
	const limit = 200
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > limit {
		return string(line[:limit]) + "…"
	}
	return string(line)
}
