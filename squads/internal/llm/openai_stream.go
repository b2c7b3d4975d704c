package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
)

func (x *exchange) streamOpenAI(ctx context.Context, via transport) (Message, Usage, error) {
	var (
		reply  chatReply
		usage  Usage
		latest ramble
		ollama bool
		broken error
	)
	for chunk, err := range events[openai.ChatCompletionChunk](ctx, x, via, "chat/completions", x.openAIBody()) {
		if broken = err; broken != nil {
			break
		}
		usage = cmp.Or(x.chatUsage(countsIn(chunk)), usage)
		ollama = ollama || chunk.SystemFingerprint == ollamaFingerprint //nolint:staticcheck // Ollama still sends it.
		for _, choice := range chunk.Choices {
			text, arguments := reply.add(choice)
			x.listener.hear(text)
			x.streamed += len(text) + len(arguments)
			if latest.goesOn(text + arguments) {
				reply.end.note(rambled)
			}
		}
		if x.MustCall && reply.end.ending == unended && len(reply.calls) == 0 {
			var reason string
			if reason, broken = x.endInsisted(reply.text.String()); reason != "" {
				reply.end.note(reason)
				break
			}
		}
		if reply.end.reason == rambled {
			break
		}
	}
	x.streamed += reply.reasoning.text.Len()
	reply.end.refuse(reply.refusal.String())
	if err := reply.end.err(broken); err != nil {
		return Message{}, usage, err
	}
	if ollama {
		if err := x.checkOllama(ctx, usage.Input); err != nil {
			return Message{}, usage, err
		}
	}
	return reply.joined(), usage, nil
}

// A chatReply joins the chunks of the chat API.
type chatReply struct {
	replyBuilder
	refusal   strings.Builder
	reasoning partialReasoning
	calls     partialCalls
	end       finish
}

// add returns the text and the arguments that a chunk brings.
func (r *chatReply) add(choice openai.ChatCompletionChunkChoice) (text, arguments string) {
	text, thought := contentOf(choice.Delta)
	r.text.WriteString(text)
	r.refusal.WriteString(choice.Delta.Refusal)
	r.reasoning.text.WriteString(thought)
	r.reasoning.add(choice.Delta.JSON.ExtraFields)
	for _, delta := range choice.Delta.ToolCalls {
		piece := argumentsOf(delta.Function)
		arguments += piece
		call := r.calls.add(delta.Index, delta.ID, delta.Function.Name, piece)
		if content := extra[object](delta.JSON.ExtraFields, fieldExtra); content != nil {
			call.extra = encoded(content)
		}
	}
	r.end.note(choice.FinishReason)
	// OpenRouter can say "stop" for a reply that its provider broke off.
	native := extra[string](choice.JSON.ExtraFields, "native_finish_reason")
	if _, known := endingOf(native); known {
		r.end.note(native)
	}
	return text, arguments
}

func (r *chatReply) joined() Message {
	r.message.Thinking = r.reasoning.finish()
	for _, call := range r.calls {
		if call.extra != nil {
			r.think(Thought{Field: fieldExtra, Raw: call.extra})
		}
		r.call(ToolCall{ID: call.id, Name: call.name, Arguments: string(call.arguments)})
	}
	return r.finish(r.end.ending == cutOff)
}

// contentOf allows for a list of parts in place of a string, as Mistral sends when it reasons.
func contentOf(delta openai.ChatCompletionChunkChoiceDelta) (text, thought string) {
	raw := delta.JSON.Content.Raw()
	if !strings.HasPrefix(raw, "[") {
		return delta.Content, ""
	}
	var parts []struct {
		Text     string
		Thinking []struct{ Text string }
	}
	_ = json.Unmarshal([]byte(raw), &parts) // A field of another shape is skipped.
	for _, part := range parts {
		text += part.Text
		for _, inner := range part.Thinking {
			thought += inner.Text
		}
	}
	return text, thought
}

// countsIn finds a chunk's usage, which Groq and Moonshot put in places of their own.
func countsIn(chunk openai.ChatCompletionChunk) openai.CompletionUsage {
	places := []openai.CompletionUsage{chunk.Usage, extra[struct{ Usage openai.CompletionUsage }](chunk.JSON.ExtraFields, "x_groq").Usage}
	for _, choice := range chunk.Choices {
		places = append(places, extra[openai.CompletionUsage](choice.JSON.ExtraFields, "usage"))
	}
	return places[max(0, slices.IndexFunc(places, func(counts openai.CompletionUsage) bool { return counts.PromptTokens > 0 }))]
}

func (x *exchange) chatUsage(counts openai.CompletionUsage) Usage {
	usage := Usage{
		Input: int(counts.PromptTokens),
		// Gemini counts thinking in the total alone.
		Output: int(max(counts.CompletionTokens, counts.TotalTokens-counts.PromptTokens)),
		Cached: cmp.Or(int(counts.PromptTokensDetails.CachedTokens),
			extra[int](counts.JSON.ExtraFields, "prompt_cache_hit_tokens"), // DeepSeek
			extra[int](counts.JSON.ExtraFields, "cached_tokens")),          // Moonshot
		CacheWrite: int(counts.PromptTokensDetails.CacheWriteTokens),
	}
	if x.isOpenRouter() {
		usage.Billed = extra[float64](counts.JSON.ExtraFields, "cost")
		if extra[bool](counts.JSON.ExtraFields, "is_byok") { // With the user's own key, cost is only OpenRouter's fee.
			upstream, _ := extra[object](counts.JSON.ExtraFields, "cost_details")["upstream_inference_cost"].(float64)
			usage.Billed += upstream
		}
	}
	return usage
}

// argumentsOf allows for servers that send an object in place of a string.
func argumentsOf(function openai.ChatCompletionChunkChoiceDeltaToolCallFunction) string {
	if raw := function.JSON.Arguments.Raw(); strings.HasPrefix(raw, "{") {
		return raw
	}
	return function.Arguments
}

// partialCalls joins fragments into calls. Servers differ in how they tell
// calls apart: by index, by ID, or only by naming a tool again.
type partialCalls []*partialCall

type partialCall struct {
	index     int64
	id, name  string
	arguments []byte
	extra     json.RawMessage
}

func (calls *partialCalls) add(index int64, id, name, arguments string) *partialCall {
	call := calls.find(index, id)
	if last := len(*calls) - 1; call == nil && name == "" && arguments != "" && last >= 0 && !json.Valid((*calls)[last].arguments) {
		call = (*calls)[last] // Some give each fragment a new ID, or a new index.
	}
	if call == nil || name != "" && call.name != "" && call.endsBefore(name, arguments) {
		call = &partialCall{index: index}
		*calls = append(*calls, call)
	}
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	call.arguments = append(call.arguments, arguments...)
	return call
}

func (calls *partialCalls) find(index int64, id string) *partialCall {
	for _, call := range slices.Backward(*calls) {
		if call.index == index && (id == "" || id == call.id) {
			return call
		}
	}
	return nil
}

// endsBefore reports whether a fragment that names a tool begins another call.
func (c *partialCall) endsBefore(name, arguments string) bool {
	return name != c.name || strings.HasPrefix(arguments, "{") && json.Valid(c.arguments)
}
