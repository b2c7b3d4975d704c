package agent

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"squadls/squads/internal/llm"
)

// A replayer gives a model's replies in order, and stops after a number of turns.
type replayer struct {
	replies  []llm.Message
	messages []llm.Message
	turns    int
}

var errStopped = errors.New("stopped")

func (r *replayer) add(message llm.Message) (llm.Message, error) {
	if r.turns == 0 {
		return message, errStopped
	}
	r.turns, r.messages = r.turns-1, append(r.messages, message)
	return message, nil
}

func (r *replayer) Ask(_ context.Context, mustCall bool) (llm.Message, error) {
	reply := llm.Message{Text: "Done."}
	if len(r.replies) > 0 && r.turns != 0 {
		reply, r.replies = r.replies[0], r.replies[1:]
	}
	reply.Role, reply.Origin = llm.Assistant, fmt.Sprint(mustCall)
	return r.add(reply)
}

func (r *replayer) Call(_ context.Context, call llm.ToolCall) (llm.Message, error) {
	return r.add(llm.Message{Role: llm.Tool, Text: call.Name, Failed: call.Arguments == "wrong"})
}

func (r *replayer) CallAtOnce(ctx context.Context, calls []llm.ToolCall) (results []llm.Message, err error) {
	for _, call := range calls {
		result, err := r.Call(ctx, call)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func (r *replayer) Tell(_ context.Context, text string) (llm.Message, error) {
	return r.add(llm.Message{Role: llm.User, Text: text})
}

func TestWorkGoesOnFromItsMessagesAlone(t *testing.T) {
	read, submit, refused := llm.ToolCall{Name: "read"}, llm.ToolCall{Name: "submit", Arguments: "{}"}, llm.ToolCall{Name: "submit", Arguments: "wrong"}
	reply := rapid.SampledFrom([]llm.Message{
		{Calls: []llm.ToolCall{read}}, {Calls: []llm.ToolCall{read, read, read}}, {Calls: []llm.ToolCall{refused, submit, read}},
		{}, {Text: "Half a rep", Truncated: true}, {Text: "I fixed it.", Unfounded: true}, {Text: "Nothing to do."},
	})
	rapid.Check(t, func(t *rapid.T) {
		replies, final := rapid.SliceOf(reply).Draw(t, "replies"), rapid.SampledFrom([]string{"", "submit"}).Draw(t, "final tool")
		steady := &replayer{replies: replies, turns: -1}
		want, wantErr := Work(t.Context(), steady, nil, final)

		restarted := &replayer{replies: replies}
		got, err := "", errStopped
		for errors.Is(err, errStopped) {
			restarted.turns = 1
			got, err = Work(t.Context(), restarted, restarted.messages, final)
		}
		if got != want || fmt.Sprint(err) != fmt.Sprint(wantErr) || !reflect.DeepEqual(restarted.messages, steady.messages) {
			t.Fatalf("got %q, %v after %v\nwant %q, %v after %v", got, err, restarted.messages, want, wantErr, steady.messages)
		}
	})
}
