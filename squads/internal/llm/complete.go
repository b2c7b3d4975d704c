package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"squadls/tools"
)

// A Request is a conversation that waits for the model's turn.
type Request struct {
	Key      Key       // from [Model.Key]
	Messages []Message // the first is the System one
	Tools    []tools.Info
	// Cache, if not nil, is the one that this conversation's earlier requests had.
	Cache *Cache
	// MustCall asks for a reply that calls a tool, where the server allows that. It
	// names none, because llama.cpp ignores a choice by name.
	MustCall bool
	// HoldsCall, if set, tells whether a reply's text so far has a whole call in it.
	HoldsCall func(text string) bool
	OnRetry   func(notice string) // if set, told of each failure that is retried
	OnText    func(piece string)  // if set, told of the reply's text as it arrives
}

// limits bound what one reply may take.
type limits struct {
	backoff    time.Duration // before the first retry; it doubles
	retryAfter time.Duration // the longest wait that is sat out here; a longer one is the caller's
	silence    time.Duration // without a byte; a CPU takes minutes over a long prompt
	duration   time.Duration // of one attempt
	bytes      int64         // of one stream
}

var defaultLimits = limits{
	backoff:    500 * time.Millisecond,
	retryAfter: 10 * time.Second,
	silence:    10 * time.Minute,
	duration:   20 * time.Minute,
	bytes:      64 << 20,
}

// Complete returns the model's next message, retrying failures that may pass.
// The usage covers every attempt, and counts even if there is an error. If ctx
// ends, the error is ctx's; any other is fit to show, and never holds the key.
// A [LimitError] says when to call again.
func (m Model) Complete(ctx context.Context, request Request) (Message, Usage, error) {
	limits := defaultLimits
	limits.silence = cmp.Or(time.Duration(m.Provider.SilenceSecs)*time.Second, limits.silence)
	limits.duration = max(limits.duration, 2*limits.silence)
	return m.complete(ctx, request, limits)
}

func (m Model) complete(ctx context.Context, request Request, limits limits) (Message, Usage, error) {
	var spent Usage
	x := newExchange(m, request)
	for attempt := 1; ; attempt++ {
		reply, usage, err := x.attempt(ctx, limits)
		spent.add(usage)
		if err == nil {
			x.learn()
			return reply, spent, nil
		}
		if ctx.Err() != nil {
			return Message{}, spent, ctx.Err()
		}

		failure := m.diagnose(err)
		reason := m.Ref + ": " + failure.describe(request.Key)
		switch {
		case x.refusedImage(failure):
			return Message{}, spent, x.blindBy(failure)
		case !failure.rateLimited && failure.summary != errTooLong.summary && x.adapt(failure.detail), x.relent(failure):
			attempt-- // Each adaptation is made once, and uses up no retry.
			continue
		case failure.summary == errTooLong.summary:
			return Message{}, spent, fmt.Errorf("%w%s", ErrTooLong, strings.Replace(reason, m.Ref+": "+failure.summary, " "+m.Ref, 1))
		case failure.usedUp || time.Until(failure.reset) > limits.retryAfter:
			return Message{}, spent, m.limited(reason, failure.reset)
		case failure.attempts == once:
			return Message{}, spent, errors.New(reason)
		case attempt >= failure.attempts:
			return Message{}, spent, fmt.Errorf("%s (tried %d times)", reason, attempt)
		}
		wait := failure.wait(attempt, limits)
		if request.OnRetry != nil {
			request.OnRetry(fmt.Sprintf("%s; retrying in %s (attempt %d of %d)", reason, wait.Round(100*time.Millisecond), attempt+1, failure.attempts))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Message{}, spent, ctx.Err()
		}
	}
}

func (x *exchange) attempt(ctx context.Context, limits limits) (Message, Usage, error) {
	ctx, stop := context.WithTimeoutCause(ctx, limits.duration, failf(once, "the reply did not end within %s; for a slow model, raise silence_secs, as a reply may take twice that", limits.duration))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(limits.silence, func() {
		cancel(failf(twice, "the server sent nothing for %s", limits.silence))
	})
	defer watchdog.Stop()

	stream := x.streamOpenAI
	switch {
	case x.Provider.API == apiAnthropic || x.Provider.API == apiBedrock || x.Provider.API == apiVertex && x.isClaude():
		stream = x.streamAnthropic
	case x.Provider.API == apiResponses || x.responses:
		stream = x.streamResponses
	}
	x.streamed, x.listener = 0, &listener{onText: x.OnText}
	reply, usage, err := stream(ctx, transport{
		model:    x.Model,
		sign:     x.sign,
		maxBytes: limits.bytes,
		onData:   func() { watchdog.Reset(limits.silence) },
	})
	if err == nil || x.streamed > 0 { // A reply that broke off is billed too, though its counts never came.
		usage.Input = cmp.Or(max(usage.Input, 0), x.tokens())
		usage.Output = cmp.Or(max(usage.Output, 0), max(Tokens(reply), x.streamed/BytesPerToken))
	}
	if err != nil {
		return Message{}, usage, cmp.Or(context.Cause(ctx), err)
	}
	reply = withoutThinkTags(reply)
	for i, call := range reply.Calls {
		reply.Calls[i] = x.intended(call)
	}
	assignIDs(reply.Calls, x.Messages)
	if reply.Thinking != nil {
		reply.Origin = x.origin()
	}
	reply.Context = usage.Input + usage.Output
	return reply, usage, nil
}
