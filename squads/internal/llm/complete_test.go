package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/scripted"
	"squadls/tools"
)

const testKey = "sk-test-key"

var (
	quick   = limits{backoff: time.Millisecond, retryAfter: time.Minute, silence: time.Minute, duration: time.Minute, bytes: 4 << 20}
	opening = []Message{{Role: System, Text: "You are Hicks, an engineer."}, {Role: User, Text: "Go."}}
)

func modelAt(api, url string) Model {
	return Model{Ref: "local/m", Name: "m", Provider: Provider{API: api, BaseURL: url, APIKeyEnv: "LOCAL_KEY"}}
}

func serve(t *testing.T, api, script string) (Model, *scripted.Server) {
	t.Helper()
	server, err := scripted.Start(map[string]string{"Hicks": script})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	if api == apiAnthropic {
		return modelAt(api, server.AnthropicURL()), server
	}
	return modelAt(api, server.URL()), server
}

func forEachAPI(t *testing.T, test func(t *testing.T, api string)) {
	for _, api := range []string{apiOpenAI, apiAnthropic} {
		t.Run(api, func(t *testing.T) { test(t, api) })
	}
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testKey) {
		t.Errorf("got the error %v, want %q and no key", err, want)
	}
}

// check plays a script, and compares the reply, less its IDs, and the retries.
func check(t *testing.T, api, script string, want Message, wantRetries int) {
	t.Helper()
	model, _ := serve(t, api, script)
	retries := 0
	got, usage, err := model.complete(t.Context(), Request{Messages: opening, OnRetry: func(string) { retries++ }}, quick)
	seen := map[string]bool{"": true}
	for i, call := range got.Calls {
		if seen[call.ID] {
			t.Errorf("%.200s: the ID %q is empty or repeated", script, call.ID)
		}
		seen[call.ID], got.Calls[i].ID = true, ""
	}
	want.Role, want.Context = Assistant, got.Context
	if err != nil || got.Context == 0 || !reflect.DeepEqual(got, want) || retries != wantRetries || usage.Input == 0 || usage.Output == 0 {
		t.Errorf("%.400s\ngot %.400s, %v, %v after %d retries", script, fmt.Sprint(got), usage, err, retries)
	}
}

func calls(namesAndArguments ...string) Message {
	var message Message
	for i := 0; i < len(namesAndArguments); i += 2 {
		message.Calls = append(message.Calls, ToolCall{Name: namesAndArguments[i], Arguments: namesAndArguments[i+1]})
	}
	return message
}

func TestReplies(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		big := strings.Repeat("x", 4<<20-4096)
		check(t, api, `say é\n語`, Message{Text: "é\n語"}, 0)
		check(t, api, `a {"x":1} &&& b {"path":"a`, calls("a", `{"x":1}`, "b", `{"path":"a`), 0)
		check(t, api, "say "+big, Message{Text: big}, 0)
		check(t, api, "!cut\n!status 429 0\n!status 500\n!status 529\n!status 408\nsay ok", Message{Text: "ok"}, 5)
		check(t, api, `!raw event: error\ndata: {"error":{"type":"overloaded_error"}}\n\n`+"\n!raw data: {\"choi\nsay ok", Message{Text: "ok"}, 2)
	})
}

func TestOpenAIDialects(t *testing.T) {
	stream := func(finish string, fragments ...string) string {
		line := "!raw "
		for _, fragment := range fragments {
			line += `data: {"choices":[{"delta":{"tool_calls":[` + fragment + `]}}]}\n\n`
		}
		return line + `data: {"choices":[{"delta":{},"finish_reason":"` + finish + `"}]}`
	}
	const a, b = `"function":{"name":"a","arguments":"{}"}}`, `"function":{"name":"b","arguments":"{}"}}`
	both := calls("a", "{}", "b", "{}")
	check(t, apiOpenAI, stream("tool_calls", `{"index":0,"id":"1",`+a, `{"index":0,"id":"2",`+b), both, 0)
	check(t, apiOpenAI, stream("stop", `{"id":"1",`+a, `{"id":"2",`+b), both, 0)
	check(t, apiOpenAI, stream("stop", `{"index":0,"id":"1",`+a, `{"index":1,"id":"1",`+b), both, 0)
	check(t, apiOpenAI, stream("stop", `{`+a, `{`+a), calls("a", "{}", "a", "{}"), 0)
	check(t, apiOpenAI, stream("stop", `{"id":"1","function":{"name":"a","arguments":{"x":1}}}`), calls("a", `{"x":1}`), 0)
	check(t, apiOpenAI, stream("stop",
		`{"index":0,"id":"1","function":{"name":"a","arguments":"{"}}`, `{"index":1,"id":"2","function":{"name":"b","arguments":"{"}}`,
		`{"index":0,"function":{"arguments":"}"}}`, `{"index":1,"id":"2","function":{"name":"b","arguments":"}"}}`), both, 0)
	check(t, apiOpenAI, stream("length"), Message{Truncated: true}, 0)
	cut := calls("a", "{}", "b", "{")
	cut.Truncated = true
	check(t, apiOpenAI, stream("length", `{"id":"1",`+a, `{"id":"2","function":{"name":"b"}}`), cut, 0)
	check(t, apiOpenAI, `!raw data: {"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}],"usage":null}\n\n`, Message{Text: "hi"}, 0)
}

