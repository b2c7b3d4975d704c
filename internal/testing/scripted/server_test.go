package scripted

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func start(t *testing.T, scripts map[string]string) *Server {
	t.Helper()
	s, err := Start(scripts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// post returns the status, Retry-After and body of the answer, or the error.
func post(ctx context.Context, url, body string) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d [%s] %s", response.StatusCode, response.Header.Get("Retry-After"), text)
}

func ask(ctx context.Context, s *Server, agent, tool string) string {
	return post(ctx, s.URL()+"/chat/completions", fmt.Sprintf(
		`{"messages":[{"role":"system","content":"You are %s, the lead, and so on."}],"tools":[{"function":{"name":%q}}]}`, agent, tool))
}

func check(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestChoiceOfScript(t *testing.T) {
	s := start(t, map[string]string{
		"B.A. Baracus": "# A comment.\r\n\r\nfirst {}\r\n!status 429 7\r\n",
		"Face.review":  "!repeat veto {}",
		"*":            "anyone {}",
	})
	for _, step := range [][3]string{
		{"B.A. Baracus", "shell", `"first"`},
		{"B.A. Baracus", reviewTool, `"submit_review"`},
		{"B.A. Baracus", "shell", "429 [7]"},
		{"B.A. Baracus", "shell", `"ne."`},
		{"Face", reviewTool, `"veto"`},
		{"Face", reviewTool, `"veto"`},
		{"Face", "shell", `"anyone"`},
		{"Murdock", "shell", `"anyone"`},
		{"Face", "shell", `"ne."`},
	} {
		check(t, ask(t.Context(), s, step[0], step[1]), step[2])
	}
	s.Append("B.A. Baracus", `!raw a\nb\\n`)
	check(t, ask(t.Context(), s, "B.A. Baracus", "shell"), "200 [] a\nb\\n")
	check(t, s.Requests()[1].Script, "B.A. Baracus.review")
}

func TestFollowingConversations(t *testing.T) {
	s := start(t, map[string]string{"*": "!if urgent hurry {}\n!while again first {}\nsecond {}"})
	s.FollowConversations(0)
	const turn = `,{"role":"assistant","tool_calls":[{"id":"1","function":{"arguments":"{}"}}]},{"role":"tool","tool_call_id":"1","content":%q}`
	for _, c := range [][2]string{
		{"", `"first"`},
		{"", `"first"`},
		{`,{"role":"user","content":"urgent"}`, `"hurry"`},
		{fmt.Sprintf(turn, "again"), `"first"`},
		{fmt.Sprintf(turn+turn, "again", "fine"), `"second"`},
		{fmt.Sprintf(turn+turn, "fine", "again"), `"ne."`},
	} {
		check(t, post(t.Context(), s.URL()+"/chat/completions", `{"messages":[{"role":"user"}`+c[0]+`]}`), c[1])
	}
}

func TestHold(t *testing.T) {
	s := start(t, map[string]string{"Face": "!hold left\n!hold released\nnext {}"})
	answers := make(chan string, 1)
	askUntilHeld := func(ctx context.Context, gate string) {
		go func() { answers <- ask(ctx, s, "Face", "shell") }()
		if err := s.AwaitHeld(t.Context(), gate); err != nil {
			t.Fatal(err)
		}
	}
	ctx, leave := context.WithCancel(t.Context())
	askUntilHeld(ctx, "left")
	leave()
	check(t, <-answers, "context canceled")
	askUntilHeld(t.Context(), "released")
	s.Release("released")
	check(t, <-answers, `"next"`)

	if err := s.await(t.Context(), func() bool { return s.held["left"] == 0 }); err != nil {
		t.Fatal(err)
	}
	defer func() { check(t, fmt.Sprint(recover()), "needs no release") }()
	s.Release("left")
}

func TestBrokenHistoriesAreRefused(t *testing.T) {
	s := start(t, nil)
	const openAI, anthropic, result = "/v1/chat/completions", "/v1/messages", `,{"role":"tool","tool_call_id":"1"}`
	for _, c := range [][3]string{
		{openAI, `{"tool_calls":[{"id":"1","function":{"arguments":"{}"}}]}` + result, "200 ["},
		{openAI, `{"tool_calls":[{"id":"1","function":{"arguments":"{}"}}]},{"role":"user"}` + result, "has no result"},
		{openAI, `{"tool_calls":[{"id":"1","function":{"arguments":{}}}]}` + result, "400 ["},
		{openAI, `{"tool_calls":[{"id":"1","function":{"arguments":"{"}}]}` + result, "not JSON"},
		{anthropic, `{"content":[{"type":"tool_use","id":"1","input":{}}]}`, "has no result"},
		{anthropic, `{"content":[{"type":"tool_result","tool_use_id":"1"}]}`, "answers no call"},
		{anthropic, `{"content":" "}`, "blank"},
	} {
		check(t, post(t.Context(), s.AnthropicURL()+c[0], `{"messages":[`+c[1]+`]}`), c[2])
	}
}

func TestMalformedScripts(t *testing.T) {
	for _, line := range []string{"!hodl a", "!hold", "!status soon", "!repeat !hold a"} {
		_, err := Start(map[string]string{"Face": "say hi\n" + line})
		check(t, fmt.Sprint(err), "script Face, line 2")
	}
}
