package proof

import (
	"context"
	"sync"
	"sync/atomic"
)

// baseRuns runs the check on the base, at most twice for all versions of a change.
type baseRuns struct {
	cancel context.CancelFunc
	done   sync.WaitGroup

	start    func()
	hasFirst chan struct{} // closes when firstRun has been set
	firstRun atomic.Pointer[observed]
	// second goes on past the tests that were red in the first.
	second func() *observed
}

func newBaseRuns(ctx context.Context, tester Tester, limit *limit) *baseRuns {
	b := &baseRuns{hasFirst: make(chan struct{})}
	ctx, b.cancel = context.WithCancel(ctx)
	// A base that fails is not remembered, since it may have lacked a server that is there by now.
	run := func(goesOn bool) *observed {
		r := aside(ctx, tester, limit.version(Base, nil, goesOn))
		if r.isGreen() {
			tester.Remember(r.run)
		}
		return r
	}
	b.second = sync.OnceValue(func() *observed { return run(true) })
	b.start = sync.OnceFunc(func() {
		b.done.Go(func() {
			var first *observed
			if recalled, known := tester.Recall(); known {
				first = observe(recalled)
				first.isRecalled = true
			} else {
				first = run(false)
			}
			b.firstRun.Store(first)
			close(b.hasFirst)
			if !first.isGreen() && !first.isDoubtful() {
				b.second()
			}
		})
	})
	return b
}

// first returns an empty run if ctx ends before it has.
func (b *baseRuns) first(ctx context.Context) *observed {
	b.start()
	select {
	case <-b.hasFirst:
		return b.firstRun.Load()
	case <-ctx.Done():
		return observe(Run{})
	}
}

// isKnownRed does not wait for the first run.
func (b *baseRuns) isKnownRed() bool {
	select {
	case <-b.hasFirst:
		first := b.firstRun.Load()
		return first.hasRedTests() && !first.isDoubtful()
	default:
		return false
	}
}

func (b *baseRuns) close() {
	b.cancel()
	b.done.Wait()
}