func TestAnthropicThinking(t *testing.T) {
	line := "!raw "
	for _, event := range [][2]string{
		{"content_block_start", `"index":0,"content_block":{"type":"thinking","thinking":""}`},
		{"content_block_delta", `"index":0,"delta":{"type":"thinking_delta","thinking":"hm"}`},
		{"content_block_delta", `"index":0,"delta":{"type":"signature_delta","signature":"sig"}`},
		{"content_block_start", `"index":1,"content_block":{"type":"redacted_thinking","data":"xyz"}`},
		{"content_block_start", `"index":2,"content_block":{"type":"tool_use","id":"1","name":"a","input":{}}`},
		{"message_delta", `"delta":{"stop_reason":"max_tokens"}`},
	} {
		line += fmt.Sprintf(`event: %s\ndata: {"type":%[1]q,%s}\n\n`, event[0], event[1])
	}
	want := calls("a", "{")
	want.Origin = "local/m"
	want.Thinking, want.Truncated = []Thought{{Text: "hm", Signature: "sig"}, {Redacted: "xyz"}}, true
	check(t, apiAnthropic, line, want, 0)
}

func TestFailures(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		for _, c := range []struct {
			status                    int
			header, value, body, want string
			attempts                  int
		}{
			{status: 401, body: `{"error":{"message":"bad key ` + testKey + `"}}`, want: "LOCAL_KEY", attempts: 1},
			{status: 403, want: "LOCAL_KEY", attempts: 1},
			{status: 404, want: `no model "m"`, attempts: 1},
			{status: 400, body: `{"error":"does not support tools"}`, want: "does not support tools", attempts: 1},
			{status: 429, body: `{"error":{"code":"insufficient_quota"}}`, want: "out of credit", attempts: 1},
			{status: 429, header: "Retry-After", value: "7200", want: "again in 2h", attempts: 1},
			{status: 502, body: "<html>Bad gateway", want: "HTML page (tried 6 times)", attempts: 6},
			{status: 307, header: "Location", value: "/elsewhere", want: "redirects", attempts: 1},
			{status: 200, body: "<!DOCTYPE html><p>Log in", want: "HTML page", attempts: 1},
			{status: 200, body: `{"choices":[]}`, want: "not answer with an event stream", attempts: 1},
			{status: 200, body: strings.Repeat(": ping\n", 1<<20), want: "over the limit", attempts: 1},
			{status: 200, want: "stream ended", attempts: 6},
		} {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if c.header != "" {
					w.Header().Set(c.header, c.value)
				}
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}))
			attempts := 1
			_, _, err := modelAt(api, server.URL).complete(t.Context(), Request{Key: Key{Value: testKey}, Messages: opening, OnRetry: func(string) { attempts++ }}, quick)
			server.Close()
			checkError(t, err, c.want)
			if attempts != c.attempts {
				t.Errorf("%v: %d attempts, want %d", err, attempts, c.attempts)
			}
		}
	})
}

func TestServerDownOrSilent(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		model, server := serve(t, api, "!hold a\n!hold a\n!hold a")
		impatient := quick
		impatient.silence = 50 * time.Millisecond
		_, _, err := model.complete(t.Context(), Request{Messages: opening}, impatient)
		checkError(t, err, "sent nothing for 50ms (tried 2 times)")
		server.Close()
		_, _, err = model.complete(t.Context(), Request{Messages: opening}, quick)
		checkError(t, err, "not running at "+model.Provider.BaseURL)
	})
}

