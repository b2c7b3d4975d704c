package pipeline

import (
	"cmp"
	"context"

	"squadls/squads/internal/runner"
	"squadls/squads/internal/workdir"
)

// plan ends once the developer has approved one.
func (a Attempt) plan(ctx context.Context, tooling workdir.Tooling) error {
	_, err := stage(a, "plan", func() (none struct{}, err error) {
		starter := a.Brief.Starter
		_, err = a.Agents.Run(ctx, runner.Assignment{ID: a.ID.Run("plan"), Agent: starter, Role: runner.PlanningRole(starter), Tooling: tooling})
		return none, cmp.Or(err, ctx.Err())
	})
	return err
}
