package llm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"squadls/tools"
)

// A provider plays answers in the shape that a service documents, and then repeats the last.
type provider struct {
	*testing.T
	model   Model
	request Request
	running string // the answer of Ollama's /api/ps

	mu   sync.Mutex
	sent []string // each request's path, credentials and body
}

type answer struct {
	status int
	body   string
}

func stream(events ...string) answer {
	var body string
	for _, event := range events {
		var named struct{ Type string }
		if _ = json.Unmarshal([]byte(event), &named); named.Type != "" {
			body += "event: " + named.Type + "\n"
		}
		if !strings.HasPrefix(event, ":") {
			body += "data: "
		}
		body += event + "\n\n"
	}
	return answer{http.StatusOK, body}
}

func refused(message string) answer {
	return answer{http.StatusBadRequest, fmt.Sprintf(`{"error":{"type":"invalid_request_error","message":%q}}`, message)}
}

func delta(fields string) string { return `{"choices":[{"index":0,"delta":{` + fields + `}}]}` }

const (
	chatCall = `"tool_calls":[{"index":0,"id":"c1","function":{"name":"a","arguments":"{}"}}]`
	chatStop = `{"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}`
)

var done = map[string]answer{
	apiOpenAI:    stream(chatStop, "[DONE]"),
	apiResponses: stream(`{"type":"response.completed","response":{"error":null}}`),
	apiAnthropic: stream(`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`),
}

func play(t *testing.T, api, ref string, answers ...answer) *provider {
	p := &provider{T: t, request: Request{Key: Key{Value: testKey}, Messages: slices.Clone(opening), Tools: []tools.Info{{Name: "a", InputSchema: json.RawMessage(`{"type":"object"}`)}}}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if r.URL.Path == "/api/ps" {
			_, _ = io.WriteString(w, p.running)
			return
		}
		var body any // Encoded again, so that its keys are sorted.
		_ = json.NewDecoder(r.Body).Decode(&body)
		next := answers[min(len(p.sent), len(answers)-1)]
		p.sent = append(p.sent, fmt.Sprintf("%s %s %s", r.URL, r.Header.Get("Authorization"), encoded(body)))
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	}))
	t.Cleanup(server.Close)
	_, name, _ := strings.Cut(ref, "/")
	p.model = Model{Ref: ref, Name: name, Provider: Provider{API: api, BaseURL: server.URL + "/v1"}}
	return p
}

// turn adds the model's reply, as the database would give it back, and a result for each call.
func (p *provider) turn() (Message, Usage) {
	p.Helper()
	reply, usage, err := p.model.complete(p.Context(), p.request, quick)
	var stored Message
	if err = errors.Join(err, json.Unmarshal(encoded(reply), &stored)); err != nil {
		p.Fatal(err)
	}
	p.request.Messages = append(p.request.Messages, stored)
	for _, call := range reply.Calls {
		p.request.Messages = append(p.request.Messages, Message{Role: Tool, CallID: call.ID, Text: "ok"})
	}
	return reply, usage
}

func (p *provider) requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sent
}

// sends takes a turn, whose last request must hold these parts in order, and none that starts with "!".
func (p *provider) sends(parts ...string) {
	p.Helper()
	p.turn()
	whole := p.requests()[len(p.requests())-1]
	rest := whole
	for _, part := range parts {
		var fits bool
		if absent, negated := strings.CutPrefix(part, "!"); negated {
			fits = !strings.Contains(whole, absent)
		} else {
			_, rest, fits = strings.Cut(rest, part)
		}
		if !fits {
			p.Fatalf("want %s in %s", part, whole)
		}
	}
}

func (p *provider) fails(want string, requests int) error {
	p.Helper()
	_, _, err := p.model.complete(p.Context(), p.request, quick)
	if checkError(p.T, err, want); len(p.requests()) != requests {
		p.Errorf("%v: after %d requests, want %d", err, len(p.requests()), requests)
	}
	return err
}

func (p *provider) counts(want Usage) {
	p.Helper()
	if _, got := p.turn(); got != want {
		p.Errorf("got the usage %+v, want %+v", got, want)
	}
}

