package llm

import (
	"encoding/json"
	"strings"
)

// A Thought is a block of reasoning that the provider wants back unchanged.
type Thought struct {
	Text      string `json:"text,omitempty"`
	Signature string `json:"signature,omitempty"`
	Redacted  string `json:"redacted,omitempty"` // encrypted, in place of the others
	// Field says where Text or Raw goes back to. It is empty for Anthropic's blocks.
	Field string          `json:"field,omitempty"`
	Raw   json.RawMessage `json:"raw,omitempty"`
	// The thought came after this many bytes of the reply's text, and this many of its calls.
	AfterText  int `json:"afterText,omitempty"`
	AfterCalls int `json:"afterCalls,omitempty"`
}

// Where providers put reasoning.
const (
	fieldContent   = "reasoning_content" // DeepSeek, llama.cpp
	fieldReasoning = "reasoning"         // Ollama, vLLM
	fieldDetails   = "reasoning_details" // OpenRouter
	fieldExtra     = "extra_content"     // Gemini, on the call that follows
	fieldText      = "text"              // in tags, before the reply's own words
	fieldItem      = "item"              // the Responses API
)

// A replyBuilder makes a message of blocks, and remembers their order.
type replyBuilder struct {
	message Message
	text    strings.Builder
}

func (b *replyBuilder) call(call ToolCall) { b.message.Calls = append(b.message.Calls, call) }

func (b *replyBuilder) think(thought Thought) {
	thought.AfterText, thought.AfterCalls = b.text.Len(), len(b.message.Calls)
	b.message.Thinking = append(b.message.Thinking, thought)
}

func (b *replyBuilder) finish(truncated bool) Message {
	if last := len(b.message.Calls) - 1; truncated && last >= 0 {
		// Cut off before its arguments, a call would run as one that has none.
		if call := &b.message.Calls[last]; call.Arguments == "" || call.Arguments == "{}" {
			call.Arguments = "{"
		}
	}
	b.message.Role, b.message.Text, b.message.Truncated = Assistant, b.text.String(), truncated
	return b.message
}

// parts returns each string, [Thought] and [ToolCall] of a message in the order that
// they came, fit to send. A thought is never last, which providers refuse.
func (m Message) parts() (parts []any) {
	var text, calls, said int
	advance := func(toText, toCalls int) {
		toText = min(max(toText, text), len(m.Text))
		if piece := m.Text[text:toText]; strings.TrimSpace(piece) != "" {
			parts = append(parts, piece)
			said = len(parts)
		}
		for text = toText; calls < min(toCalls, len(m.Calls)); calls++ {
			parts = append(parts, m.Calls[calls].sendable())
			said = len(parts)
		}
	}
	for _, thought := range m.Thinking {
		advance(thought.AfterText, thought.AfterCalls)
		parts = append(parts, thought)
	}
	advance(len(m.Text), len(m.Calls))
	if said == 0 {
		return append(parts, m.sendableText())
	}
	return parts[:said]
}

// encoded returns the JSON of values that came from JSON.
func encoded(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
