package pipeline

import (
	"cmp"
	"context"

	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proof"
)

// compete has the task tried several times at once, and lines up the candidates to review, the best first.
func (a Attempt) compete(ctx context.Context, r *rounds) (err error) {
	r.ranking, err = stage(a, "compete", func() ([]int, error) { return a.Contest.Hold(ctx, r.Tooling) })
	r.nextCandidate()
	return err
}

// nextCandidate reports whether there is one.
func (r *rounds) nextCandidate() bool {
	if len(r.ranking) == 0 {
		return false
	}
	r.candidate, r.ranking, r.past = r.ranking[0], r.ranking[1:], history{}
	return true
}

// take stands for a round of work that a candidate has done.
func (a Attempt) take(ctx context.Context, r *rounds) (checkout.Tree, error) {
	defer a.Slot.Busy()()
	candidate := r.candidate
	r.candidate = 0
	return stage(a, "take", func() (checkout.Tree, error) {
		tree, result, err := a.Contest.Take(ctx, candidate)
		r.proved = map[checkout.Tree]*proof.Result{tree: result}
		return tree, cmp.Or(err, ctx.Err())
	})
}
