package runner

import (
	"cmp"
	"context"
	"slices"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// An Audience is the models that can be sent a task's request, each once.
type Audience []llm.Model

// Audience leaves out any model that the config lacks.
func (b Brief) Audience(now settings.Snapshot, record tasks.Record) (all Audience) {
	tiers := []string{b.Starter.Tier}
	for _, member := range b.Roster.Agents {
		if !member.Housekeeping {
			tiers = append(tiers, member.Tier)
		}
	}
	if review := now.Models.Tiers.Review; review != "" {
		tiers = append(tiers, review)
	}
	for _, candidate := range record.Candidates {
		if candidate.HasOwnModel {
			tiers = append(tiers, candidate.Model)
		}
	}
	for _, tier := range tiers {
		if model, err := now.Model(tier); err == nil && !slices.ContainsFunc(all, func(m llm.Model) bool { return m.Ref == model.Ref }) {
			all = append(all, model)
		}
	}
	return all
}

// Window returns the tokens that each of the models can hold.
func (all Audience) Window() int {
	window := agent.DefaultWindow
	for _, model := range all {
		window = min(window, cmp.Or(model.Provider.ContextWindow, window))
	}
	return window
}

// CheckSight fails if one of the models is known to take no images.
func (all Audience) CheckSight(ctx context.Context, env []string) error {
	for _, model := range all {
		key, _ := model.Key(env) // Asking the model will say what is wrong.
		if err := model.CheckSight(ctx, key); err != nil {
			return err
		}
	}
	return nil
}
