package tasks

import (
	"context"

	"squadls/squads/internal/agent"
	"squadls/tools"
)

// preface shows an agent the project's files, as far as its own tools would.
func (c *conversation) preface(ctx context.Context, setup Setup, offered *tools.Registry, task record) (string, error) {
	if c.Duty != agent.Lead && c.Duty != agent.Specialist || c.Objections != nil && task.Briefed[c.Agent.Name] > 0 {
		return "", nil
	}
	caller, err := c.caller(c.Site, setup)
	if err != nil {
		return "", err
	}
	caller.Agent = c.Agent.Name
	caller.Audit = func(call tools.Call, ruling tools.Ruling) error {
		_, err := c.update(ctx, func(task *record) {
			task.add(Event{Kind: "tool", Agent: c.Agent.Name, Text: headline(call) + " (for the assignment)", Verdict: string(ruling)})
		})
		return err
	}
	model, _, _ := setup.model(c.Agent.Tier, nil) // Asking it will say what is wrong.
	preface := agent.Preface{
		Tools: offered, Caller: caller, Workspace: task.Root, Window: model.Provider.ContextWindow,
		Request: task.Request, Route: c.Route, Author: c.Duty == agent.Specialist, Newcomer: task.Briefed[c.Agent.Name] == 0,
	}
	return preface.Prompt(ctx), c.life.Err()
}
