package handlers

import (
	"context"
	"strings"

	"squadls/internal/fileuri"
	"squadls/squads"
	"squadls/squads/tasks"
)

type squadList struct {
	Squads []squads.Squad `json:"squads"`
}

func listSquads(ctx context.Context, c call, _ scope) (squadList, error) {
	all, err := c.workspace.Tasks().Squads().List(ctx)
	return squadList{all}, err
}

// perSquad offers an action that starts a task once for each of a project's
// squads, where it has several.
func perSquad(choices []squads.Squad, a action) []action {
	var offers []action
	for _, squad := range choices {
		switch argument := a.argument.(type) {
		case delegateArgument:
			argument.Squad = squad.Slug
			offers = append(offers, action{strings.Replace(a.title, ":", " "+squad.Slug+":", 1), a.command, argument})
		case reviewChangesParams:
			argument.Squad = squad.Slug
			offers = append(offers, action{a.title + " " + squad.Slug, a.command, argument})
		}
	}
	if len(offers) < 2 {
		return []action{a}
	}
	return offers
}

type reviewChangesParams struct {
	scope
	Instruction string `json:"instruction,omitzero"`
	Squad       string `json:"squad,omitzero"`
}

func (v view) reviewChangesActions(at cursor) []action {
	if !at.hasSelection() {
		return nil
	}
	where := scope{fileuri.Path(v.rootOf(at.file.path)).URI()}
	return []action{{"Review my changes with squad", reviewChangesCommand, reviewChangesParams{scope: where}}}
}

func reviewChanges(ctx context.Context, c call, params reviewChangesParams) (tasks.Task, error) {
	return c.workspace.Tasks().ReviewChanges(ctx, tasks.Request{Instruction: params.Instruction, Squad: params.Squad, Editor: c.editor()})
}

func (v view) reviewOwnChanges(ctx context.Context, params reviewChangesParams) error {
	root, err := rootFor(v.state, params)
	if err == nil {
		_, err = reviewChanges(context.WithoutCancel(ctx), call{v, v.session.open(root)}, params)
	}
	return err
}
