package llm

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"squadls/tools"
)

func finishing(reason string) string {
	return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

func TestOnlyAKnownFinishIsOne(t *testing.T) {
	half := delta(`"content":"Half"`)
	for _, reason := range []string{"stop", "STOP", "eos", "end_turn", "tool_calls"} {
		if reply, _ := play(t, apiOpenAI, "own/m", stream(half, finishing(reason))).turn(); reply.Truncated {
			t.Errorf("%s counts as cut off", reason)
		}
	}
	for _, reason := range []string{"length", "MAX_TOKENS", "model_length", "model_context_window_exceeded"} {
		if reply, _ := play(t, apiOpenAI, "own/m", stream(half, finishing(reason), chatStop)).turn(); !reply.Truncated {
			t.Errorf("%s counts as finished", reason)
		}
	}
	for _, reason := range []string{"network_error", "abort", "insufficient_system_resource", "function_call_filter: MALFORMED_FUNCTION_CALL", "unheard_of"} {
		_ = play(t, apiOpenAI, "own/m", stream(half, finishing(reason), chatStop)).fails("its finish reason is "+reason, 6)
	}
	for _, reason := range []string{"content_filter: RECITATION", "SAFETY", "sensitive", "guardrail_intervened"} {
		_ = play(t, apiOpenAI, "own/m", stream(half, finishing(reason))).fails("another model: "+reason, 1)
	}
	native := func(reason string) answer {
		return stream(`{"choices":[{"delta":{},"finish_reason":"stop","native_finish_reason":"` + reason + `"}]}`)
	}
	_ = play(t, apiOpenAI, "openrouter/m", native("network_error")).fails("network_error", 6)
	play(t, apiOpenAI, "openrouter/m", native("unheard_of")).turn()
	_ = play(t, apiAnthropic, "own/m", stream(`{"type":"message_delta","delta":{"stop_reason":"unheard_of"}}`)).fails("unheard_of", 6)
	_ = play(t, apiResponses, "own/m", stream(`{"type":"response.completed","response":{"status":"cancelled"}}`)).fails("cancelled", 6)
}

func TestTheServersReasonIsShown(t *testing.T) {
	half := stream(delta(`"content":"Half"`)).body
	for _, c := range []struct {
		api      string
		answer   answer
		want     string
		requests int
	}{
		{apiOpenAI, answer{200, half + `{"error":"the runner has crashed"}` + "\n"}, "the runner has crashed", 6},
		{apiOpenAI, answer{200, half + `error: {"code":500,"message":"no slot"}` + "\n\ndata: [DONE]\n\n"}, "no slot", 6},
		{apiOpenAI, answer{200, `{"error":{"code":502,"message":"Gone."}}`}, "Gone.", 6},
		{apiOpenAI, stream(`{"choices":[{"delta":{},"finish_reason":"stop","error":{"code":502,"message":"Gone."}}]}`), "Gone.", 6},
		{apiOpenAI, stream(`{"object":"error","message":"No.","code":400}`), "refused the request: No.", 1},
		{apiOpenAI, answer{400, `{"error":{"type":"invalid_request_error","code":"tool_use_failed","message":"Failed to call a function."}}`}, "could not read the model's call", 6},
		{apiOpenAI, stream(`{"error":{"type":"invalid_request_error","code":"tool_use_failed","message":"No."}}`), "could not read the model's call", 6},
		{apiOpenAI, answer{402, `{"error":{"message":"You requested up to 65536 tokens, but can only afford 367."}}`}, "out of credit", 1},
		{apiOpenAI, stream(delta(`"refusal":"I will "`), delta(`"refusal":"not."`), chatStop), "another model: I will not.", 1},
		{apiResponses, stream(`{"type":"response.output_item.done","item":{"type":"message","content":[{"refusal":"I will not."}]}}`, `{"type":"response.completed"}`), "I will not.", 1},
		{apiAnthropic, stream(`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"category":"cyber","explanation":"It is malware."}}}`), "It is malware.", 1},
	} {
		_ = play(t, c.api, "own/m", c.answer).fails(c.want, c.requests)
	}
}

func TestWordingsOfAFullContext(t *testing.T) {
	for message, window := range map[string]int{
		"Your request exceeded model token limit: 262144 (requested: 291351)":                                          262144,
		"Prompt contains 40000 tokens, too large for model with 32768 maximum context length":                          32768,
		"Current length is 9000 while limit is 8192":                                                                   8192,
		"Input tokens exceed the configured limit of 272000 tokens.":                                                   272000,
		"Trying to keep the first 9000 tokens when context the overflows. It has a context length of only 4096 tokens": 4096,
		"The decoder prompt (length 9000) is longer than the maximum model length of 8192.":                            0,
		"max_tokens must be at least 1, got -808.":                                                                     0,
		"`inputs` tokens + `max_new_tokens` must be <= 8193":                                                           0,
		"invalid params, context window exceeds limit":                                                                 0,
		"prompt token count of 9000 exceeds the limit of 8192":                                                         0,
		"Range of input length should be [1, 30720]":                                                                   0,
		"Prompt exceeds max length":                                                                                    0,
	} {
		err := play(t, apiOpenAI, "own/m", refused(message)).fails(message, 1)
		if got, _ := StatedWindow(err); !errors.Is(err, ErrTooLong) || got != window {
			t.Errorf("%v: want too long for %d, got %d", err, window, got)
		}
	}
}

func TestShapesOfAReply(t *testing.T) {
	call := func(fields string) string { return delta(`"tool_calls":[{` + fields + `}]`) }
	content := func(pieces ...string) (events []string) {
		for _, piece := range pieces {
			events = append(events, delta(fmt.Sprintf(`"content":%q`, piece)))
		}
		return events
	}
	const opened = `"index":0,"id":"1","function":{"name":"a","arguments":"{\"x\":"}`
	for _, c := range []struct {
		events []string
		want   string // the text, and then each call
	}{
		{[]string{delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]}]`), delta(`"content":[{"type":"text","text":"Hi"}]`), delta(`"content":"."`)}, "Hi."},
		{[]string{delta(`"content":null,"tool_calls":null,"reasoning_text":"Hm."`)}, ""},
		{content("\n<th", "ink>Hm.</th", "ink>\n\n", "Hi."), "Hi."},
		{content("<thought>Hm.</thought>Hi."), "Hi."},
		{content("[THINK]Hm.[/THINK]Hi."), "Hi."},
		{content("Hm.\n</think>\n\nHi."), "Hi."},
		{content("<think>Hm.</think>"), ""},
		{content("<think>Hm, and"), ""},
		{content("It strips <think> and\n</think>\n"), "It strips <think> and\n</think>\n"},
		{content("<", "b> ends with </think>."), "<b> ends with </think>."},
		{[]string{call(opened), call(`"index":0,"id":"2","function":{"arguments":"1}"}`)}, `a{"x":1}`},
		{[]string{call(opened), call(`"index":1,"function":{"arguments":"1}"}`)}, `a{"x":1}`},
		{[]string{call(opened), call(`"index":0,"id":"","function":{"name":"","arguments":"1}"}`)}, `a{"x":1}`},
		{[]string{call(`"index":0,"id":"1"`), call(`"index":0,"function":{"name":"a","arguments":"{}"}`)}, `a{}`},
		{[]string{call(`"index":-1,"id":"null","function":{"name":"functions.a<|channel|>commentary","arguments":"{}"}`)}, `a{}`},
	} {
		p := play(t, apiOpenAI, "own/m", stream(append(c.events, chatStop)...))
		var heard string
		p.request.OnText = func(piece string) { heard += piece }
		reply, _ := p.turn()
		got := reply.Text
		for _, call := range reply.Calls {
			got += call.Name + call.Arguments
		}
		if got != c.want || heard != reply.Text {
			t.Errorf("%s\ngot %q, and heard %q", c.events, got, heard)
		}
	}
}

func TestReasoningInTagsGoesBackAsItCame(t *testing.T) {
	p := play(t, apiOpenAI, "own/m", stream(delta(`"content":"<think>Hm.</think> Hi."`), chatStop))
	p.turn()
	p.sends(`Hm.\u003c/think\u003e Hi.`)
}

func TestPlacesOfUsage(t *testing.T) {
	const counts = `"prompt_tokens":100,"completion_tokens":9`
	for _, event := range []string{
		`{"usage":{` + counts + `,"prompt_cache_hit_tokens":60}}`,
		`{"choices":[{"delta":{},"usage":{` + counts + `,"cached_tokens":60}}]}`,
		`{"x_groq":{"usage":{` + counts + `,"prompt_tokens_details":{"cached_tokens":60}}}}`,
	} {
		play(t, apiOpenAI, "own/m", stream(chatStop, event)).counts(Usage{Input: 100, Output: 9, Cached: 60})
	}
}

// steered has a call that another model made, and a user's message after its result.
func steered(t *testing.T, api, ref string, answers ...answer) *provider {
	p := play(t, api, ref, answers...)
	p.request.Messages = append(p.request.Messages,
		Message{Role: Assistant, Calls: []ToolCall{{ID: "call_long", Name: "a", Arguments: "{}"}}}, Message{Role: Tool, CallID: "call_long", Text: "ok"}, opening[1])
	return p
}

func TestQuirksThatAreKnown(t *testing.T) {
	short := dialect{shortIDs: true}.callID("call_long")
	mistral := []string{`"id":"` + short + `"`, `"tool_call_id":"` + short + `"},{"content":"Noted.","role":"assistant"},{"content":"Go."`}
	for ref, want := range map[string][]string{
		"own/m":                 {"call_long", "!Noted.", "!reasoning_content", "!prompt_cache_key"},
		"mistral/m":             mistral,
		"vllm/Devstral-Small-2": mistral,
		"deepseek/m":            {`"reasoning_content":""`},
		"azure/m":               {`"prompt_cache_key":"`},
	} {
		steered(t, apiOpenAI, ref, done[apiOpenAI]).sends(want...)
	}
	if !shortID().MatchString(short) {
		t.Errorf("Mistral would refuse %q", short)
	}
}

