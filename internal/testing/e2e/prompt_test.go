package e2e

import (
	"encoding/json"
	"testing"
)

// A small model's window is 8,000 tokens or so, and a CPU reads a few dozen a second.
const (
	maxFixedTokens = 2500
	bytesPerToken  = 3.5 // a little under what "make test-model" measures
)

func TestFixedPromptIsSmall(t *testing.T) {
	size := fixedPrompts(t)["Face"].size()
	if float64(size) > maxFixedTokens*bytesPerToken {
		t.Errorf("a specialist's prompt and tools are %d bytes, which is over %d tokens", size, maxFixedTokens)
	}
}

// A fixedPrompt is what an agent is sent whatever its task.
type fixedPrompt struct {
	Messages []chatMessage     `json:"messages"`
	Tools    []json.RawMessage `json:"tools"`
}

func (p fixedPrompt) size() int {
	size := len(p.Messages[0].Content)
	for _, tool := range p.Tools {
		size += len(tool)
	}
	return size
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// fixedPrompts runs a task, and returns the prompt of each of its scripts.
func fixedPrompts(t *testing.T) map[string]fixedPrompt {
	s := newScene(t, `file_ops {"operation": "write", "path": "a.txt", "content": "a"}`, map[string]string{"Makefile": "test:\n\t@true\n"})
	if output, err := s.Command(t.Context(), "delegate", "Add a.txt").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	prompts := map[string]fixedPrompt{}
	for _, request := range s.model.Requests() {
		var prompt fixedPrompt
		s.must(json.Unmarshal([]byte(request.Body), &prompt))
		prompt.Messages = prompt.Messages[:1]
		prompts[request.Script] = prompt
	}
	return prompts
}
