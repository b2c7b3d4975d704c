package contest

import (
	"context"

	"squadls/squads/internal/proof"
	"squadls/squads/tasks"
)

// cross runs the tests that prove each candidate on the others.
func cross(ctx context.Context, entries []*entry) {
	atOnce(entries, func(e *entry) {
		e.crossings = map[int]proof.Crossing{}
		for _, other := range entries {
			e.runTestsOf(ctx, other)
		}
	})
	for _, e := range entries {
		for _, other := range entries {
			if other.beats(e) {
				e.runTestsOf(ctx, other) // No failure counts until it has been seen in a run alone.
			}
			if other.beats(e) {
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

// beats reports whether the other fails this one's tests, and this one passes the other's.
func (e *entry) beats(other *entry) bool {
	own := e.crossings[other.number]
	return len(other.crossings[e.number].Failed) > 0 && own.Ran && len(own.Failed) == 0
}
