package external

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/coder/acp-go-sdk"

	"squadls/squads/internal/llm"
	"squadls/tools"
	"squadls/tools/mcp"
)

const serverName = "squadls"

// ownTools are those of ours whose like an agent has.
var ownTools = []string{"file_ops", "file_edit", "file_search", tools.Shell, "web_fetch"}

// lacking returns the tools that the agent needs from us, by the names under which it gets them.
func (p preset) lacking(offered []tools.Info) map[string]tools.Info {
	served := map[string]tools.Info{}
	for _, tool := range offered {
		if !slices.Contains(ownTools, tool.Name) || slices.Contains(p.borrows, tool.Name) {
			served[cmp.Or(p.aliases[tool.Name], tool.Name)] = tool
		}
	}
	return served
}

// Orientation tells a new session where its tools differ from what its briefing says.
func (s *Session) Orientation() (text string) {
	for _, name := range slices.Sorted(maps.Keys(s.served)) {
		if usual := s.served[name].Name; usual != name || slices.Contains(ownTools, name) {
			text += fmt.Sprintf("\n\nIn this session, use `%s` on the MCP server `%s` for `%s`.", name, serverName, usual)
		}
	}
	return text
}

// serveTools offers our tools on loopback, to whoever has this session's token.
func (s *Session) serveTools(listener net.Listener) *acp.McpServerHttpInline {
	service := mcp.Service{Version: s.Version, Call: s.callTool}
	for name, tool := range s.served {
		tool.Name = name
		service.Tools = append(service.Tools, tool)
	}
	authorization, handler := "Bearer "+rand.Text(), service.Handler()
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte(authorization)) != 1 {
			http.Error(w, "this server is for one agent", http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	})}
	context.AfterFunc(s.ctx, func() { _ = server.Close() })
	s.work.Go(func() { _ = server.Serve(listener) }) // It ends by being closed.
	return &acp.McpServerHttpInline{
		Type: "http", Name: serverName, Url: "http://" + listener.Addr().String() + "/mcp",
		Headers: []acp.HttpHeader{{Name: "Authorization", Value: authorization}},
	}
}

func (s *Session) callTool(ctx context.Context, _ tools.Caller, name string, arguments json.RawMessage) tools.Result {
	result, err := s.submit(ctx, llm.ToolCall{Name: s.served[name].Name, Arguments: string(arguments)}, false)
	if err != nil {
		return tools.Result{Text: err.Error()}
	}
	return tools.Result{Success: !result.Failed, Text: result.Text}
}