func TestQuirksThatAreLearntOnce(t *testing.T) {
	for _, c := range []struct {
		api, ref, effort string
		refusal          answer
		want             string
	}{
		{apiOpenAI, "own/m", "", refused("Tool call id was call_long but must be a-z, A-Z, 0-9, with a length of 9."), "!call_long"},
		{apiOpenAI, "own/m", "", refused("Unexpected role 'user' after role 'tool'"), filler},
		{apiOpenAI, "own/m", "", answer{500, "Conversation roles must alternate user/assistant"}, filler},
		{apiOpenAI, "own/m", "", refused("The `reasoning_content` in the thinking mode must be passed back to the API."), `"reasoning_content":""`},
		{apiOpenAI, "own/m", "", answer{422, `{"object":"error","message":{"detail":[{"type":"extra_forbidden","loc":["body","stream_options"]}]}}`}, "!stream_options"},
		{apiOpenAI, "azure/m", "", refused("Unrecognized request argument supplied: prompt_cache_key"), "!prompt_cache_key"},
		{apiOpenAI, "own/m", "high", refused("Model m does not support parameter reasoningEffort."), "!effort"},
		{apiOpenAI, "own/m", "max", refused("`reasoning_effort` must be one of `low`, `medium`, or `high`"), `"reasoning_effort":"high"`},
		{apiOpenAI, "openrouter/m", "none", refused("Reasoning is mandatory for this endpoint and cannot be disabled."), `"effort":"minimal"`},
		{apiResponses, "own/m", "none", refused("Unsupported value: 'none' is not supported with the 'm' model. Supported values are: 'low', 'medium', and 'high'."), `"effort":"low"`},
		{apiAnthropic, "own/m", "none", refused(`"thinking.type.disabled" is not supported for this model.`), `"effort":"low"`},
	} {
		p := steered(t, c.api, c.ref, c.refusal, done[c.api])
		p.model.Provider.ReasoningEffort, p.request.Cache = c.effort, new(Cache)
		p.sends(c.want)
		if p.sends(c.want); len(p.requests()) != 3 {
			t.Errorf("%s: two turns took %d requests", c.refusal.body, len(p.requests()))
		}
	}
}

