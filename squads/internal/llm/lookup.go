package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"
)

// lookUp reads what a local server says of itself, at a path beside its API. It leaves
// answer as it is if that fails, since most servers have no such path.
func (m Model) lookUp(ctx context.Context, key Key, method, path string, body []byte, answer any) {
	const maxBytes = 4 << 20 // Ollama sends a model's licence and template too.
	ctx, stop := context.WithTimeout(ctx, 10*time.Second)
	defer stop()
	request, err := http.NewRequestWithContext(ctx, method, m.root()+path, bytes.NewReader(body))
	if err != nil {
		return
	}
	if key.Value != "" {
		request.Header.Set("Authorization", "Bearer "+key.Value)
	}
	key.setHeaders(request)
	response, err := client.Do(request)
	if err != nil {
		return
	}
	defer func() { _ = response.Body.Close() }()
	_ = json.NewDecoder(io.LimitReader(response.Body, maxBytes)).Decode(answer)
}
