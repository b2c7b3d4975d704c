package proof

import (
	"context"
	"sync"
)

// baseRuns runs the check on the base, at most twice for all versions of a change.
type baseRuns struct {
	ctx     context.Context
	cancel  context.CancelFunc
	tester  Tester
	version Version

	start  func()
	ready  chan struct{} // closes once once has been set
	done   sync.WaitGroup
	once   *results
	second func() *results
}

func newBaseRuns(ctx context.Context, tester Tester, version Version) *baseRuns {
	b := &baseRuns{tester: tester, version: version, ready: make(chan struct{})}
	b.ctx, b.cancel = context.WithCancel(ctx)
	b.second = sync.OnceValue(b.run)
	b.start = sync.OnceFunc(func() {
		b.done.Go(func() {
			if run, known := tester.Recall(); known {
				b.once = resultsOf(run)
				b.once.isRecalled = true
			} else {
				b.once = b.run()
			}
			mayBeFixed := !b.once.isGreen() && !b.once.isDoubtful()
			if close(b.ready); mayBeFixed {
				b.second() // One failure may be chance, and so proves nothing.
			}
		})
	})
	return b
}

// run remembers only a base that passes. One that fails may have lacked a server that is there by now.
func (b *baseRuns) run() *results {
	r := aside(b.ctx, b.tester, b.version)
	if r.isGreen() {
		b.tester.Remember(r.run)
	}
	return r
}

// first returns an empty run if ctx ends before it has.
func (b *baseRuns) first(ctx context.Context) *results {
	b.start()
	select {
	case <-b.ready:
		return b.once
	case <-ctx.Done():
		return resultsOf(Run{})
	}
}

func (b *baseRuns) close() {
	b.cancel()
	b.done.Wait()
}
