//go:build model

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

var withTools = []string{"--chat-template-file", "../../../scripts/smollm2-tools.jinja"}

// withBriefTools keeps the schemas in the grammar but out of the prompt, which a CPU reads slowly.
func withBriefTools(t *testing.T) []string {
	template, err := os.ReadFile(withTools[1])
	if err != nil {
		t.Fatal(err)
	}
	return []string{"--chat-template", strings.Replace(string(template), "tool.function.parameters | tojson", "'{}'", 1)}
}

func TestModelTakesOurPrompts(t *testing.T) {
	prompts := fixedPrompts(t)
	server := startLlama(t, 8192, withTools...)

	var rendered struct{ Prompt string }
	var counted struct{ Tokens []int }
	err := server.post("/apply-template", prompts["Face"], &rendered)
	if err = errors.Join(err, server.post("/tokenize", map[string]string{"content": rendered.Prompt}, &counted)); err != nil {
		t.Fatal(err)
	}
	tokens := len(counted.Tokens)
	t.Logf("a specialist starts with %d tokens, of %.2f bytes each", tokens, float64(prompts["Face"].size())/float64(tokens))
	if tokens > maxFixedTokens || !strings.Contains(rendered.Prompt, "timeout_secs") {
		t.Errorf("want every tool, within %d tokens; got %d:\n%s", maxFixedTokens, tokens, rendered.Prompt)
	}
	if float64(prompts["Face"].size()) < bytesPerToken*float64(tokens) {
		t.Error("bytesPerToken is too high to hold the limit in \"make test\"")
	}

	// The server compiles the schemas to a grammar, and fails the request if it cannot.
	server = startLlama(t, 1024, withBriefTools(t)...)
	broken := json.RawMessage(`{"type":"function","function":{"name":"t","description":"","parameters":{"type":"object","properties":{"a":{"type":"nonsense"}}}}}`)
	if server.require(broken) == nil {
		t.Fatal("the server took a broken schema, so this test shows nothing")
	}
	for name, tool := range everyTool(t, prompts) {
		if err := server.require(tool); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// everyTool returns each variant of each tool, as the OpenAI API takes it.
func everyTool(t *testing.T, prompts map[string]fixedPrompt) map[string]json.RawMessage {
	var listed struct {
		Tools []struct {
			Name        string
			InputSchema json.RawMessage
		}
	}
	output, err := newBed(t, nil).Command(t.Context(), "tool", "list", "--json").Output()
	if err != nil || json.Unmarshal(output, &listed) != nil || len(listed.Tools) == 0 {
		t.Fatalf("%v\n%s", err, output)
	}
	bySchema := map[string]string{}
	for _, tool := range listed.Tools {
		bySchema[compact(tool.InputSchema)] = tool.Name
	}
	for _, prompt := range prompts {
		for _, raw := range prompt.Tools {
			var tool struct {
				Function struct {
					Name       string
					Parameters json.RawMessage
				}
			}
			if err := json.Unmarshal(raw, &tool); err != nil {
				t.Fatal(err)
			}
			bySchema[compact(tool.Function.Parameters)] = tool.Function.Name
		}
	}
	all := map[string]json.RawMessage{}
	for i, schema := range slices.Sorted(maps.Keys(bySchema)) {
		all[fmt.Sprint(bySchema[schema], "-", i)] = fmt.Appendf(nil, `{"type":"function","function":{"name":"t","description":"","parameters":%s}}`, schema)
	}
	return all
}

func compact(text json.RawMessage) string {
	var short bytes.Buffer
	_ = json.Compact(&short, text) // It has been decoded once.
	return short.String()
}

func TestModelAndDoctor(t *testing.T) {
	for want, flags := range map[string][]string{
		`ok +model +local/smol answers`:                           withTools,
		`failed +model +local/smol does not support tool calling`: nil, // The model's own template.
	} {
		expect(t, startLlama(t, 1024, flags...).bed(), want, "doctor")
	}
}

func TestModelWithTooSmallAContext(t *testing.T) {
	expect(t, startLlama(t, 512, withTools...).bed(), `too long for the model.*exceeds the available context size.*larger context`, "delegate", "Raise the limit")
}

func TestModelGoesOnAfterItsContextOverflows(t *testing.T) {
	reviseWithFullContext(t, "context_window = 100000", "400 with tools", "200", "200 with tools")
}

func TestModelIsSummarisedForTheWindowThatItsServerStates(t *testing.T) {
	reviseWithFullContext(t, "", "200", "200 with tools")
}

// The scripted model writes the history, so nothing depends on what the real one says.
func reviseWithFullContext(t *testing.T, setting string, want ...string) {
	t.Helper()
	s := newStage(t, map[string]string{"Face": `file_ops {"operation": "read", "path": "notes.txt"}`},
		map[string]string{"notes.txt": strings.Repeat("The limit of retries is three, and nobody knows why.\n", 90)})
	id := s.delegate("Read the notes.", "--agent", "Face")
	s.reaches(id, tasks.Done)

	address, answers := startLlama(t, 2048, withBriefTools(t)...).watch()
	s.must(s.Configure(fmt.Sprintf("model = 'local/smol'\n[providers.local]\nbase_url = '%s/v1'\n%s\n[tasks]\nmax_turns = %d\n", address, setting, len(want))))
	output, _ := s.run("task", "revise", id, "Say what the limit is.") // It may run out of turns.
	if got := answers(); !slices.Equal(got, want) || !strings.Contains(output, "to fit 2048 tokens") {
		t.Errorf("want a summary and the answers %q, got %q\n%s", want, got, output)
	}
}

// What so small a model says is not the point. The server must take each request, and nothing but the model may fail the task.
func TestModelInATask(t *testing.T) {
	address, answers := startLlama(t, 2048, withBriefTools(t)...).watch()
	s := newStage(t, nil, nil)
	s.must(s.Configure(fmt.Sprintf("model = 'local/smol'\n[providers.local]\nbase_url = '%s/v1'\n[tasks]\nmax_turns = 2\n", address)))
	output, _ := s.Command(t.Context(), "delegate", "In limits.js, set retries to 5.", "--agent", "Face", "--json").Output() // It may fail.
	var task tasks.Task
	s.must(json.Unmarshal(output, &task))

	if got := answers(); len(got) == 0 || len(got) > 2 || slices.ContainsFunc(got, func(answer string) bool { return answer != "200 with tools" }) {
		t.Errorf("want one or two replies, got %q", got)
	}
	if task.State.Active() || !regexp.MustCompile(`^$|^the budget of 2 model calls|^the model .*, even after a reminder$`).MatchString(task.Error) {
		t.Errorf("the task is %s: %s", task.State, task.Error)
	}
	if u := task.Usage; u.InputTokens < 500*len(answers()) || u.OutputTokens == 0 {
		t.Errorf("the task counts %s", u)
	}
	s.wantDisk("limits.js", limits)
}

// A llama is a running llama-server, with the model in $SQUADLS_TEST_GGUF.
type llama struct {
	t   *testing.T
	url string
}

var listening = regexp.MustCompile(`listening on (http://\S+)`)

func startLlama(t *testing.T, contextSize int, flags ...string) llama {
	t.Helper()
	log, err := os.Create(t.TempDir() + "/log")
	if err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), "llama-server", append(flags, "--model", os.Getenv("SQUADLS_TEST_GGUF"),
		"--host", "127.0.0.1", "--port", "0", "--ctx-size", fmt.Sprint(contextSize), "--parallel", "1", "--threads", "1", "--temp", "0", "--n-predict", "48")...)
	server.Stdout, server.Stderr = log, log
	server.Env = []string{"HOME=" + t.TempDir()}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Wait(); close(ended) }()
	t.Cleanup(func() { _, _ = <-ended, log.Close() })
	for {
		text, _ := os.ReadFile(log.Name())
		if match := listening.FindSubmatch(text); match != nil {
			return llama{t, string(match[1])}
		}
		select {
		case err := <-ended:
			text, _ = os.ReadFile(log.Name())
			t.Fatalf("llama-server ended: %v\n%s", err, text)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// watch returns another address for the server, and a function that lists what it has answered there.
func (l llama) watch() (address string, answers func() []string) {
	target, err := url.Parse(l.url)
	if err != nil {
		l.t.Fatal(err)
	}
	var mu sync.Mutex
	var seen []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // The server would refuse a part.
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.Transport = &http.Transport{DisableKeepAlives: true} // The server may close a connection as it is used again.
		proxy.ModifyResponse = func(response *http.Response) error {
			if r.Method == http.MethodGet { // It only asks for the window.
				return nil
			}
			answer := fmt.Sprint(response.StatusCode)
			if bytes.Contains(body, []byte(`"tools":`)) {
				answer += " with tools"
			}
			mu.Lock()
			defer mu.Unlock()
			seen = append(seen, answer)
			return nil
		}
		proxy.ServeHTTP(w, r)
	}))
	l.t.Cleanup(server.Close)
	return server.URL, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(seen)
	}
}

