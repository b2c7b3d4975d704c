package tasks

import (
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
	result, err := c.hold()
	// If the worker is stopping, an error keeps the stint open for the next one.
	return wrap(result, err), workflow.Err()
}

func (c *conversation) hold() (string, error) {
	opening, err := step(c.flow, "open", c.open)
	if err != nil {
		return "", err
	}
	c.offered, c.roster, c.toolNames = opening.Tools, opening.Roster, opening.ToolNames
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
}

// open adds the stint's assignment to the conversation, starting it if need be.
func (c *conversation) open(ctx context.Context) (o opening, err error) {
	setup, err := c.options.Current()
	if err != nil {
		return o, err
	}
	task, err := c.record(ctx)
	if err != nil {
		return o, err
	}
	c.roster, c.toolNames = task.Roster, task.ToolNames
	registry, err := c.registry(setup)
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
		additions = []llm.Message{{Role: llm.System, Text: c.briefing(task.Roster, catalogue, registry).Prompt()}}
	}
	if text := c.assignment(task, catalogue); text != "" { // It has all been said if this step is being run again.
		additions = append(additions, llm.Message{Role: llm.User, Text: text})
	}
	_, err = c.ledger.transact(ctx, c.Task, func(q store.Queries, task *record) (err error) {
		if c.Duty != agent.Reviewer {
			task.noteBriefed(c.Agent.Name)
		}
		for i, message := range additions {
			err = errors.Join(err, q.PutMessage(ctx, c.Task, c.Conversation, len(history)+i, message))
		}
		return err
	})
	return opening{Length: len(history) + len(additions), Tools: registry.List(), Roster: task.Roster, ToolNames: task.ToolNames}, err
}

// registry returns the tools that go with the agent's duty.
func (c *conversation) registry(setup Setup) (*tools.Registry, error) {
	wanted := setup.Tools.Only(func(spec tools.Spec) bool { return c.toolNames == nil || slices.Contains(c.toolNames, spec.Name) })
	switch c.Duty {
	case agent.Lead:
		return wanted.ReadOnly().With(c.routing(setup))
	case agent.Reviewer:
		return wanted.ReadOnly().With(submitReview)
	default:
		return wanted, nil
	}
}
