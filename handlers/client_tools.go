package handlers

import (
	"context"
	"encoding/json"

	"go.lsp.dev/protocol"

	"squadls/internal/fault"
	"squadls/tools"
)

const toolsInvoke = "squadls/tools/invoke"

// A clientTool is one that the client runs itself.
type clientTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema protocol.LSPAny `json:"inputSchema,omitzero"`
}

type invokeParams struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// defineClientTools makes tools that call the client.
func (s *Session) defineClientTools(offered []clientTool) (all []tools.Tool, err error) {
	for _, t := range offered {
		schema := json.RawMessage(t.InputSchema)
		if string(orEmptyObject(schema)) == "{}" {
			schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		tool, err := tools.DefineRaw(tools.Spec{Name: t.Name, Description: t.Description, Source: "client"}, schema,
			func(ctx context.Context, arguments json.RawMessage) (tools.Result, error) {
				var reply protocol.LSPAny
				err := protocol.Call(ctx, s.client, toolsInvoke, asJSON{invokeParams{t.Name, arguments}}, &reply)
				return resultIn(reply), err
			})
		if err != nil {
			return nil, fault.Invalid.Errorf("%w", err)
		}
		all = append(all, tool)
	}
	return all, nil
}

// resultIn reads a client's reply: a result like that of squadls/tools/call, a
// string, or any other value, which the agent gets as JSON.
func resultIn(reply []byte) tools.Result {
	var text string
	if json.Unmarshal(reply, &text) == nil {
		return tools.Result{Success: true, Text: text}
	}
	var result struct {
		Success *bool
		Text    *string
	}
	if json.Unmarshal(reply, &result) != nil || result.Text == nil {
		text = string(reply)
	} else {
		text = *result.Text
	}
	return tools.Result{Success: result.Success == nil || *result.Success, Text: text}
}
