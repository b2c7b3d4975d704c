package contest

import (
	"context"

	"squadls/squads/internal/proof"
	"squadls/squads/tasks"
)

// cross runs the tests that prove each candidate on the others. One is beaten
// by another if it fails that one's tests, and that one passes its own.
func cross(ctx context.Context, entries []*entry) {
	atOnce(entries, func(e *entry) {
		e.crossings = map[int]proof.Crossing{}
		for _, other := range entries {
			e.runTestsOf(ctx, other)
		}
	})
	for _, e := range entries {
		for _, other := range entries {
			if len(e.crossings[other.number].Failed) > 0 && passes(other, e) {
				e.runTestsOf(ctx, other) // No failure counts until it has been seen in a run alone.
			}
			if len(e.crossings[other.number].Failed) > 0 && passes(other, e) {
				e.beaten++
			}
		}
	}
}

func (e *entry) runTestsOf(ctx context.Context, other *entry) {
	if other == e || e.result == nil || other.result == nil || !other.result.Proof.Is(tasks.Proved) {
		return
	}
	defer e.agents.Slot.Busy()()
	if crossing, err := e.prover.Cross(ctx, *e.result, *other.result); err == nil { // Or else there is no evidence either way.
		e.crossings[other.number] = crossing
	}
}

func passes(e, author *entry) bool {
	crossing := e.crossings[author.number]
	return crossing.Ran && len(crossing.Failed) == 0
}
