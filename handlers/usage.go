package handlers

import (
	"context"

	"squadls/squads/tasks"
)

type usageParams struct {
	scope
	// Since is the first day that counts, written as 2026-12-31.
	Since string `json:"since,omitzero"`
}

func totalUsage(ctx context.Context, c call, params usageParams) (tasks.Totals, error) {
	return c.workspace.Tasks().Usage(ctx, params.Since)
}

// withCost adds a task's cost to a line that stands among the user's code. That has no room to say that a price is unknown.
func withCost(line string, task tasks.Task) string {
	if !task.Usage.Priced {
		return line
	}
	return line + " · " + task.Usage.CostText
}
