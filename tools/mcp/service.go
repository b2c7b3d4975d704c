package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/sourcegraph/conc/panics"

	"squadls/tools"
)

const progressInterval = 10 * time.Second

// A Service offers tools to one client.
type Service struct {
	Version      string
	Instructions string // for the client's model
	Tools        []tools.Info
	// Call gets a caller with its Agent and Approve set.
	Call func(ctx context.Context, caller tools.Caller, name string, arguments json.RawMessage) tools.Result
}

// Serve answers the client until it closes in, or ctx ends.
func (s Service) Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	err := s.server().Run(ctx, &sdk.IOTransport{Reader: in, Writer: out, MaxLineLength: maxMessage})
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Handler answers over streamable HTTP. It keeps no session, so there is nothing to
// close, and a call ends with its request, or when the client cancels it.
func (s Service) Handler() http.Handler {
	var open sync.Map // a function that cancels each call, by its ID
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(io.LimitReader(r.Body, maxMessage)) // The SDK reports a message that is broken.
		r.Body = io.NopCloser(bytes.NewReader(body))
		var message struct {
			ID     json.RawMessage
			Method string
			Params struct{ RequestID json.RawMessage }
		}
		_ = json.Unmarshal(body, &message)
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		switch message.Method {
		case "tools/call":
			open.Store(string(message.ID), cancel)
			defer open.Delete(string(message.ID))
		case "notifications/cancelled":
			if cancelCall, found := open.Load(string(message.Params.RequestID)); found {
				cancelCall.(context.CancelFunc)()
			}
		}
		bound := s
		bound.Call = func(_ context.Context, caller tools.Caller, name string, arguments json.RawMessage) tools.Result {
			return s.Call(ctx, caller, name, arguments)
		}
		sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return bound.server() }, &sdk.StreamableHTTPOptions{Stateless: true}).ServeHTTP(w, r)
	})
}

func (s Service) server() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "squadls", Version: s.Version}, &sdk.ServerOptions{
		Instructions: s.Instructions, SupportedProtocolVersions: protocolVersions,
	})
	for _, tool := range s.Tools {
		server.AddTool(&sdk.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema,
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: tool.Effect == tools.Read},
		}, s.handle)
	}
	return server
}

func (s Service) handle(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	caller := tools.Caller{Agent: "MCP client", Approve: approverOf(request)}
	if client := request.ClientInfo(); client != nil {
		caller.Agent = strings.TrimSpace(fmt.Sprintf("MCP client %.80s", client.Name))
	}
	defer reportProgress(ctx, request)()
	var result tools.Result
	if caught := panics.Try(func() { result = s.Call(ctx, caller, request.Params.Name, request.Params.Arguments) }); caught != nil {
		result = tools.Result{Text: fmt.Sprintf("the call of %s crashed: %v", request.Params.Name, caught.Value)}
	}
	return &sdk.CallToolResult{IsError: !result.Success, Content: []sdk.Content{&sdk.TextContent{Text: result.Text}}}, nil
}

// reportProgress keeps a client from giving up on a long call, as many do after a minute of silence.
func reportProgress(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	ctx, cancel := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for beats, tick := 1.0, time.Tick(progressInterval); token != nil; beats++ {
			select {
			case <-tick:
				_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: beats}) // The client may have left.
			case <-ctx.Done():
				return
			}
		}
	})
	return func() { cancel(); reporting.Wait() }
}

// approverOf asks the client's user, by elicitation.
func approverOf(request *sdk.CallToolRequest) func(context.Context, tools.Call, string) error {
	return func(ctx context.Context, call tools.Call, reason string) error {
		name := call.Spec.Name
		reply, err := request.Session.Elicit(ctx, &sdk.ElicitParams{
			Message:         fmt.Sprintf("Allow this call? (%s)\n%s %s", reason, name, call.Arguments),
			RequestedSchema: json.RawMessage(`{"type": "object", "properties": {}}`),
		})
		switch {
		case err != nil:
			return fmt.Errorf(`%s was not run: it needs a person's approval (%s), and nobody can be asked (%w). The developer can run it with "squadls tool call %s"`, name, reason, err, name)
		case reply.Action != "accept":
			return fmt.Errorf("%s was not run: the developer did not allow it; go on without it", name)
		}
		return nil
	}
}