func TestStatedWindow(t *testing.T) {
	for message, want := range map[string]int{
		"request (4300 tokens) exceeds the available context size (4096 tokens), try increasing it": 4096,
		"This model's maximum context length is 8192 tokens. However, you requested 9000 tokens":    8192,
		"prompt is too long: 210000 tokens > 200000 maximum":                                        200000,
		"Your input exceeds the context window of this model":                                       0,
	} {
		if got, stated := StatedWindow(errors.New(message)); got != want || stated != (want > 0) {
			t.Errorf("%q gives %d, %v", message, got, stated)
		}
	}
}

func TestResponses(t *testing.T) {
	item := func(fields string) string { return `{"type":"response.output_item.done","item":{` + fields + `}}` }
	p := play(t, apiResponses, "openai/gpt-5-codex", stream(
		`{"type":"response.created","response":{"error":null,"usage":null,"incomplete_details":null}}`,
		item(`"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"secret"`),
		`{"type":"response.output_text.delta","delta":"Looking."}`,
		item(`"type":"message","id":"msg_1","phase":"commentary","content":[{"type":"output_text","text":"Looking."}]`),
		item(`"type":"function_call","id":"fc_1","call_id":"c1","name":"a","arguments":"{}"`),
		`{"type":"response.completed","response":{"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":30},"output_tokens":9}}}`,
	), done[apiResponses])
	var heard string
	p.model.Provider.ReasoningEffort, p.request.OnText = "high", func(piece string) { heard += piece }
	if p.counts(Usage{Input: 100, Output: 9, Cached: 60, CacheWrite: 30}); heard != "Looking." {
		t.Errorf("heard %q", heard)
	}
	p.sends("/v1/responses Bearer "+testKey, `"include":["reasoning.encrypted_content"]`, `"role":"system"`,
		`{"encrypted_content":"secret","summary":[],"type":"reasoning"},{"content":"Looking.","phase":"commentary"`,
		`{"arguments":"{}","call_id":"c1","name":"a","type":"function_call"},{"call_id":"c1","output":"ok","type":"function_call_output"}`,
		`"reasoning":{"effort":"high"},"store":false,"stream":true`, `"parameters":{"properties":{},"type":"object"},"strict":false`, "!rs_1", "!max_", "!temperature")
	p.model.Ref = "openai/other"
	p.sends("!secret")

	incomplete := func(reason string) answer {
		return stream(`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"` + reason + `"}}}`)
	}
	if reply, _ := play(t, apiResponses, "openai/m", incomplete("max_output_tokens")).turn(); !reply.Truncated {
		t.Error("an incomplete reply counts as whole")
	}
	_ = play(t, apiResponses, "openai/m", incomplete("content_filter")).fails("refused to give", 1)
	_ = play(t, apiResponses, "openai/m", stream(item(`"type":"message"`))).fails("stream ended", 6)
}

