package runner

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/pool"

	"squadls/squads/internal/llm"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
)

// maxAtOnce bounds the copies of the project that one reply can call for. Further calls wait their turn.
const maxAtOnce = 6

// markAtOnce notes which of a reply's calls run at the same time: routes that follow each other.
func markAtOnce(reply llm.Message) llm.Message {
	for i := 1; i < len(reply.Calls); i++ {
		if last, call := &reply.Calls[i-1], &reply.Calls[i]; last.Name == routeTool && call.Name == routeTool {
			last.AtOnce, call.AtOnce = true, true
		}
	}
	return reply
}

// CallAtOnce starts each call when the last has been allowed, so that approvals and the log keep their order.
// The results are stored together. After a restart all are called again, and a run that has ended gives its report.
func (t *turns) CallAtOnce(ctx context.Context, calls []llm.ToolCall) ([]llm.Message, error) {
	c := t.conversation
	results, errs := make([]callResult, len(calls)), make([]error, len(calls))
	running := pool.New().WithMaxGoroutines(maxAtOnce)
	for i, call := range calls {
		started := make(chan int, 1)
		own := *c
		own.messages = append(slices.Clip(c.messages), make([]llm.Message, i)...) // Its position names its run and its pauses.
		own.started = sync.OnceFunc(func() { started <- own.run.Logged })
		running.Go(func() {
			defer own.started()
			beside := t.beside(&own)
			_, errs[i] = beside.take(ctx, func(now settings.Snapshot) (_ llm.Message, err error) {
				results[i], err = beside.caller.try(ctx, now, call)
				return results[i].message, err
			})
		})
		c.run.Logged = <-started
	}
	running.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}

	defer t.slot.Busy()()
	var messages []llm.Message
	var edits []taskstore.Edit
	for i, result := range results {
		edits = append(append(edits, result.edits...), c.put(len(c.messages)+i, result.message))
		messages, errs[i] = append(messages, result.message), result.ends
	}
	if _, err := c.task.Transact(append(edits, c.failWith(cmp.Or(errs...)))...); err != nil {
		return nil, err
	}
	c.messages = append(c.messages, messages...)
	return messages, cmp.Or(errs...)
}
