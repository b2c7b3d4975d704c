package tasks

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/store"
	"squadls/tools"
)

// A stint is one spell of an agent's work: from being given something to do, to
// its report or verdict. A working agent's stints in a task continue one
// conversation, and each review is a conversation of its own.
type stint struct {
	Run          runKey       `json:"run"`
	Site         site         `json:"site"`
	Agent        squads.Agent `json:"agent"`
	Duty         agent.Duty   `json:"duty"`
	Conversation string       `json:"conversation"`

	// At most one of these says what the stint is for, beyond the request.
	Route      *agent.Route      `json:"route,omitzero"`
	Objections *agent.Objections `json:"objections,omitzero"`
	Submission *agent.Submission `json:"submission,omitzero"`
}

func (w *worker) conversationWorkflow(workflow dbos.Context, s stint) (outcome[string], error) {
	c := &conversation{flow: flow{w.run(s.Run), workflow}, stint: s}
	c.Site = c.here(s.Site)
	result, err := c.hold()
	if c.dismissGuest(); c.breaksDown(err) {
		<-workflow.Done()
	}
	if workflow.Err() == nil {
		_, closeErr := lastStep(c.flow, "close", func(ctx context.Context) (struct{}, error) {
			return struct{}{}, c.close(context.WithoutCancel(ctx), err)
		})
		err = cmp.Or(err, closeErr)
	}
	// If the worker is stopping, an error keeps the stint open for the next one.
	return wrap(result, err), workflow.Err()
}

func (c *conversation) hold() (string, error) {
	opening, err := step(c.flow, "open", c.open)
	if err != nil {
		return "", err
	}
	c.terms = opening
	// What has been said never changes, so reading it needs no step.
	c.history, err = store.Messages[llm.Message](context.WithoutCancel(c.live), c.ledger.Read(), c.Task, c.Conversation, 0, opening.Length)
	if err != nil {
		return "", err
	}
	if c.Duty == agent.Reviewer {
		return agent.WorkUntil(c, reviewTool)
	}
	return agent.Work(c)
}

// An opening is what stays fixed during a stint. Providers can cache a prompt
// only while its tools stay the same.
type opening struct {
	Length    int          `json:"length"` // of the conversation, with the assignment
	Tools     []tools.Info `json:"tools"`
	Roster    squads.Squad `json:"roster"`
	ToolNames []string     `json:"toolNames,omitzero"`
	Loan      loan         `json:"loan,omitzero"`
}

// open adds the stint's assignment to the conversation, starting it if need be.
func (c *conversation) open(ctx context.Context) (o opening, err error) {
	setup, err := c.setup()
	if err != nil {
		return o, err
	}
	task, err := c.record(ctx)
	if err != nil {
		return o, err
	}
	c.terms = opening{Roster: task.Roster, ToolNames: task.ToolNames, Loan: task.Loan}
	registry, err := c.registry(ctx, setup)
	if err == nil {
		registry, err = c.offer(registry)
	}
	if err != nil {
		return o, err
	}
	history, err := store.Messages[llm.Message](ctx, c.ledger.Read(), c.Task, c.Conversation, 0, math.MaxInt)
	if err != nil {
		return o, err
	}

	catalogue := setup.Skills()
	additions := agent.Unanswered(history)
	if len(history) == 0 {
		prompt, err := c.briefing(ctx, catalogue, registry)
		if err != nil {
			return o, err
		}
		additions = []llm.Message{{Role: llm.System, Text: prompt}}
		delete(task.Briefed, c.Agent.Name) // If the agent was reset, it has heard nothing.
	}
	// An agent who is at work already has been told, by this step before a restart.
	if text := c.assignment(task, catalogue); text != "" && !slices.Contains(task.Working, c.Agent.Name) {
		preface, err := c.preface(ctx, setup, registry, task)
		if err != nil {
			return o, err
		}
		additions = append(additions, llm.Message{Role: llm.User, Text: text, Preface: preface})
	}
	_, err = c.transact(ctx, func(q store.Queries, task *record) (err error) {
		if !slices.Contains(task.Working, c.Agent.Name) {
			task.Working = append(task.Working, c.Agent.Name)
		}
		if c.Duty != agent.Reviewer {
			task.noteBriefed(c.Agent.Name)
		}
		for i, message := range additions {
			message.Text, message.Preface = setup.Policy.Redact(message.Text), setup.Policy.Redact(message.Preface)
			err = errors.Join(err, q.PutMessage(ctx, c.Task, c.Conversation, len(history)+i, message))
		}
		return err
	})
	c.squads().Ring()
	c.terms.Length, c.terms.Tools = len(history)+len(additions), registry.List()
	return c.terms, err
}

// close sets the agent's status from how the stint ended. Being cancelled, or
// let down by a specialist, is not a failure of its own.
func (c *conversation) close(ctx context.Context, cause error) error {
	if err := c.undoGuest(ctx); err != nil && cause == nil {
		return err
	}
	task, err := c.update(ctx, func(task *record) {
		task.Working = slices.DeleteFunc(task.Working, func(name string) bool { return name == c.Agent.Name })
	})
	if err != nil || c.Site.Conversation {
		return err
	}
	var failure *squads.Failure
	if cause != nil && !task.Stopping && c.breakdown == nil {
		failure = &squads.Failure{Task: c.Task, Message: cause.Error()}
	}
	return c.squads().Report(ctx, task.Squad, c.Agent.Name, failure)
}
