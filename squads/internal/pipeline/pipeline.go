// Package pipeline takes an attempt through its stages: set up, work, prove, review, and round again.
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
	prover := a.Prover(ctx, terms.Tooling.Check)
	defer prover.Close()
	var past history
	var objections *agent.Objections
	for round, revisions := 0, 0; ; round++ {
		tree, err := a.work(ctx, round, prover, terms.Tooling, objections)
		if err != nil || a.Folder.Unchanged(tree) {
			return tasks.Done, err
		}

		check, err := a.check(ctx, prover, terms.Tooling, tree, past.checks)
		if err != nil {
			return "", err
		}
		switch past.checks = append(past.checks, check); check.Next {
		case addTest: // That counts as no revision.
			objections = &agent.Objections{LacksTest: true}
			continue
		case giveUp:
			return tasks.Vetoed, nil
		case fix:
			objections = &agent.Objections{Check: check.Result}
		case review:
			if past.verdicts, err = a.review(ctx, round, terms.Tooling, past); err != nil || !past.verdicts.reject() {
				return past.verdicts.outcome(check), err
			}
			objections = past.verdicts.objections()
		}
		if revisions++; revisions > terms.MaxRevisions {
			return tasks.Vetoed, nil
		}
	}
}

// A history is what has been said of an attempt's versions so far.
type history struct {
	checks   []checked
	verdicts verdicts // the last
}