// require asks for the start of a call of the tool.
func (l llama) require(tool json.RawMessage) error {
	return l.post("/v1/chat/completions", map[string]any{
		"messages": []chatMessage{{"user", "Go."}}, "tools": []json.RawMessage{tool}, "tool_choice": "required", "max_tokens": 1,
	}, new(any))
}

func (l llama) post(path string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	response, err := http.Post(l.url+path, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(err, fmt.Errorf("%s: %s: %s", path, response.Status, body))
	}
	return json.Unmarshal(body, reply)
}

// bed returns a project whose model is on this server.
func (l llama) bed() *testbed.Bed {
	bed := newBed(l.t, map[string]string{"limits.js": limits})
	if err := bed.Configure(fmt.Sprintf("model = 'local/smol'\n[providers.local]\nbase_url = '%s/v1'\n[tasks]\nmax_turns = 2\n", l.url)); err != nil {
		l.t.Fatal(err)
	}
	return bed
}

// expect runs squadls, and matches what it prints.
func expect(t *testing.T, bed *testbed.Bed, want string, args ...string) {
	t.Helper()
	output, _ := bed.Command(t.Context(), args...).CombinedOutput() // Failing is often what is wanted.
	if t.Logf("%s", output); !regexp.MustCompile(want).Match(output) {
		t.Fatalf("want %s", want)
	}
}
