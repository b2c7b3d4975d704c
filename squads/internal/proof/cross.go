package proof

import (
	"context"
	"slices"

	"squadls/squads/internal/change"
	"squadls/squads/tasks"
)

// For returns a prover of the same base, for a change that is made in another folder. It ends with p.
func (p *Prover) For(tester Tester) *Prover {
	other := *p
	other.tester = tester
	return &other
}

// MayHaveClashed reports whether a result rests on a run that another may have disturbed, such as one of another prover's.
func (r Result) MayHaveClashed() bool {
	c := r.comparison
	return slices.ContainsFunc([]*observed{c.base, c.change, c.newTests, c.usersTests, c.diffAlone}, func(o *observed) bool {
		return o != nil && (mayHaveClashed(o.run) || len(o.flaky) > 0)
	})
}

// A Crossing is how one change fares with the tests that prove another.
type Crossing struct {
	// Ran is false if there are none, or they do not compile or load with it. They may only use names that it does not have.
	Ran bool
	// Failed names those that fail.
	Failed []string
}

// Cross runs the tests that prove another change on the code of p's own, in the folder in which that was made.
func (p *Prover) Cross(ctx context.Context, own, other Result) (Crossing, error) {
	if len(other.fixed) == 0 {
		return Crossing{}, nil
	}
	code := own.comparison.parts.code
	tests, clashes := change.Rebase(other.comparison.parts.tests, nil, code)
	if len(clashes) > 0 {
		return Crossing{}, nil
	}
	files, results := change.Compose(code, tests), own.comparison.change
	if !change.Same(files, own.comparison.parts.all) {
		run, err := p.tester.Run(ctx, p.limit.version(OthersTests, files, true))
		if err != nil {
			return Crossing{}, err
		}
		results = observe(run)
	}
	failures := filter(other.fixed, func(t test) bool { return results.status(t) == failed || t == theCommand && !results.isGreen() })
	passes := filter(other.fixed, func(t test) bool { return results.status(t) == passed || t == theCommand })
	return Crossing{Ran: len(failures)+len(passes) > 0, Failed: other.comparison.namer(map[string]tasks.Origin{})(failures)}, nil
}
