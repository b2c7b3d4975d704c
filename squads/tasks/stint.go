package tasks

import (
	"context"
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
	task, err := c.ledger.transact(ctx, c.Task, func(q store.Queries, task *record) error {
		history, err := store.Messages[llm.Message](ctx, q, c.Task, c.Conversation, 0, math.MaxInt)
		if err != nil {
			return err
		}
		additions := agent.Unanswered(history)
		if len(history) == 0 {
			additions = []llm.Message{{Role: llm.System, Text: c.briefing(task.Roster).Prompt()}}
		}
		if text := c.assignment(task); text != "" { // It has all been said if this step is being run again.
			additions = append(additions, llm.Message{Role: llm.User, Text: text})
		}
		for i, message := range additions {
			if err := q.PutMessage(ctx, c.Task, c.Conversation, len(history)+i, message); err != nil {
				return err
			}
		}
		o.Length = len(history) + len(additions)
		return nil
	})
	if err != nil {
		return o, err
	}
	c.roster, c.toolNames = task.Roster, task.ToolNames
	registry, err := c.registry(setup)
	if err != nil {
		return o, err
	}
	o.Tools, o.Roster, o.ToolNames = registry.List(), task.Roster, task.ToolNames
	return o, nil
}

func (s stint) briefing(roster squads.Squad) agent.Briefing {
	describe := func(a squads.Agent) agent.Member { return agent.Member{Name: a.Name, Role: a.Role, Charter: a.Charter} }
	briefing := agent.Briefing{Member: describe(s.Agent), Duty: s.Duty, Check: s.Site.Tooling.Check, Conventions: s.Site.Conventions}
	for _, member := range roster.Agents {
		if !member.Lead {
			briefing.Specialists = append(briefing.Specialists, describe(member))
		}
	}
	return briefing
}

// assignment tells the agent what to do, and whatever it has not yet heard of
// the developer's wishes. It notes on the task that it has now.
func (s stint) assignment(task *record) string {
	if s.Submission != nil {
		return s.Submission.Prompt()
	}
	assignment := agent.Assignment{Route: s.Route, Objections: s.Objections, Leads: s.Duty == agent.Lead}
	if heard := task.Briefed[s.Agent.Name]; heard < s.Run.Number {
		assignment.Request, assignment.Lost, assignment.SetupFailure = task.Request, s.Site.Lost, s.Site.Tooling.SetupFailure
		if heard > 0 {
			assignment.Request, assignment.Resumed = agent.Request{Revisions: task.Request.Revisions[heard-1:]}, true
		}
	}
	if task.Briefed == nil {
		task.Briefed = map[string]int{}
	}
	task.Briefed[s.Agent.Name] = s.Run.Number
	return assignment.Prompt()
}

// registry returns the tools that go with the agent's duty.
func (c *conversation) registry(setup Setup) (*tools.Registry, error) {
	wanted := setup.Tools.Only(func(spec tools.Spec) bool { return c.toolNames == nil || slices.Contains(c.toolNames, spec.Name) })
	switch c.Duty {
	case agent.Lead:
		return wanted.ReadOnly().With(c.routing())
	case agent.Reviewer:
		return wanted.ReadOnly().With(submitReview)
	default:
		return wanted, nil
	}
}
