package client

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"squadls/squads/tasks"
	"squadls/tools"
)

type delegateArgs struct {
	Slug  string `json:"slug" jsonschema:"The squad."`
	Task  string `json:"task" jsonschema:"What it should do."`
	Agent string `json:"agent,omitempty" jsonschema:"Who starts, in place of the lead."`
}

type taskArgs struct {
	ID string `json:"task_id"`
}

// Tools returns the tools that start tasks and report on them.
func (c *Client) Tools() []tools.Tool {
	return []tools.Tool{
		tools.Define(tools.Spec{
			Name: "squad_delegate", Description: "Give a squad a task. Returns at once; follow it with squad_task_status.", Effect: tools.Execute,
		}, func(ctx context.Context, args delegateArgs) (tools.Result, error) {
			task, err := c.Delegate(ctx, tasks.Request{Instruction: args.Task, Squad: args.Slug, Agent: args.Agent})
			return tools.Result{Success: true, Text: describe(task), Data: task}, err
		}),
		tools.Define(tools.Spec{
			Name: "squad_task_status", Description: "Give a task's state, proof, summary, files and cost.", Effect: tools.Read,
		}, func(ctx context.Context, args taskArgs) (tools.Result, error) {
			task, err := c.Get(ctx, args.ID)
			return tools.Result{Success: true, Text: describe(task), Data: task}, err
		}),
		tools.Define(tools.Spec{
			Name: "squad_task_reviews", Description: "Give each verdict on a task: ⭐ is the lead, 🛡️ is QA, and the rest is advice.", Effect: tools.Read,
		}, func(ctx context.Context, args taskArgs) (tools.Result, error) {
			task, err := c.Get(ctx, args.ID)
			return tools.Result{Success: true, Text: describeReviews(task), Data: map[string][]tasks.Review{"reviews": task.Reviews}}, err
		}),
	}
}

func describe(task tasks.Task) string {
	lines := []string{fmt.Sprintf("Task %s, with %s, is %s.", task.ID, task.Team(), task.State)}
	if task.Proof != nil {
		lines = append(lines, task.Proof.Summary)
	}
	if text := cmp.Or(task.Activity, task.Error, task.Summary); text != "" {
		lines = append(lines, text)
	}
	if task.Question != nil {
		lines = append(lines, "Only the developer can answer its question: "+task.Question.Text)
	}
	if len(task.Files) > 0 {
		lines = append(lines, tasks.DescribeFiles(task.Files))
	}
	for _, attempt := range task.Attempts {
		lines = append(lines, attempt.String())
	}
	if task.State == tasks.Vetoed {
		lines = append(lines, task.Objections()...)
	}
	for _, share := range task.Usage.Agents {
		lines = append(lines, fmt.Sprintf("%s on %s: %s", share.Agent, share.Model, share))
	}
	if task.Usage.CostNote != "" {
		lines = append(lines, task.Usage.CostNote)
	}
	for _, warning := range task.Warnings {
		lines = append(lines, "⚠️ "+warning.Message)
	}
	return strings.Join(lines, "\n")
}

func describeReviews(task tasks.Task) string {
	var lines []string
	for _, review := range task.Reviews {
		lines = append(lines, strings.TrimSpace(review.Reviewer+" "+review.Mark())+" "+review.String())
		for _, finding := range review.Findings {
			lines = append(lines, "  "+finding.String())
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), fmt.Sprintf("Task %s is %s, and has no reviews.", task.ID, task.State))
}
