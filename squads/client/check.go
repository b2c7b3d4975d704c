package client

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// Check runs the setup and the check on the user's files as a task would, on this machine. It
// calls starting with each command, and ask with the sandbox's questions. The editor and ask may be nil.
func (c *Client) Check(ctx context.Context, editor tasks.Editor, starting func(kind tasks.EventKind, command string), ask tasks.Asker) (tasks.Trial, error) {
	now, err := c.source.Current(c.source.Workspace)
	if err != nil {
		return tasks.Trial{}, err
	}
	origin := workdir.Origin{Settings: now, Home: c.source.Home, Workspace: c.source.Workspace, Env: settings.Env(ctx)}
	now.Policy.Hide(now.Models.Keys(origin.Env)...)
	if _, _, err := c.gather(ctx, &origin.Input, tasks.Record{Workspace: origin.Workspace}, now.Policy, tasks.Request{Editor: editor}); err != nil {
		return tasks.Trial{}, err
	}
	tooling, result, err := workdir.Trial{Origin: origin, Starting: starting, Ask: ask}.Run(ctx)
	report := tasks.Trial{Detected: append([]string{}, tooling.Reasons...), Setup: tooling.Setup, SetupFailure: tooling.SetupFailure}
	switch {
	case errors.Is(err, workdir.ErrNotAllowed):
		report.Verdict = fmt.Sprintf(`The check (%s) was not run: %v. "squadls doctor" says why there is none.`, tooling.Check, err)
	case err != nil:
		return tasks.Trial{}, err
	case tooling.Check == "":
		report.Verdict = "No check was found, so tasks are not tested. To set one, " + workdir.HowToSetCheck + "."
	case result == nil:
		report.Verdict = fmt.Sprintf("The check (%s) was not run, since it might test your code instead of a task's: %s.", tooling.Check, tooling.Doubt)
	default:
		report.Check = &tasks.Check{Command: tooling.Check, Passed: result.OK(), Output: strings.TrimSpace(result.String())}
		if report.Verdict = fmt.Sprintf("The check (%s) passes in a private copy.", tooling.Check); !result.OK() {
			report.Verdict = fmt.Sprintf("The check (%s) fails in a private copy.", tooling.Check)
		}
	}
	return report, nil
}
