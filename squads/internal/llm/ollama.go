package llm

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

const (
	ollamaFingerprint = "fp_ollama" // in each chunk that Ollama sends
	// leastWindow is the fewest tokens that hold an agent's prompt, tools and some work.
	leastWindow  = 8192
	ollamaAdvice = "raise its context length in the app's settings, or start it as OLLAMA_CONTEXT_LENGTH=64000 ollama serve"
)

// checkOllama fails if Ollama may have cut the prompt, of which it read this many
// tokens. It says nothing when it does, and the first thing to go is the task.
func (x *exchange) checkOllama(ctx context.Context, read int) error {
	sent := x.tokens() - imageTokens(x.Messages...) // Some of its models take far fewer for an image.
	switch window := x.ollamaWindow(ctx, x.Request.Key); {
	case window == 0:
		if sent > leastWindow/2 && read > 0 && read < sent/2 {
			return errTooLong.quoting(fmt.Sprintf("Ollama read %d of about %d tokens; %s", read, sent, ollamaAdvice))
		}
	case window < leastWindow && (x.Provider.ContextWindow == 0 || x.Provider.ContextWindow > window):
		return failf(once, "Ollama gives the model %d tokens of context, and would drop an agent's instructions without a word; %s", window, ollamaAdvice)
	case sent > window*3/4: // Code takes more tokens than the estimate.
		return errTooLong.quoting(fmt.Sprintf("about %d tokens fill the %d that Ollama gives it; %s", sent, window, ollamaAdvice))
	}
	return nil
}

// ollamaWindow returns the context with which the model is loaded, or 0 if the server does not say.
func (m Model) ollamaWindow(ctx context.Context, key Key) int {
	var running struct {
		Models []struct {
			Name   string
			Window int `json:"context_length"`
		}
	}
	m.lookUp(ctx, key, http.MethodGet, "/api/ps", nil, &running)
	for _, model := range running.Models {
		if strings.EqualFold(model.Name, m.Name) || strings.EqualFold(model.Name, m.Name+":latest") {
			return model.Window
		}
	}
	return 0
}
