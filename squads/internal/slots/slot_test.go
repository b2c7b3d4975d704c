package slots

import (
	"context"
	"testing"
	"testing/synctest"
)

// take starts a step that takes a slot, and returns whether it has it by now.
func take(ctx context.Context, s *Slot) (taken *bool) {
	taken = new(false)
	go func() {
		defer s.Busy()()
		*taken = s.Take(ctx) == nil
	}()
	synctest.Wait()
	return taken
}

func TestAPauseLetsTheNextAttemptWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, one := NewPool(t.Context()), func() int { return 1 }
		first, second := pool.Slot(one), pool.Slot(one)
		firstHas, secondHas := take(t.Context(), first), take(t.Context(), second)
		if !*firstHas || *secondHas || !*take(t.Context(), pool.Slot(nil)) {
			t.Fatal("only the first should work, and one that does not count")
		}

		answered, resumed := make(chan struct{}), false
		go func() {
			defer first.Busy()()
			resumed = first.Pause(t.Context(), func() { <-answered }) == nil
		}()
		if synctest.Wait(); !*secondHas {
			t.Fatal("a pause kept its slot")
		}
		close(answered)
		if synctest.Wait(); resumed {
			t.Fatal("two work at once")
		}
		second.Release()
		if synctest.Wait(); !resumed {
			t.Fatal("the first did not go on")
		}
	})
}

func TestDrainingWaitsForBusyStepsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		life, stop := context.WithCancel(t.Context())
		defer stop()
		pool := NewPool(life)
		slot := pool.Slot(nil)
		done := slot.Busy()
		go func() {
			defer slot.Busy()()
			slot.Idle(func() { <-life.Done() })
		}()
		synctest.Wait()

		drained := pool.Drain()
		if *take(life, slot) {
			t.Error("a step started while the pool drained")
		}
		select {
		case <-drained:
			t.Error("the pool drained during a step")
		default:
		}
		done()
		<-drained
	})
}
