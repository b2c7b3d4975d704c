package mcp

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"squadls/tools"
)

func TestALongCallReportsProgressUntilItIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := Service{
			Tools: []tools.Info{{Name: "wait", InputSchema: json.RawMessage(`{"type": "object"}`)}},
			Call: func(ctx context.Context, _ tools.Caller, _ string, _ json.RawMessage) tools.Result {
				<-ctx.Done()
				return tools.Result{Text: "Cancelled."}
			},
		}.Handler()
		post := func(body string) string {
			request, response := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(body)), httptest.NewRecorder()
			request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
			handler.ServeHTTP(response, request)
			return response.Body.String()
		}
		time.AfterFunc(progressInterval*7/2, func() {
			post(`{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}`)
		})
		stream := post(`{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "wait", "_meta": {"progressToken": "p"}}}`)
		if strings.Count(stream, "notifications/progress") != 3 || !strings.Contains(stream, "Cancelled.") {
			t.Errorf("got:\n%s", stream)
		}
	})
}
