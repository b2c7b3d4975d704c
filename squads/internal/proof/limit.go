package proof

import (
	"context"
	"errors"
	"sync"
	"time"

	"squadls/squads/internal/change"
)

// ErrOverdue is the cause with which [Version.Bound] ends a run.
var ErrOverdue = errors.New("the tests took far longer than they do on the change")

// A limit is how long other versions may run. Without the change a test may never end, and
// how long is too long is known only once the change's own run has ended.
type limit struct {
	least time.Duration
	known chan struct{}
	once  sync.Once
	value time.Duration
}

func newLimit() *limit { return &limit{least: time.Minute, known: make(chan struct{})} }

// learn goes by the first run that has come to its tests.
func (l *limit) learn(r *observed) {
	if !r.unexplained && len(r.unbuilt) == 0 {
		l.once.Do(func() {
			l.value = l.least + 5*r.run.Took
			close(l.known)
		})
	}
}

func (l *limit) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	start := time.Now()
	go func() {
		select {
		case <-ctx.Done():
			return
		case <-l.known:
		}
		select {
		case <-ctx.Done():
		case <-time.After(l.value - time.Since(start)):
			cancel(ErrOverdue)
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (l *limit) version(kind VersionKind, files []change.File, goesOn bool) Version {
	return Version{Kind: kind, Files: files, GoesOn: goesOn, Bound: l.bound}
}
