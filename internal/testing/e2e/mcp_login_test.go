package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"squadls/internal/sandbox"
	"squadls/internal/testing/need"
	"squadls/internal/testing/testbed"
)

// A guardedServer is an MCP server and its authorization server. Each refresh token is good for one use.
type guardedServer struct {
	url string

	mu              sync.Mutex
	issued          int
	access, refresh string
}

func newGuardedServer(t *testing.T) *guardedServer {
	mux := http.NewServeMux()
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)
	g := &guardedServer{url: web.URL + "/mcp"}
	reply := func(w http.ResponseWriter, status int, body object) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
	mux.HandleFunc("/register", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusCreated, object{"client_id": "client", "token_endpoint_auth_method": "none"})
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=granted&state="+r.FormValue("state"), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		if r.FormValue("code") != "granted" && r.FormValue("refresh_token") != g.refresh {
			reply(w, http.StatusBadRequest, object{"error": "invalid_grant"})
			return
		}
		g.issued++
		g.access, g.refresh = fmt.Sprint("opens-the-door-", g.issued), fmt.Sprint("cuts-a-new-key-", g.issued)
		reply(w, http.StatusOK, object{"access_token": g.access, "refresh_token": g.refresh, "token_type": "bearer", "expires_in": 3600})
	})
	server := mcp.NewServer(&mcp.Implementation{Name: "guarded"}, nil)
	server.AddTool(&mcp.Tool{Name: "whoami", InputSchema: object{"type": "object"}}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "You sent " + r.Extra.Header.Get("Authorization")}}}, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		isKnown := g.access != "" && r.Header.Get("Authorization") == "Bearer "+g.access
		g.mu.Unlock()
		if isKnown {
			handler.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	return g
}

func (g *guardedServer) revoke(tokens ...*string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, token := range tokens {
		*token = "revoked"
	}
}

// logIn plays the user, whose browser follows the page that the command prints.
func (s *scene) logIn(server string) {
	s.t.Helper()
	login := s.Command(s.t.Context(), "mcp", "login", server)
	stderr, err := login.StderrPipe()
	s.must(err)
	s.must(login.Start())
	var printed strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(stderr, &printed)); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http") {
			page, err := http.Get(lines.Text())
			s.must(err)
			s.must(page.Body.Close())
		}
	}
	if err := login.Wait(); err != nil {
		s.t.Fatalf("%v\n%s", err, &printed)
	}
}

func TestMCPLogin(t *testing.T) {
	s, g := newScene(t, "", nil), newGuardedServer(t)
	s.must(s.Configure("mcp.door.url = '" + g.url + "'"))
	whoami := func() string {
		output, _ := s.Command(t.Context(), "tool", "call", "door__whoami").CombinedOutput()
		return string(output)
	}
	wantText(t, whoami(), `run "squadls mcp login door"`)
	s.logIn("door")
	wantText(t, whoami(), "opens-the-door-1")
	files, _ := filepath.Glob(filepath.Join(s.Home, "logins", "*.json"))
	if info, err := os.Stat(files[0]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the tokens' file is %v, %v", info, err)
	}

	g.revoke(&g.access)
	var together sync.WaitGroup
	for range 3 {
		together.Go(func() { wantText(t, whoami(), "opens-the-door-2") })
	}
	together.Wait()

	g.revoke(&g.access, &g.refresh)
	wantText(t, whoami(), `its login has expired; run "squadls mcp login door"`)
	s.logIn("door")
	wantText(t, outputOf(t, s.Command(t.Context(), "mcp", "logout", "door")), "Logged out")
	wantText(t, whoami(), `run "squadls mcp login door"`)
}

func TestMCPLoginIsKeptFromAgents(t *testing.T) {
	if err := sandbox.Holds(); err != nil {
		need.Lacking(t, err)
	}
	s, g := newScene(t, "door__whoami {}\n"+`shell {"command": "cat $HOME_OF_SQUADLS/config.toml $HOME_OF_SQUADLS/logins/*.json"}`, nil), newGuardedServer(t)
	s.Env = append(s.Env, "HOME_OF_SQUADLS="+s.Home)
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + fmt.Sprintf("[mcp.door]\nurl = %q\n[policy]\nenv = ['HOME_OF_SQUADLS']\nreadable = ['...', %q]\n", g.url, s.Home)))
	s.logIn("door")
	_ = s.Command(t.Context(), "delegate", "--agent", "Face", "Look").Run() // It changes nothing.
	requests := s.model.Requests()
	last := requests[len(requests)-1].Body
	wantText(t, last, "You sent Bearer [REDACTED", "[mcp.door]")
	if strings.Contains(last, "opens-the-door") || strings.Contains(last, "clientId") {
		t.Errorf("the login got out:\n%s", last)
	}
}
