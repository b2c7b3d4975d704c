package llm

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func known(t *testing.T, ref string) Model {
	t.Helper()
	model, err := Resolve(ref, map[string]Provider{"own": {BaseURL: "http://127.0.0.1:1"}, "router": {BaseURL: builtIn["openrouter"].BaseURL}})
	if err != nil {
		t.Fatal(err)
	}
	return model.WithCatalogue()
}

func TestTheCatalogueKnowsAModelUnderAnyOfItsNames(t *testing.T) {
	const haiku = "$1 in, $5 out per million tokens; 200,000 tokens of context"
	for ref, want := range map[string]string{
		"anthropic/claude-haiku-4-5-20251001":             haiku,
		"anthropic/claude-haiku-4-5":                      haiku,
		"own/us.anthropic.claude-haiku-4-5-20251001-v1:0": haiku,
		"own/claude-haiku-4-5@20251001":                   haiku,
		"router/anthropic/claude-haiku-4.5":               haiku,
		"anthropic/claude-haiku-9":                        haiku + "; assumed from claude-haiku-4-5-20251001",
		"openai/gpt-4o-2024-08-06":                        "$2.5 in, $10 out per million tokens; 128,000 tokens of context",
		"groq/qwen/qwen3-32b":                             "$0.29 in, $0.59 out per million tokens; 131,072 tokens of context",
		"own/qwen/qwen3-32b":                              "",
		"own/gpt-oss-120b":                                "",
		"openai/gpt-4":                                    "",
		"claude-code/claude-haiku-4-5":                    "",
	} {
		if got := known(t, ref).Summary(); got != want {
			t.Errorf("%s: got %q, want %q", ref, got, want)
		}
	}
}

func TestEveryListedPriceIsSound(t *testing.T) {
	for service, provider := range builtIn {
		names := known(t, service+"/any").Siblings()
		if provider.APIKeyEnv != "" && service != "mistral" && len(names) == 0 {
			t.Errorf("%s has no models", service)
		}
		for _, name := range names {
			price := known(t, service+"/"+name).Price
			if price != nil && (price.Output < 0 || price.Cached != nil && *price.Cached >= price.Input || price.CacheWrite != nil && *price.CacheWrite > 2*price.Input) {
				t.Errorf("%s/%s costs %s", service, name, encoded(price))
			}
		}
	}
	for ref, want := range map[string]float64{"anthropic/claude-sonnet-4-6": 0.3 + 3.75, "openai/gpt-5.5": 0.5 + 5, "gemini/gemini-3.7-flash": 0.075 + 0.75} {
		if got := known(t, ref).Cost(Usage{Input: 2e6, Cached: 1e6, CacheWrite: 1e6}); got < want-1e-9 || got > want+1e-9 {
			t.Errorf("%s: a read and a write cost %v, want %v", ref, got, want)
		}
	}
}

func TestTheUsersSettingsAndTheBillComeFirst(t *testing.T) {
	usage := Usage{Input: 1e6, Billed: 7}
	if got := known(t, "openrouter/anthropic/claude-haiku-4.5").Cost(usage); got != 7 {
		t.Errorf("the bill gave way to %v", got)
	}
	model := Model{Ref: "deepseek/deepseek-v4-pro", Name: "deepseek-v4-pro", Price: &Price{Input: 2}, Provider: Provider{ContextWindow: 9, Images: new(true)}}.WithCatalogue()
	if err := model.CheckSight(t.Context(), Key{}); err != nil || model.Cost(usage) != 2 || model.Provider.ContextWindow != 9 {
		t.Errorf("got %+v, %v", model, err)
	}
	model.Provider.Images = nil
	checkError(t, model.CheckSight(t.Context(), Key{}), "cannot see images (so the catalogue says")
}

func TestRequestsSuitAKnownModel(t *testing.T) {
	for _, c := range []struct {
		api, name, effort string
		words             int
		want              []string
	}{
		{apiAnthropic, "claude-opus-5", "", 1, []string{`"max_tokens":128000`}},
		{apiAnthropic, "claude-haiku-4-5", "", 100_000, []string{`"max_tokens":49`}},
		{apiAnthropic, "claude-haiku-4-5", "", 150_000, []string{`"max_tokens":32000`}},
		{apiAnthropic, "claude-haiku-4-5", "low", 1, []string{`"budget_tokens":2048`}},
		{apiAnthropic, "claude-fable-5", "none", 1, []string{`"effort":"low"`, "!disabled"}},
		{apiAnthropic, "claude-sonnet-4-6", "none", 1, []string{"disabled"}},
		{apiAnthropic, "claude-sonnet-4-6", "xhigh", 1, []string{`"effort":"max"`}},
		{apiResponses, "gpt-5", "max", 1, []string{`"effort":"high"`}},
		{apiResponses, "gpt-4.1", "high", 1, []string{"!reasoning"}},
	} {
		p := play(t, c.api, "own/"+c.name, done[c.api])
		p.model = p.model.WithCatalogue()
		p.model.Provider.ReasoningEffort, p.request.Messages[1].Text = c.effort, strings.Repeat("word", c.words)
		p.sends(c.want...)
	}
}

