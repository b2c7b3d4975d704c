package external

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"squadls/internal/picture"
	"squadls/squads/internal/llm"
)

// A request is something that the agent waits for.
type request struct {
	call   llm.ToolCall
	result chan llm.Message
	mute   bool // the agent cannot be told why it is refused
}

type turnEnd struct {
	response acp.PromptResponse
	err      error
}

var errGaveUp = errors.New("it gave up waiting for a tool")

// Alive reports whether the session can go on. If not, a new one has to be told the story so far.
func (s *Session) Alive() bool { return s.ctx.Err() == nil }

// Reply gives the agent a message, and returns what it does next. After a reply
// with a call, the message must be that call's result.
func (s *Session) Reply(ctx context.Context, message llm.Message) (llm.Message, llm.Usage, error) {
	reply, err := s.reply(ctx, message)
	return reply, s.meter.take(), err
}

func (s *Session) reply(ctx context.Context, message llm.Message) (reply llm.Message, err error) {
	if err := s.CheckSight(); err != nil && len(message.Images) > 0 {
		return reply, err
	}
	if s.pending != nil {
		s.answer(message)
	} else {
		s.takeText()
		s.prompt(message.Text, message.Images...)
	}
	limit := cmp.Or(time.Duration(s.Model.Provider.SilenceSecs)*time.Second, defaultSilence)
	for silence := time.NewTimer(limit); ; silence.Reset(limit) {
		select {
		case <-s.heard:
		case s.pending = <-s.requests:
			return llm.Message{Role: llm.Assistant, Text: s.takeText(), Calls: []llm.ToolCall{s.pending.call}}, nil
		case end := <-s.turns:
			s.meter.count(end.response.Usage)
			if end.err != nil {
				return reply, s.explain(ctx, end.err)
			}
			if len(s.untold) > 0 {
				s.endParagraph() // What it has said may be its report, which it need not repeat.
				s.prompt(strings.Join(s.untold, "\n\n") + "\n\nGo on with your task.")
				s.untold = nil
				continue
			}
			return s.lastWords(end.response.StopReason)
		case <-silence.C:
			if s.asking.Load() {
				continue
			}
			return reply, fmt.Errorf("%s sent nothing for %s", s.Model.Ref, limit)
		case <-s.ctx.Done():
			return reply, s.explain(ctx, nil)
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

// answer gives the pending request its result, and keeps what that cannot convey.
func (s *Session) answer(result llm.Message) {
	switch turnIsOver := len(s.turns) > 0; {
	case result.Failed && s.pending.mute: // Some agents take a refusal for the end of their work.
		s.untold = append(s.untold, "A permission was refused, so find another way: "+result.Text)
	case turnIsOver && !s.pending.call.Permit:
		s.untold = append(s.untold, "You stopped before your call of "+s.pending.call.Name+" returned. Its result:\n\n"+result.Text)
	}
	s.pending.result <- result
	s.pending = nil
}

func (s *Session) lastWords(reason acp.StopReason) (llm.Message, error) {
	reply := llm.Message{Role: llm.Assistant, Text: s.takeText(), Truncated: reason == acp.StopReasonMaxTokens}
	if reason != acp.StopReasonEndTurn && !reply.Truncated {
		return reply, fmt.Errorf("%s stopped (%s): %.500s", s.Model.Ref, reason, reply.Text)
	}
	return reply, nil
}

func (s *Session) prompt(text string, images ...picture.Image) {
	s.work.Go(func() {
		response, err := s.conn.Prompt(s.ctx, acp.PromptRequest{SessionId: s.id, Prompt: append([]acp.ContentBlock{acp.TextBlock(text)}, imageBlocks(images)...)})
		s.turns <- turnEnd{response, err}
	})
}

func (s *Session) endParagraph() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.text.Len() > 0 {
		s.text.WriteString("\n\n")
	}
}

func (s *Session) takeText() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.text.Reset()
	return s.text.String()
}

// submit holds one of the agent's requests until the caller of Reply has answered it.
// If the agent stops waiting, the answer would be lost, so the session ends.
func (s *Session) submit(ctx context.Context, call llm.ToolCall, mute bool) (llm.Message, error) {
	call.ID = "call_" + rand.Text()
	r := &request{call: call, result: make(chan llm.Message, 1), mute: mute}
	select {
	case s.requests <- r:
	case <-ctx.Done():
		return llm.Message{}, ctx.Err()
	case <-s.ctx.Done():
		return llm.Message{}, s.ctx.Err()
	}
	select {
	case result := <-r.result:
		return result, nil
	case <-ctx.Done():
		if s.stopping.Load() {
			return llm.Message{}, ctx.Err()
		}
		s.end(errGaveUp)
	case <-s.ctx.Done():
	}
	return llm.Message{}, context.Cause(s.ctx)
}

// permit returns a call that asks whether the agent may do something itself.
func permit(tool string, arguments map[string]any) llm.ToolCall {
	encoded, _ := json.Marshal(arguments) // They came as JSON.
	return llm.ToolCall{Name: tool, Arguments: string(encoded), Permit: true}
}
