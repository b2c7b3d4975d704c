package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"squadls/squads/internal/agent"
	"squadls/squads/tasks"
	"squadls/tools"
)

const planTool = "submit_plan"

type planArgs struct {
	Plan string `json:"plan" jsonschema:"The whole plan, in Markdown."`
}

// planTool succeeds once the developer approves, which ends the run.
func (r Runner) planTool(pauses *pauser) tools.Tool {
	return tools.Define(tools.Spec{
		Name: planTool, Description: "Put your plan to the developer, and wait for their answer.", Effect: tools.Coordinate,
	}, func(ctx context.Context, args planArgs) (string, error) {
		now, _ := r.Folder.Settings() // A broken config comes with the default policy.
		plan, c := now.Policy.Redact(strings.TrimSpace(args.Plan)), pauses.conversation
		if plan == "" || len(plan) > tasks.MaxPlanBytes {
			return "", fmt.Errorf("a plan has 1 to %d bytes, and this one has %d", tasks.MaxPlanBytes, len(plan))
		}
		_, err := r.Task.Update(func(record *tasks.Record) {
			if record.FindPause(c.pauseKey()+planTool) == nil { // Or else the developer may have edited it.
				record.Plan = tasks.Plan{Text: plan}
			}
		})
		if err != nil {
			return "", err
		}
		answer, err := pauses.await(ctx, planTool, tasks.Pause{Question: tasks.PlanQuestion(c.agent, plan), Activity: "waits for approval of its plan"}, nil)
		if err != nil {
			return "", err
		}
		record, err := r.Task.Get()
		verdict := agent.PlanVerdict{Approved: record.Plan.Approved, Answer: answer}
		if record.Plan.Text != plan {
			verdict.Edited = record.Plan.Text
		}
		if err == nil && !verdict.Approved {
			err = errors.New(verdict.Prompt())
		}
		return verdict.Prompt(), err
	})
}