func TestCancel(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		model, server := serve(t, api, "!status 429 9\n!hold gate")
		ctx, cancel := context.WithCancel(t.Context())
		var notice string
		_, _, err := model.Complete(ctx, Request{Messages: opening, OnRetry: func(text string) { notice = text; cancel() }})
		if !errors.Is(err, context.Canceled) || !strings.Contains(notice, "retrying in") {
			t.Errorf("while waiting to retry: %v after %q", err, notice)
		}

		ctx, cancel = context.WithCancel(t.Context())
		go func() { _ = server.AwaitHeld(ctx, "gate"); cancel() }()
		if _, _, err := model.Complete(ctx, Request{Messages: opening}); !errors.Is(err, context.Canceled) {
			t.Errorf("while waiting for the reply: %v", err)
		}
	})
}

func TestWhatIsSent(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL"} {
		t.Setenv(name, "planted")
	}
	const schema = `{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"string"}}}`
	request := Request{
		Tools: []tools.Info{{Name: "a", InputSchema: json.RawMessage(schema)}},
		Messages: []Message{
			opening[0], opening[1],
			{Role: Assistant},
			{Role: User, Text: "Go on."},
			{Role: Assistant, Origin: "local/m", Thinking: []Thought{{Text: "hm", Signature: "sig"}}, Calls: []ToolCall{{ID: "call_1_0", Name: "a", Arguments: `{"path":"a`}, {ID: "a.b:1", Name: "a", Arguments: `{"z":"1"}`}}},
			{Role: Tool, CallID: "call_1_0", Text: "cut off", Failed: true},
			{Role: Tool, CallID: "a.b:1"},
			{Role: User, Text: "And this."},
		},
	}
	wants := map[string]map[string]int{
		apiOpenAI:    {schema: 1, `"arguments":"{}"`: 1, `"arguments":"{\"z\":\"1\"}"`: 1, `"include_usage":true`: 1},
		apiAnthropic: {schema: 1, `"input":{}`: 1, `"input":{"z":"1"}`: 1, `"role":"user"`: 3, `"is_error":true`: 1, `"signature":"sig"`: 1, `"a_b_1"`: 2, `"cache_control"`: 3},
	}
	forEachAPI(t, func(t *testing.T, api string) {
		model, server := serve(t, api, "!repeat a {}")
		for i, key := range []string{"", testKey} {
			request.Key.Value = key
			reply, usage, err := model.Complete(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			sent := server.Requests()[i]
			if reply.Calls[0].ID == "call_1_0" || usage.Input != len(sent.Body)/4+1 {
				t.Errorf("got %v, %v; want a new ID and the server's count", reply, usage)
			}
			credentials := sent.Header.Get("X-Api-Key") + sent.Header.Get("Authorization")
			if strings.TrimPrefix(credentials, "Bearer ") != key || strings.Contains(fmt.Sprint(sent.Header), "planted") {
				t.Errorf("with the key %q, sent %v", key, sent.Header)
			}
			for part, count := range wants[api] {
				if strings.Count(sent.Body, part) != count {
					t.Errorf("want %d of %s in %s", count, part, sent.Body)
				}
			}
		}
	})
}

func TestTheQueryOfTheBaseURL(t *testing.T) {
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	for api, path := range map[string]string{apiOpenAI: "chat/completions", apiResponses: "responses", apiAnthropic: "messages"} {
		p := play(t, api, "own/m", done[api])
		p.model.Provider.BaseURL += "?api-version=preview"
		if p.turn(); !strings.HasPrefix(p.requests()[0], "/v1/"+path+"?api-version=preview ") {
			t.Errorf("sent %.60s", p.requests()[0])
		}
		_, _, err := modelAt(api, hangsUp.URL+"?key="+testKey).complete(t.Context(), Request{Messages: opening}, quick)
		checkError(t, err, "the reply from "+hangsUp.URL+" failed")
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	for api := range done {
		elsewhere := play(t, api, "own/m", done[api])
		server := httptest.NewServer(http.RedirectHandler(elsewhere.model.Provider.BaseURL, http.StatusTemporaryRedirect))
		_, _, err := modelAt(api, server.URL).complete(t.Context(), Request{Key: Key{Value: testKey}, Messages: opening}, quick)
		if server.Close(); len(elsewhere.requests()) > 0 {
			t.Errorf("%s: the other server got %v", api, elsewhere.requests())
		}
		checkError(t, err, "redirects elsewhere")
	}
}
