package mcp

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"squadls/tools"
)

// A rig is a pool with one server, over HTTP, that wants a token and lists a tool a page.
type rig struct {
	*testing.T
	server *sdk.Server
	url    string
	pool   *Pool
	news   chan struct{}
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, server: sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{PageSize: 1}), news: make(chan struct{}, 100)}
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return r.server }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer sesame" || request.Header.Get("X-Team") != "blue" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, request)
	}))
	t.Cleanup(web.Close)
	r.url = web.URL
	r.pool = &Pool{Logins: t.TempDir(), Env: func() []string { return []string{"TOKEN=sesame", "TEAM=blue"} }, Changed: func() { r.news <- struct{}{} }}
	t.Cleanup(r.pool.Close)
	return r
}

func (r *rig) add(name, schema string, content ...sdk.Content) {
	r.server.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(schema)}, func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if content == nil {
			select {
			case <-ctx.Done():
			case <-r.Context().Done(): // The session may close before the notice of the timeout is sent.
			}
		}
		return &sdk.CallToolResult{Content: content}, nil
	})
}

func (r *rig) connect(url, tokenVariable string) Offer {
	r.pool.Configure(map[string]Server{"s": {URL: url, BearerTokenEnv: tokenVariable, HeadersEnv: map[string]string{"X-Team": "TEAM"}, TimeoutSecs: 600}})
	r.pool.Start()
	if err := r.pool.Wait(r.Context()); err != nil {
		r.Fatal(err)
	}
	return r.pool.Offers()[0]
}

func (r *rig) check(name, arguments, want string) {
	r.Helper()
	registry, err := tools.NewRegistry(tools.Hooks{}, r.pool.Offers()[0].Tools...)
	if err != nil {
		r.Fatal(err)
	}
	if got := registry.Call(r.Context(), tools.Caller{}, name, json.RawMessage(arguments)); !strings.Contains(got.Text, want) {
		r.Errorf("%s %s gives %q, want %q", name, arguments, got.Text, want)
	}
}

func TestAServersTools(t *testing.T) {
	r, done := newRig(t), &sdk.TextContent{Text: "done"}
	const anything = `{"type": "object"}`
	long := strings.Repeat("x", 70)
	r.add("old", `{"$schema": "http://json-schema.org/draft-07/schema", "type": "object", "properties": {"p": {"items": [{"type": "number"}]}}}`, done)
	r.add("new", `{"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "properties": {"p": {"prefixItems": [{"type": "number"}]}}}`, done)
	r.add("broken", `{"type": "object", "properties": {"p": {"$ref": "#/nowhere"}}}`, done)
	r.add("media.get", anything, &sdk.ImageContent{MIMEType: "image/png", Data: []byte("png")}, done)
	r.add(long+"a", anything, done)
	r.add(long+"b", anything, done)
	r.add("hang", anything)
	if offer := r.connect(r.url, "TOKEN"); len(offer.Tools) != 6 || len(offer.Problems) != 1 || !strings.Contains(offer.Problems[0], "s__broken") {
		t.Fatalf("there are %d tools, and the problems %q", len(offer.Tools), offer.Problems)
	}
	for _, name := range []string{"s__old", "s__new"} {
		r.check(name, `{"p": [1]}`, "done")
		r.check(name, `{"p": ["a"]}`, "invalid arguments")
	}
	r.check("s__media_get", "", "[an image, not shown: image/png, 3 bytes]\ndone")
	r.check(localName("s", long+"b"), "", "done")

	r.add("later", anything, done)
	for deadline := time.After(time.Minute); len(r.pool.Offers()[0].Tools) != 7; {
		select {
		case <-r.news:
		case <-deadline:
			t.Fatal("the new tool did not arrive")
		}
	}
	r.check("s__later", "", "done")

	// Only now, so that a busy machine fails nothing above.
	r.pool.servers["s"].TimeoutSecs = 1
	r.check("s__hang", "", "timed out after 1 s")
}

func TestAServerThatCannotBeUsed(t *testing.T) {
	r := newRig(t)
	elsewhere := httptest.NewServer(http.RedirectHandler(r.url, http.StatusTemporaryRedirect))
	defer elsewhere.Close()
	for _, c := range [][3]string{{r.url, "", "squadls mcp login s"}, {r.url, "TEAM", "Unauthorized; check the token"}, {r.url, "UNSET", "UNSET is not set"}, {elsewhere.URL, "TOKEN", "redirects"}} {
		if offer := r.connect(c[0], c[1]); len(offer.Problems) != 1 || !strings.Contains(offer.Problems[0], c[2]) {
			t.Errorf("the problems are %q, want %q", offer.Problems, c[2])
		}
	}
}

func TestAServiceSurvivesAPanic(t *testing.T) {
	service := Service{Call: func(context.Context, tools.Caller, string, json.RawMessage) tools.Result { panic("oh no") }}
	r := newRig(t)
	r.server.AddTool(&sdk.Tool{Name: "crash", InputSchema: json.RawMessage(`{"type": "object"}`)}, service.handle)
	r.connect(r.url, "TOKEN")
	r.check("s__crash", "", "crashed: oh no")
}
