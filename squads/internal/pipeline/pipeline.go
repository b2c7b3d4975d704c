// Package pipeline takes an attempt through its stages: set up, work, check, review, and round again.
package pipeline

import (
	"context"

	"squadls/squads/internal/agent"
	"squadls/squads/tasks"
)

// Run returns the state that an attempt ends in. After a restart it is called again, and the
// stages that are in the journal give what they gave then.
func Run(ctx context.Context, a Attempt) (tasks.State, error) {
	switch a.Kind {
	case tasks.Conversation:
		return tasks.Done, a.converse(ctx)
	case tasks.OwnChanges:
		return tasks.Done, a.reviewOwnChanges(ctx)
	}
	return a.change(ctx)
}

func (a Attempt) change(ctx context.Context) (tasks.State, error) {
	terms, err := a.setUp(ctx)
	if err != nil {
		return "", err
	}
	var checks checkHistory
	var objections *agent.Objections
	for round := 0; ; round++ {
		canRevise := round < terms.MaxRevisions
		tree, err := a.work(ctx, round, terms.Tooling, objections)
		if err != nil || a.Folder.Unchanged(tree) {
			return tasks.Done, err
		}

		check, err := a.check(ctx, terms.Tooling, tree, checks)
		if err != nil {
			return "", err
		}
		switch needsFix := checks.add(check); {
		case needsFix && canRevise:
			objections = &agent.Objections{Check: check}
			continue
		case needsFix && !check.FailedBefore:
			return tasks.Vetoed, nil
		}

		verdicts, err := a.review(ctx, round, terms.Tooling, check)
		switch {
		case err != nil:
			return "", err
		case verdicts.approve():
			return tasks.Ready, nil
		case !verdicts.reject() || !canRevise:
			return tasks.Vetoed, nil // A missing verdict gives the author nothing to fix.
		}
		objections = verdicts.objections()
	}
}