func TestAServerIsAskedForItsWindow(t *testing.T) {
	const listed = `/v1/models {"data":[{"id":"other","max_model_len":1},{"id":"m"}]}` + "\n"
	for answers, want := range map[string]int{
		"":     0,
		listed: 0,
		`/v1/models {"data":[{"id":"m","max_model_len":8000}]}`:                                             8000,
		listed + `/props {"default_generation_settings":{"n_ctx":8000}}`:                                    8000,
		listed + `/api/ps {"models":[{"name":"m:latest","context_length":8000}]}`:                           8000,
		listed + `/api/v0/models {"data":[{"id":"m","max_context_length":9,"loaded_context_length":8000}]}`: 8000,
	} {
		mux := http.NewServeMux()
		for line := range strings.Lines(answers) {
			path, body, _ := strings.Cut(line, " ")
			mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
		}
		server := httptest.NewServer(mux)
		if got := modelAt(apiOpenAI, server.URL+"/v1").ServedWindow(t.Context(), Key{}); got != want {
			t.Errorf("%s: got %d", answers, got)
		}
		server.Close()
	}
}

func TestACloudsKeyGoesOnlyToThatCloud(t *testing.T) {
	for name, cloud := range clouds {
		_, err := Resolve(name+"/m", nil)
		checkError(t, err, cloud.BaseURL)
		for address, want := range map[string]Provider{cloud.BaseURL + "/": cloud, "https://example.com": {API: apiOpenAI}} {
			configured := map[string]Provider{name: {BaseURL: address}}
			model, err := Resolve(name+"/m", configured)
			hidden := slices.Contains(KeyVariables(configured), cloud.APIKeyEnv)
			if got := model.Provider; err != nil || got.API != want.API || got.APIKeyEnv != want.APIKeyEnv || hidden != (want.APIKeyEnv != "") {
				t.Errorf("%s at %s: got %+v, %v", name, address, got, err)
			}
		}
	}
}

func TestBedrock(t *testing.T) {
	p := play(t, apiBedrock, "bedrock/anthropic.claude-x", done[apiAnthropic])
	p.model.Provider.BaseURL = p.model.root() + "/anthropic"
	p.sends("/anthropic/v1/messages Bearer "+testKey, `"model":"anthropic.claude-x"`)
}

func TestVertex(t *testing.T) {
	var traded atomic.Int32
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if traded.Add(1); r.FormValue("assertion") == "" && r.FormValue("refresh_token") != "fresh" {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, `{"access_token":"token","token_type":"Bearer","expires_in":3600}`)
	}))
	defer tokens.Close()
	const place = "/v1/projects/p/locations/global"
	vertex := func(name string, credentials object, reply answer) *provider {
		p := play(t, apiVertex, "vertex/"+name, reply)
		p.model.Provider.BaseURL, p.model.Provider.APIKeyEnv = p.model.root()+place, "FILE"
		p.request.Key.Value, p.request.Cache = filepath.Join(t.TempDir(), "key.json"), new(Cache)
		credentials["token_uri"] = tokens.URL
		if err := os.WriteFile(p.request.Key.Value, encoded(credentials), 0o600); err != nil {
			t.Fatal(err)
		}
		return p
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	account := object{"type": "service_account", "private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))}
	p := vertex("claude-x@1", account, done[apiAnthropic])
	p.turn()
	if p.sends(place+"/publishers/anthropic/models/claude-x@1:streamRawPredict Bearer token", `"anthropic_version":"vertex-`, `!"model"`); traded.Load() != 1 {
		t.Errorf("two turns took %d tokens", traded.Load())
	}
	vertex("gemini-x", object{"type": "authorized_user", "refresh_token": "fresh"}, done[apiOpenAI]).
		sends(place+"/endpoints/openapi/chat/completions Bearer token", `"model":"google/gemini-x"`)
	_ = vertex("m", object{"type": "authorized_user", "refresh_token": "stale"}, answer{}).fails("FILE were refused", 0)
	_ = vertex("m", object{"type": "external_account"}, answer{}).fails("its type is external_account", 0)
}
