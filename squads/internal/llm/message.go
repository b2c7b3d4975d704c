package llm

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/picture"
)

// A Message is one turn of a conversation. Its JSON is stored in the database,
// so a tag never changes.
type Message struct {
	Role      Role       `json:"role"`
	Text      string     `json:"text,omitempty"`
	Calls     []ToolCall `json:"calls,omitempty"`
	Thinking  []Thought  `json:"thinking,omitempty"`
	CallID    string     `json:"callId,omitempty"`    // the call that a Tool message answers
	Failed    bool       `json:"failed,omitempty"`    // that answer is an error
	Truncated bool       `json:"truncated,omitempty"` // the reply hit the output limit
	// Context is the provider's count of the tokens up to the end of this reply.
	Context int `json:"context,omitempty"`
	// A Summary stands for the first Covers messages. Window, if set, is a size that the provider is known to take at most.
	Covers int `json:"covers,omitempty"`
	Window int `json:"window,omitempty"`
	// Origin says whom Thinking may be sent back to.
	Origin string `json:"origin,omitempty"`
	// Phase tells commentary from a final answer. The Responses API wants it back.
	Phase string `json:"phase,omitempty"`
	// Preface goes before a User message's Text for as long as there is room for it.
	Preface string `json:"preface,omitempty"`
	// Images go with a User or a Tool message. Their data is stored apart, and must be there to send them.
	Images []picture.Image `json:"images,omitempty"`
	// What was made of a reply is stored with it, so that a replay takes the steps
	// that it took then, even under a build that would judge it otherwise.
	Quotes    bool `json:"quotes,omitempty"`    // what looks like a call in Text is not meant as one
	Miscalled bool `json:"miscalled,omitempty"` // Text has a call that is meant, but cannot run
	Unfounded bool `json:"unfounded,omitempty"` // Text claims a change, and no file has changed
}

// A Role says who a message is from.
type Role string

// The roles. Only a conversation's first message is a System one.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
	Summary   Role = "summary" // stored, but never sent
)

// A ToolCall is a model's request to run a tool.
type ToolCall struct {
	ID        string `json:"id"` // not empty, and unique in its conversation
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // as received, so perhaps not valid JSON
	// Permit is set if an external agent only asks whether it may do this itself.
	Permit bool `json:"permit,omitempty"`
	// AtOnce is set if it runs at the same time as the calls next to it that have this set.
	AtOnce bool `json:"atOnce,omitempty"`
}

// sendable returns the call in a form that providers take as history, however
// broken it was. Its result has told the model what was wrong.
func (c ToolCall) sendable() ToolCall {
	c.Name = fmt.Sprintf("%.64s", plainName(cmp.Or(c.Name, "unnamed")))
	if !strings.HasPrefix(strings.TrimSpace(c.Arguments), "{") || !json.Valid([]byte(c.Arguments)) {
		c.Arguments = "{}"
	}
	return c
}

var notInName = lazy.Regexp(`[^A-Za-z0-9_-]`)

// plainName keeps to the characters that providers take in a tool's name, and Anthropic in a call's ID.
func plainName(name string) string { return notInName().ReplaceAllString(name, "_") }

// sendableText stands in for a blank text, which providers refuse.
func (m Message) sendableText() string {
	if strings.TrimSpace(m.Text) == "" {
		return "(empty)"
	}
	return m.Text
}

// assignIDs gives a new ID to each call whose own is missing or already used.
func assignIDs(calls []ToolCall, history []Message) {
	for i, call := range calls {
		hasID := func(other ToolCall) bool { return other.ID == call.ID }
		used := call.ID == "" || slices.ContainsFunc(calls[:i], hasID)
		for j := 0; j < len(history) && !used; j++ {
			used = slices.ContainsFunc(history[j].Calls, hasID)
		}
		if used {
			calls[i].ID = "call_" + rand.Text()
		}
	}
}

// tokens estimates the size of a request.
func (r Request) tokens() int {
	count := Tokens(r.Messages...)
	for _, tool := range r.Tools {
		count += (len(tool.Name) + len(tool.Description) + len(tool.InputSchema)) / BytesPerToken
	}
	return count
}

// BytesPerToken is what estimates go by.
const BytesPerToken = 4

// Tokens estimates the size of messages.
func Tokens(messages ...Message) (count int) {
	for _, message := range messages {
		count += message.size()/BytesPerToken + 1
	}
	return count + imageTokens(messages...)
}

func (m Message) size() int {
	size := len(m.Preface) + len(m.Text)
	for _, call := range m.Calls {
		size += len(call.Name) + len(call.Arguments)
	}
	for _, thought := range m.Thinking {
		size += len(thought.Text)
	}
	return size
}
