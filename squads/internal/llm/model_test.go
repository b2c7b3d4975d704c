package llm

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"squadls/internal/picture"
)

func TestResolve(t *testing.T) {
	const local = "http://127.0.0.1:1/v1"
	for _, c := range []struct {
		ref     string
		own     *Provider
		want    Provider
		wantErr string
	}{
		{ref: "openrouter/a/b", want: builtIn["openrouter"]},
		{ref: "local/m", own: &Provider{BaseURL: local}, want: Provider{API: "openai", BaseURL: local}},
		{ref: "anthropic/m", own: &Provider{BaseURL: local}, want: Provider{API: "anthropic", BaseURL: local}},
		{ref: "openai/m", own: &Provider{BaseURL: local, APIKeyEnv: "K"}, want: Provider{API: "openai", BaseURL: local, APIKeyEnv: "K"}},
		{ref: "openai/m", own: &Provider{ContextWindow: 9}, want: Provider{API: "responses", BaseURL: builtIn["openai"].BaseURL, APIKeyEnv: "OPENAI_API_KEY", ContextWindow: 9}},
		{ref: "", wantErr: `model = "`},
		{ref: "qwen3", wantErr: "provider/name"},
		{ref: "local/m", wantErr: "[providers.local]\nbase_url = "},
		{ref: "local/m", own: &Provider{BaseURL: "localhost:8080"}, wantErr: "base_url = "},
		{ref: "local/m", own: &Provider{BaseURL: local, API: "soap"}, wantErr: `api = "openai"`},
		{ref: "local/m", own: &Provider{BaseURL: local, APIKeyEnv: testKey}, wantErr: "api_key_env = "},
	} {
		provider, name, _ := strings.Cut(c.ref, "/")
		configured := map[string]Provider{}
		if c.own != nil {
			configured[provider] = *c.own
		}
		got, err := Resolve(c.ref, configured)
		if c.wantErr != "" {
			checkError(t, err, c.wantErr)
		} else if err != nil || !reflect.DeepEqual(got, Model{Ref: c.ref, Name: name, Provider: c.want}) {
			t.Errorf("Resolve(%q, %v) = %v, %v", c.ref, configured, got, err)
		}
	}
}

func TestKey(t *testing.T) {
	t.Setenv("K", "from the process")
	model := Model{Provider: Provider{APIKeyEnv: "K"}}
	if key, err := model.Key([]string{"K=old", "K=new\n", "KK=other"}); key.Value != "new" || err != nil {
		t.Errorf("got %q, %v", key, err)
	}
	_, err := model.Key([]string{"K="})
	checkError(t, err, "set K ")
	if key, err := (Model{}).Key(nil); key.Value != "" || err != nil {
		t.Errorf("got %q, %v", key, err)
	}
	names := KeyVariables(map[string]Provider{"openai": {APIKeyEnv: "K"}, "local": {}})
	if !slices.Contains(names, "K") || !slices.Contains(names, "OPENAI_API_KEY") || slices.Contains(names, "") {
		t.Errorf("KeyVariables = %q", names)
	}
}

func TestStoredFormIsStable(t *testing.T) {
	const want = `{"role":"tool","text":"t","calls":[{"id":"i","name":"n","arguments":"{","permit":true,"atOnce":true}],"thinking":[{"text":"a","signature":"b","redacted":"c","field":"e","raw":{},"afterText":4,"afterCalls":5}],"callId":"d","failed":true,"truncated":true,"context":1,"covers":2,"window":3,"origin":"f","phase":"g","preface":"h","images":[{"name":"i","type":"j","width":6,"height":7,"original":"k","sum":"l"}],"quotes":true,"miscalled":true,"unfounded":true}`
	images := []picture.Image{{Name: "i", Type: "j", Width: 6, Height: 7, Original: "k", Sum: "l", Data: []byte("apart")}}
	got, err := json.Marshal(Message{Tool, "t", []ToolCall{{"i", "n", "{", true, true}}, []Thought{{"a", "b", "c", "e", []byte("{}"), 4, 5}}, "d", true, true, 1, 2, 3, "f", "g", "h", images, true, true, true})
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
