// Package pipeline takes an attempt through its stages: set up, plan, work, prove, review, and round again.
package pipeline

import (
	"context"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proof"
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

func (a Attempt) change(ctx context.Context) (state tasks.State, err error) {
	terms, err := a.setUp(ctx)
	if err == nil && a.Brief.Plans {
		err = a.plan(ctx, terms.Tooling)
	}
	if err != nil {
		return "", err
	}
	r := rounds{terms: terms, prover: a.Prover(ctx, terms.Tooling.Check)}
	defer r.prover.Close()
	if terms.Competes {
		if err := a.compete(ctx, &r); err != nil {
			return "", err
		}
	}
	err = a.untilClosed(func(int) (err error) {
		for state, err = a.improve(ctx, &r); state == tasks.Vetoed && err == nil && r.nextCandidate(); {
			state, err = a.improve(ctx, &r)
		}
		return err
	})
	return state, err
}

// rounds is how far the work on a change has come.
type rounds struct {
	terms
	prover Prover
	count  int
	past   history

	// candidate, unless zero, has done the next round's work already. Those in ranking wait for it to be vetoed.
	candidate int
	ranking   []int
	// proved holds the proof that a candidate has brought, by its tree, until the check has used it.
	proved map[checkout.Tree]*proof.Result
}

// A history is what has been said of an attempt's versions so far.
type history struct {
	checks   []checked
	verdicts verdicts // the last
}

// improve goes round until nothing more is to be done, or the revisions are spent.
func (a Attempt) improve(ctx context.Context, r *rounds) (tasks.State, error) {
	var objections *agent.Objections
	for revisions := 0; ; {
		round := r.count
		r.count++
		tree, err := a.work(ctx, r, round, objections)
		if err != nil || a.Folder.Unchanged(tree) {
			return tasks.Done, err
		}

		check, err := a.check(ctx, r, tree)
		if err != nil {
			return "", err
		}
		switch r.past.checks = append(r.past.checks, check); check.Next {
		case addTest: // That counts as no revision.
			objections = &agent.Objections{LacksTest: true}
			continue
		case giveUp:
			return tasks.Vetoed, nil
		case fix:
			objections = &agent.Objections{Check: check.Result}
		case review:
			verdicts, err := a.review(ctx, round, r.Tooling, r.past)
			if err != nil || verdicts == nil { // A message has come, so another pass follows.
				return tasks.Running, err
			}
			if r.past.verdicts = verdicts; !verdicts.reject() {
				if verdicts.lackOne() { // That is no fault of this candidate's.
					r.ranking = nil
				}
				return verdicts.outcome(check), nil
			}
			objections = verdicts.objections()
		}
		if revisions++; revisions > r.MaxRevisions {
			return tasks.Vetoed, nil
		}
	}
}