func TestClaudeGetsItsThinkingBackInOrderUntilTheOpeningChanges(t *testing.T) {
	events := []string{`{"type":"message_start","message":{"usage":{"input_tokens":10,"cache_read_input_tokens":60,"cache_creation_input_tokens":30}}}`}
	for i, block := range []string{
		`"thinking","thinking":"","signature":"s1"`, `"text","text":"One."`, `"tool_use","id":"c1","name":"a","input":{}`,
		`"redacted_thinking","data":"s2"`, `"text","text":"Two."`, `"tool_use","id":"c2","name":"a","input":{}`,
	} {
		events = append(events, fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{"type":%s}}`, i, block))
	}
	thoughtful := stream(append(events, `{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":10,"output_tokens":9}}`)...)
	for _, change := range []func(*provider){
		func(p *provider) { p.request.Messages[1].Text = "A summary." },
		func(p *provider) { p.request.Tools = nil },
		func(p *provider) { p.model.Ref = "other/claude-x" },
	} {
		p := play(t, apiAnthropic, "anthropic/claude-x", thoughtful, done[apiAnthropic])
		p.model.Provider.ReasoningEffort = "high"
		p.counts(Usage{Input: 100, Output: 9, Cached: 60, CacheWrite: 30})
		p.sends(`"max_tokens":32000`, "cache_control", `"s1","thinking":""`, "One.", "c1", "s2", "Two.", "c2", "cache_control",
			`"output_config":{"effort":"high"}`, "cache_control", `"thinking":{"type":"adaptive"}`)
		change(p)
		p.sends("One.", "!s1", "!s2")
	}
	if reply, _ := play(t, apiAnthropic, "anthropic/m", stream(`{"type":"message_delta","delta":{"stop_reason":"pause_turn"}}`)).turn(); !reply.Truncated {
		t.Error("a paused turn counts as finished")
	}
}

func TestRefusalsThatSayWhatWouldDo(t *testing.T) {
	for _, c := range []struct {
		api, refusal, then string
		want               []string
	}{
		{apiAnthropic, "max_tokens: 16384 > 8192, which is the maximum allowed number of output tokens", apiAnthropic, []string{`"max_tokens":8192`}},
		{apiAnthropic, "adaptive thinking is not supported on this model", apiAnthropic, []string{`"thinking":{"budget_tokens":2048,"type":"enabled"}`, "!effort"}},
		{apiAnthropic, "messages.1.content.0: Invalid `signature` in `thinking` block.", apiAnthropic, []string{"!signed"}},
		{apiAnthropic, "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.", apiAnthropic, []string{"!signed"}},
		{apiAnthropic, "When `thinking` is enabled, a final `assistant` message must start with a thinking block", apiAnthropic, []string{"!thinking"}},
		{apiOpenAI, "Corrupted thought signature.", apiOpenAI, []string{"!mused"}},
		{apiOpenAI, "m does not support thinking", apiOpenAI, []string{"!effort"}},
		{apiOpenAI, "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. To use function tools, use /v1/responses", apiResponses, []string{"/v1/responses"}},
		{apiResponses, "Encrypted content is not supported with this model.", apiResponses, []string{"!include", "!effort"}},
	} {
		p := play(t, c.api, "own/m", refused(c.refusal), done[c.then])
		p.model.Provider.ReasoningEffort = "low"
		p.request.Messages = append(p.request.Messages, Message{Role: Assistant, Origin: "own/m", Text: "Hm.", Thinking: []Thought{{Signature: "signed"}, {Field: fieldReasoning, Text: "mused"}}}, opening[1])
		p.sends(c.want...)
		_ = play(t, c.api, "own/m", refused(c.refusal)).fails(c.refusal, 2)
	}
}

func TestAnAdaptationUsesUpNoRetry(t *testing.T) {
	_ = play(t, apiAnthropic, "own/m", refused("max_tokens: 16384 > 8192"), answer{status: 500}).fails("tried 6 times", 7)
}

func TestInsistingOnACall(t *testing.T) {
	for api, choice := range map[string]string{apiOpenAI: `"tool_choice":"required"`, apiResponses: `"tool_choice":"required"`, apiAnthropic: `"tool_choice":{"type":"any"}`} {
		insisting := func(answers ...answer) *provider {
			p := play(t, api, "own/m", answers...)
			p.request.MustCall = true
			return p
		}
		play(t, api, "own/m", done[api]).sends("!tool_choice")
		insisting(done[api]).sends(choice)
		insisting(answer{status: http.StatusTooManyRequests}, done[api]).sends(choice)
		for _, status := range []int{400, 404, 422, 500} {
			insisting(answer{status, "No."}, done[api]).sends("!tool_choice")
		}
		_ = insisting(refused("No.")).fails("No.", 2)
		_ = insisting(refused("prompt is too long")).fails("too long", 1)
	}
}

func TestAReplyThatIsNotLetEnd(t *testing.T) {
	p := play(t, apiOpenAI, "own/m", stream(delta(`"content":"{a"`), delta(`"content":"}"`), delta(`"content":" and so on"`)))
	p.request.MustCall, p.request.HoldsCall = true, func(string) bool { return true }
	if reply, _ := p.turn(); reply.Text != "{a}" || reply.Truncated {
		t.Errorf("got %+v", reply)
	}
	p = play(t, apiOpenAI, "own/m", stream(delta(`"content":"`+strings.Repeat("a", maxPreamble+1)+`"`), chatStop))
	p.request.MustCall = true
	p.sends("!tool_choice")
}

func TestClaudeIsNotMadeToCallWhileItThinksToABudget(t *testing.T) {
	p := play(t, apiAnthropic, "own/m", done[apiAnthropic], refused("adaptive thinking is not supported"), done[apiAnthropic])
	p.model.Provider.ReasoningEffort, p.request.MustCall = "low", true
	p.sends("adaptive", "tool_choice")
	p.sends("budget_tokens", "!tool_choice")
}

func TestReasoningText(t *testing.T) {
	for _, field := range []string{"reasoning_content", "reasoning"} {
		p := play(t, apiOpenAI, "local/m", stream(delta(`"`+field+`":"Let me "`), delta(`"`+field+`":"see."`), delta(`"`+field+`":null,`+chatCall), chatStop), done[apiOpenAI])
		p.sends("!reasoning", "!max_", "!temperature")
		p.model.Provider.ReasoningEffort = "low"
		p.sends(`"`+field+`":"Let me see."`, `"reasoning_effort":"low"`, "!extra_content", "!cache_control")
		p.model.Ref = "other/m"
		p.sends("!Let me")
	}
}

func TestOpenRouter(t *testing.T) {
	detail := func(fields string) string {
		return delta(`"reasoning":"again","reasoning_details":[{"format":"anthropic-claude-v1",` + fields + `}]`)
	}
	p := play(t, apiOpenAI, "openrouter/anthropic/claude-x", stream(": OPENROUTER PROCESSING",
		detail(`"type":"reasoning.text","index":0,"text":"Let me ","signature":""`), detail(`"type":"reasoning.text","index":0,"text":"see."`),
		detail(`"type":"reasoning.text","index":0,"signature":"s1"`), detail(`"type":"reasoning.encrypted","index":1,"data":"s2"`),
		detail(`"type":"reasoning.text","index":2,"text":"unsigned"`), delta(chatCall), chatStop,
		`{"error":null,"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":9,"total_tokens":109,"cost":0.25,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}}`,
	), done[apiOpenAI])
	p.model.Provider.ReasoningEffort = "low"
	p.counts(Usage{Input: 100, Output: 9, Cached: 60, CacheWrite: 30, Billed: 0.25})
	p.sends("cache_control", "Hicks", "cache_control", "Go.", `"signature":"s1","text":"Let me see."`, `"data":"s2"`,
		"cache_control", `"role":"tool","tool_call_id":"c1"`, `"reasoning":{"effort":"low"}`, "!again", "!unsigned", "!reasoning_effort")
}

func TestOpenRouterWithTheUsersOwnKey(t *testing.T) {
	for own, want := range map[bool]float64{false: 0.25, true: 5.25} {
		play(t, apiOpenAI, "openrouter/m", stream(chatStop, fmt.Sprintf(
			`{"usage":{"prompt_tokens":100,"completion_tokens":9,"cost":0.25,"is_byok":%t,"cost_details":{"upstream_inference_cost":5}}}`, own,
		))).counts(Usage{Input: 100, Output: 9, Billed: want})
	}
}

func TestRepliesThatBreakOffAreCounted(t *testing.T) {
	words := strings.Repeat("word", 100)
	for _, c := range []struct{ api, event string }{
		{apiOpenAI, delta(`"content":"` + words + `"`)},
		{apiOpenAI, delta(`"reasoning":"` + words + `"`)},
		{apiResponses, `{"type":"response.function_call_arguments.delta","delta":"` + words + `"}`},
		{apiAnthropic, `{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"` + words + `"}}`},
	} {
		p := play(t, c.api, "own/m", stream(c.event), answer{status: 500}, stream(c.event), refused("No."))
		p.request.Tools = nil
		_, got, _ := p.model.complete(t.Context(), p.request, quick)
		if want := (Usage{Input: 2 * Tokens(opening...), Output: 200}); got != want {
			t.Errorf("%.80s: got %+v, want %+v", c.event, got, want)
		}
	}
}

func TestGemini(t *testing.T) {
	const signed = `"extra_content":{"google":{"thought_signature":"s1"}}`
	p := play(t, apiOpenAI, "gemini/gemini-x", stream(
		delta(`"tool_calls":[{"id":"c1",`+signed+`,"function":{"name":"a","arguments":"{}"}},{"id":"c2","function":{"name":"a","arguments":"{}"}}]`),
		`{"choices":[{"delta":{},"finish_reason":"stop"}],"usage":{"prompt_tokens":100,"completion_tokens":9,"total_tokens":150}}`,
	), done[apiOpenAI])
	p.request.Tools[0].InputSchema = json.RawMessage(`{"$schema":"x","type":"object","additionalProperties":false,
		"properties":{"examples":{"type":["null","array"],"examples":[[]],"items":{"type":"string","const":"c"}}}}`)
	p.counts(Usage{Input: 100, Output: 50})
	p.sends(signed, `"id":"c1","type":"function"},{"function"`, "!skip_",
		`"parameters":{"properties":{"examples":{"items":{"enum":["c"],"type":"string"},"type":"array"}},"type":"object"}`)
	p.model.Ref = "gemini/gemini-y"
	p.sends("skip_thought_signature_validator", "!s1")
}

func TestAzure(t *testing.T) {
	const annotation = `{"id":"","choices":[{"index":0,"finish_reason":null,"content_filter_results":{}}],"usage":null}`
	p := play(t, apiOpenAI, "azure/deployment", stream(`{"id":"","prompt_filter_results":[],"choices":[],"usage":null}`, delta(`"content":"Hi."`), chatStop, annotation, "[DONE]"))
	p.model.Provider.BaseURL = p.model.root() + "/openai/v1/"
	p.turn()
	p.sends("/openai/v1/chat/completions Bearer "+testKey, `"content":"Hi."`, `"model":"deployment"`)
	_ = play(t, apiOpenAI, "azure/m", stream(chatStop, `{"choices":[{"index":0,"finish_reason":"content_filter"}]}`)).fails("refused to give", 1)
}

func TestOllamaCutsNoPromptUnnoticed(t *testing.T) {
	for _, c := range []struct {
		window, configured, sent, read int
		want                           string
	}{
		{window: 4096, sent: 20, read: 30, want: "4096 tokens of context"},
		{window: 4096, configured: 4096, sent: 20, read: 30},
		{window: 32768, sent: 9000, read: 9500},
		{window: 8192, sent: 9000, read: 8000, want: ErrTooLong.Error()},
		{sent: 9000, read: 4000, want: ErrTooLong.Error()},
		{sent: 9000, read: 8000},
	} {
		p := play(t, apiOpenAI, "ollama/qwen3", stream(chatStop, fmt.Sprintf(`{"system_fingerprint":"fp_ollama","choices":[],"usage":{"prompt_tokens":%d}}`, c.read)))
		p.running = fmt.Sprintf(`{"models":[{"name":"other:latest","context_length":2048},{"name":"qwen3:latest","context_length":%d}]}`, c.window)
		p.model.Provider.ContextWindow, p.request.Messages[1].Text = c.configured, strings.Repeat("word", c.sent)
		if c.want == "" {
			p.turn()
		} else {
			checkError(t, p.fails(c.want, 1), "OLLAMA_CONTEXT_LENGTH")
		}
	}
}

func TestProvidersErrors(t *testing.T) {
	const overRate = "Request too large for m on tokens per min (TPM): Limit 30000, Requested 36278. The input or output tokens must be reduced in order to run successfully."
	for _, c := range []struct {
		api      string
		answer   answer
		want     string
		requests int
	}{
		{apiAnthropic, answer{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`}, "HTTP 529: Overloaded", 6},
		{apiAnthropic, stream(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`), "is overloaded: Overloaded", 6},
		{apiAnthropic, stream(`{"type":"error","error":{"type":"invalid_request_error","message":"No."}}`), "refused the request: No.", 1},
		{apiResponses, stream(`{"type":"error","code":"context_length_exceeded","message":"No."}`), "too long", 1},
		{apiResponses, stream(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Oops."}}}`), "Oops.", 6},
		{apiOpenAI, stream(delta(`"content":"Hi"`), `{"error":{"code":502,"message":"Gone."},"choices":[{"delta":{},"finish_reason":"error"}]}`), "Gone.", 6},
		{apiOpenAI, stream(`{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"bad schema"}}}`), "error: bad schema", 1},
		{apiOpenAI, answer{402, `{"error":{"code":402,"message":"Add credits."}}`}, "out of credit", 1},
		{apiOpenAI, answer{400, `[{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`}, "): API key not valid.", 1},
		{apiOpenAI, answer{429, `[{"error":{"code":429,"details":[{"retryDelay": "7200s"}]}}]`}, "again in 2h", 1},
		{apiResponses, stream(`{"type":"response.failed","response":{"error":{"code":"rate_limit_exceeded","message":"Please try again in 6m11.054s."}}}`), "again in 6m11s)", 1},
		{apiResponses, stream(`{"type":"error","error":{"code":"too_many_requests","message":"Please retry after 7200 seconds."}}`), "again in 2h", 1},
		{apiResponses, stream(`{"type":"error","code":"rate_limit_exceeded","message":"Please try again in 2ms."}`), "limits the rate", 6},
		{apiResponses, stream(`{"type":"error","code":"rate_limit_exceeded","message":"` + overRate + `"}`), "too long", 1},
		{apiOpenAI, answer{429, `{"error":{"code":"rate_limit_exceeded","message":"` + overRate + `"}}`}, "too long", 1},
		{apiResponses, stream(`{"type":"response.failed","response":{"error":{"code":"bio_policy","message":"No."}}}`), "reword the instruction", 1},
		{apiResponses, answer{429, `{"error":{"code":"project_spend_limit_exceeded","message":"No."}}`}, "out of credit", 1},
		{apiAnthropic, answer{429, `{"error":{"type":"rate_limit_error","message":"No.","details":{"error_code":"enforced_spend_limit_reached"}}}`}, "out of credit", 1},
		{apiOpenAI, answer{400, `{"error":{"type":null,"code":"content_filter","message":"Filtered."}}`}, "reword the instruction", 1},
	} {
		_ = play(t, c.api, "own/m", c.answer).fails(c.want, c.requests)
	}
}

func TestTooLong(t *testing.T) {
	for message, want := range map[string]bool{
		"This model's maximum context length is 4097 tokens.":                          true,
		"Your input exceeds the context window of this model":                          true,
		"prompt is too long: 213462 tokens > 200000 maximum":                           true,
		"input length and `max_tokens` exceed context limit: 178959 + 64000 > 200000":  true,
		"The input token count (1196265) exceeds the maximum number of tokens allowed": true,
		"the request exceeds the available context size, try increasing it":            true,
		"request (415 tokens) exceeds the available context size (256 tokens)":         true,
		"tokens to keep from the initial prompt is greater than the context length":    true,
		"Unknown parameter: 'context_window'.":                                         false,
		"Invalid 'tools[0].function.name': string too long.":                           false,
		"failed to load the model with this context size":                              false,
		"Too many tokens, please wait before trying again.":                            false,
	} {
		if err := play(t, apiOpenAI, "own/m", refused(message)).fails(message, 1); errors.Is(err, ErrTooLong) != want {
			t.Errorf("%v: too long should be %t", err, want)
		}
	}
}

func TestCost(t *testing.T) {
	usage := Usage{Input: 1e6, Cached: 600_000, CacheWrite: 300_000, Output: 100_000, Billed: 7}
	for price, want := range map[*Price]float64{
		nil:                    7,
		{Input: 2, Output: 10}: 3,
		{Input: 2, Output: 10, Cached: new(0.0), CacheWrite: new(3.0)}: 2.1,
	} {
		if got := (Model{Price: price}).Cost(usage); math.Abs(got-want) > 1e-9 {
			t.Errorf("at %+v: got %v, want %v", price, got, want)
		}
	}
}

func TestAMadeUpToolNameIsNotSentBack(t *testing.T) {
	for api, answer := range done {
		p := play(t, api, "own/m", answer)
		p.request.Messages = append(p.request.Messages,
			Message{Role: Assistant, Calls: []ToolCall{{ID: "c1", Name: "a.b<|c|>" + strings.Repeat("d", 99)}}},
			Message{Role: Tool, CallID: "c1", Text: "There is no such tool."})
		p.sends(`"name":"a_b__c__` + strings.Repeat("d", 56) + `"`)
	}
}
