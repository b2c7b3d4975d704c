package external

import (
	"context"
	"errors"
	"time"

	"github.com/coder/acp-go-sdk"

	"squadls/squads/internal/llm"
)

// Interrupt ends the agent's turn, since the protocol has no way to tell it something in the middle of one. result is
// that of the call that it waits for. The next message should start with the note. If the agent goes on, the session ends.
func (s *Session) Interrupt(ctx context.Context, result llm.Message) (note string) {
	if s.pending == nil {
		return ""
	}
	if note = "You were interrupted. Your call of " + s.pending.call.Name + " returned:\n\n" + result.Text + "\n\n"; s.pending.call.Permit {
		note = "You were interrupted, and your last step was not taken.\n\n"
	}
	s.cancelTurn(ctx)
	s.refuseUntilStopped()
	return note
}

// Stop ends the agent's turn, if it waits for a call, and returns the tokens that no reply has had.
func (s *Session) Stop(ctx context.Context) llm.Usage {
	if s.pending == nil {
		return s.meter.take()
	}
	s.stopping.Store(true)
	s.cancelTurn(ctx)
	if presetOf(s.Model).countsAfterCall {
		s.refuseUntilStopped()
		return s.meter.take()
	}
	select { // Given an answer at once, it might pay for another call before it heeds that.
	case end := <-s.turns:
		s.meter.count(end.response.Usage)
	case <-time.After(exitPatience):
		s.refuseUntilStopped()
	}
	return s.meter.take()
}

func (s *Session) cancelTurn(ctx context.Context) {
	_ = s.conn.Cancel(ctx, acp.CancelNotification{SessionId: s.id}) // If it cannot be reached, the session is ending.
}

func (s *Session) refuseUntilStopped() {
	const patience = 10 * time.Second
	for overdue := time.After(patience); s.pending != nil; {
		s.pending.result <- llm.Message{Failed: true, Text: "Interrupted by the developer."}
		s.pending = nil
		select {
		case s.pending = <-s.requests:
		case end := <-s.turns:
			s.meter.count(end.response.Usage)
		case <-overdue:
			s.end(errors.New("it did not stop when it was asked to"))
		case <-s.ctx.Done():
		}
	}
}
