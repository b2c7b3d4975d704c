package pipeline

import (
	"context"
	"sync"

	"squadls/squads/tasks"
)

// untilClosed makes passes until one has answered all of the developer's messages. Later ones start a revision.
func (a Attempt) untilClosed(pass func(n int) error) error {
	for n := 0; ; n++ {
		if err := pass(n); err != nil {
			return err
		}
		closed, err := stage(a, "close", func() (bool, error) {
			record, err := a.Task.Update(func(r *tasks.Record) { r.Attempt.Closed = !r.IsSteered() })
			return record.Attempt.Closed, err
		})
		if closed || err != nil {
			return err
		}
	}
}

// unlessSteered runs work that a message from the developer makes pointless, and reports whether one cut it short.
func (a Attempt) unlessSteered(ctx context.Context, work func(context.Context)) (isSteered bool) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		if isSteered = a.Task.Await(ctx, tasks.Record.IsSteered) == nil; isSteered {
			cancel()
		}
	})
	work(ctx)
	cancel()
	watching.Wait()
	return isSteered
}
