package tasks

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// slots lets tasks work, first come first served, tasks.parallel at a time. Each
// takes its share of a fixed capacity, so the setting can change while they wait.
type slots struct{ capacity *semaphore.Weighted }

const slotCapacity = 1 << 40

func newSlots() slots { return slots{semaphore.NewWeighted(slotCapacity)} }

func (s slots) acquire(ctx context.Context, parallel int) (release func(), err error) {
	share := slotCapacity / int64(max(1, parallel))
	if err := s.capacity.Acquire(ctx, share); err != nil {
		return nil, err
	}
	return func() { s.capacity.Release(share) }, nil
}
