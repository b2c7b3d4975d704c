package runner

import (
	"context"
	"errors"

	"squadls/squads/internal/agent"
	"squadls/squads/tasks"
	"squadls/tools"
)

const routeTool = "squad_route"

type routeArgs struct {
	Agent   string `json:"agent" jsonschema:"The specialist's name."`
	Task    string `json:"task" jsonschema:"What they should do, and what must be true afterwards."`
	Context string `json:"context,omitempty" jsonschema:"What you have found that saves them time, such as files and causes."`
}

// A routeError is the failure of a specialist, as the lead's run ends with it.
type routeError struct{ error }

func (e routeError) Unwrap() error { return e.error }

// routeTool starts a specialist's run under the lead's. If that fails, it sets *failure.
func (r Runner) routeTool(lead Assignment, c *conversation, failure *error) tools.Tool {
	return tools.Define(tools.Spec{
		Name:        routeTool,
		Description: "Hand work to a specialist. Waits until they have finished, and returns their report. Calls in one reply run at the same time.",
		Effect:      tools.Coordinate,
	}, func(ctx context.Context, args routeArgs) (string, error) {
		now, _ := r.Folder.Settings() // The specialist's run reports a broken config.
		specialist, err := r.Brief.Member(now.Skills, args.Agent)
		if err != nil {
			return "", err
		}
		if specialist.Lead {
			return "", errors.New("you cannot change files yourself; route to one of the specialists")
		}
		run := r.Run
		if c.started != nil {
			run = r.runInBranch
			c.started()
		}
		var report Report
		r.Slot.Idle(func() {
			report, err = run(ctx, Assignment{
				ID: lead.ID.Child(len(c.messages)), Agent: specialist, Role: Specialist, Tooling: lead.Tooling,
				Route: &agent.Route{From: lead.Agent.Name, Task: args.Task, Context: args.Context, IsBeside: c.started != nil},
			})
		})
		if err != nil {
			*failure = routeError{err}
			return "", err
		}
		files, err := r.Folder.Summary()
		return report.Text + "\n\n" + describeFiles(files), err
	})
}

// describeFiles lets the lead hold a report against what was really done.
func describeFiles(files []tasks.File) string {
	changed := make([]agent.ChangedFile, len(files))
	for i, f := range files {
		changed[i] = agent.ChangedFile{Path: f.Path, Status: f.Status, Added: f.Added, Removed: f.Removed, Binary: f.Binary}
	}
	return agent.NewDiff(changed).Summary()
}