func TestAReplyIsAskedForWithinTheCredit(t *testing.T) {
	p := play(t, apiOpenAI, "openrouter/m", answer{402, `{"error":{"code":402,"message":"You requested up to 65536 tokens, but can only afford 9,590."}}`}, done[apiOpenAI])
	p.request.Cache = new(Cache)
	p.sends(`"max_tokens":9590`)
	p.sends("!max_tokens")
}

func TestAConversationKeepsItsCacheKey(t *testing.T) {
	p := play(t, apiResponses, "openai/m", done[apiResponses])
	key := newExchange(p.model, p.request).conversationKey()
	p.sends(`"prompt_cache_key":"` + key)
	p.sends(`"prompt_cache_key":"` + key)
	p.request.Messages[1].Text = "Another task."
	p.sends("prompt_cache_key", "!"+key)
}

func TestTooManyTools(t *testing.T) {
	calling := func(with string) answer {
		return stream(delta(fmt.Sprintf(`"tool_calls":[{"id":"1","function":{"name":"more_tools","arguments":%q}}]`, `{"name":"s__t199","with":`+with+`}`)), chatStop)
	}
	for ref, answers := range map[string][]answer{
		"openai/m": {calling(`"{\"x\":1}"`)},
		"own/m":    {refused("Invalid 'tools': array too long. Expected an array with maximum length 128, but got an array with length 201 instead."), calling(`{"x":1}`)},
		"other/m":  {refused("'tools' : maximum number of items is 128"), calling(`{"x":1}`)},
	} {
		p := play(t, apiOpenAI, ref, answers...)
		for i := range 200 {
			p.request.Tools = slices.Insert(p.request.Tools, i, tools.Info{Name: fmt.Sprint("s__t", i), Source: "mcp:s", InputSchema: []byte("{}")})
		}
		reply, _ := p.turn()
		if want := []ToolCall{{ID: "1", Name: "s__t199", Arguments: `{"x":1}`}}; !reflect.DeepEqual(reply.Calls, want) {
			t.Errorf("%s: got %+v", ref, reply.Calls)
		}
		sent := p.requests()[len(answers)-1]
		if count := strings.Count(sent, `"type":"function"`); count != 128 || !strings.Contains(sent, `"name":"a"`) || !strings.Contains(sent, "s__t199: ") {
			t.Errorf("%s: sent %d tools in %s", ref, count, sent)
		}
	}
}

func TestHeadersFromTheEnvironment(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "got "+r.Header.Get("X-Team"), http.StatusForbidden)
	}))
	defer server.Close()
	for api := range done {
		providers := map[string]Provider{"own": {API: api, BaseURL: server.URL, HeadersEnv: map[string]string{"x-team": "TEAM"}}}
		model, _ := Resolve("own/m", providers)
		_, err := model.Key(nil)
		checkError(t, err, "set TEAM ")
		key, _ := model.Key([]string{"TEAM=" + testKey})
		_, _, err = model.Complete(t.Context(), Request{Key: key, Messages: opening})
		checkError(t, err, "TEAM was refused (HTTP 403 Forbidden); check it: got [key]")
		if !slices.Contains(KeyVariables(providers), "TEAM") {
			t.Error("commands would see TEAM")
		}
	}
}
