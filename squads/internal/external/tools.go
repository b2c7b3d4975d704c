package external

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"net"
	"net/http"
	"time"

	"github.com/coder/acp-go-sdk"

	"squadls/squads/internal/llm"
	"squadls/tools"
)

const serverName = "squadls"

// A ToolFunc answers a call of one of our tools.
type ToolFunc func(ctx context.Context, name string, arguments json.RawMessage) tools.Result

// serveTools offers our tools on loopback, to whoever has this session's token.
func (s *Session) serveTools(listener net.Listener) acp.McpServer {
	authorization, handler := "Bearer "+rand.Text(), s.Serve(s.callTool)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte(authorization)) != 1 {
			http.Error(w, "this server is for one agent", http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	})}
	context.AfterFunc(s.ctx, func() { _ = server.Close() })
	s.work.Go(func() { _ = server.Serve(listener) }) // It ends by being closed.
	return acp.McpServer{Http: &acp.McpServerHttpInline{
		Type: "http", Name: serverName, Url: "http://" + listener.Addr().String() + "/mcp",
		Headers: []acp.HttpHeader{{Name: "Authorization", Value: authorization}},
	}}
}

func (s *Session) callTool(ctx context.Context, name string, arguments json.RawMessage) tools.Result {
	result, err := s.submit(ctx, llm.ToolCall{Name: name, Arguments: string(arguments)}, false)
	if err != nil {
		return tools.Result{Text: err.Error()}
	}
	return tools.Result{Success: !result.Failed, Text: result.Text}
}
