package llm

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
)

// events posts to one of OpenAI's APIs, and yields what it streams. An error comes
// last. The SDK's own stream would take "error": null for one.
func events[Event any](ctx context.Context, x *exchange, via transport, path string, body []byte) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		// Unlike openai.NewClient, a bare client reads nothing from the environment.
		client := openai.Client{Options: []option.RequestOption{
			option.WithBaseURL(x.Provider.BaseURL),
			option.WithAPIKey(x.Request.Key.Value),
			option.WithHTTPClient(via),
			option.WithMaxRetries(0),
		}}
		var response *http.Response
		var none Event
		if err := client.Post(ctx, path, nil, &response, option.WithRequestBody("application/json", body)); err != nil {
			yield(none, err)
			return
		}
		defer func() { _ = response.Body.Close() }()
		response.Body = readCloser{&strayErrors{lines: bufio.NewReader(response.Body)}, response.Body}
		decoder := ssestream.NewDecoder(response)
		for decoder.Next() {
			data := bytes.TrimSpace(decoder.Event().Data)
			if string(data) == "[DONE]" {
				return
			}
			if len(data) == 0 {
				continue
			}
			if report, found := reportIn(data); found {
				yield(none, report.inStream())
				return
			}
			var event Event
			if err := json.Unmarshal(data, &event); !yield(event, err) || err != nil {
				return
			}
		}
		if err := decoder.Err(); err != nil {
			yield(none, err)
		}
	}
}

// strayErrors makes an event of an error on a line that a decoder would skip:
// Ollama's is bare JSON, and llama.cpp's a field named "error".
type strayErrors struct {
	lines *bufio.Reader
	rest  []byte
	err   error
}

func (s *strayErrors) Read(p []byte) (int, error) {
	for len(s.rest) == 0 {
		if s.err != nil {
			return 0, s.err
		}
		s.rest, s.err = s.lines.ReadBytes('\n')
		if report, found := bytes.CutPrefix(s.rest, []byte("error:")); found {
			s.rest = fmt.Appendf(nil, `{"error":%s}`, bytes.TrimSpace(report))
		}
		if bytes.HasPrefix(s.rest, []byte(`{"error"`)) {
			s.rest = fmt.Appendf(nil, "\ndata: %s\n\n", bytes.TrimSpace(s.rest))
		}
	}
	n := copy(p, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}
