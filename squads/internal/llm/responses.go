package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"squadls/tools"
)

// The SDK's types for this API cover every hosted tool. These are the few fields that we use.
type (
	object = map[string]any

	responseEvent struct {
		Type     string
		Delta    any
		Item     json.RawMessage
		Response struct {
			Status     string
			Incomplete struct{ Reason string } `json:"incomplete_details"`
			Usage      struct {
				Input   int `json:"input_tokens"`
				Output  int `json:"output_tokens"`
				Details struct {
					Cached     int `json:"cached_tokens"`
					CacheWrite int `json:"cache_write_tokens"`
				} `json:"input_tokens_details"`
			}
		}
	}

	responseItem struct {
		Type, Phase     string
		Content         []struct{ Text, Refusal string }
		CallID          string `json:"call_id"`
		Name, Arguments string
		Summary         json.RawMessage
		Encrypted       string `json:"encrypted_content"`
	}
)

func (x *exchange) streamResponses(ctx context.Context, via transport) (Message, Usage, error) {
	var (
		reply replyBuilder
		end   finish
	)
	for event, err := range events[responseEvent](ctx, x, via, "responses", x.responsesBody()) {
		if err != nil {
			return Message{}, Usage{}, err
		}
		piece, _ := event.Delta.(string)
		x.streamed += len(piece)
		switch event.Type {
		case "response.output_text.delta":
			x.listener.hear(piece)
		case "response.output_item.done":
			var item responseItem
			if err := json.Unmarshal(event.Item, &item); err != nil {
				return Message{}, Usage{}, err
			}
			reply.addItem(item)
			for _, part := range item.Content {
				end.refuse(part.Refusal)
			}
		case "response.completed", "response.incomplete":
			counts := event.Response.Usage
			usage := Usage{Input: counts.Input, Output: counts.Output, Cached: counts.Details.Cached, CacheWrite: counts.Details.CacheWrite}
			end.note(event.Response.Status)
			end.note(strings.TrimPrefix(event.Type, "response."))
			end.note(event.Response.Incomplete.Reason)
			return reply.finish(end.ending == cutOff), usage, end.err(nil)
		}
	}
	return Message{}, Usage{}, errCut
}

func (b *replyBuilder) addItem(item responseItem) {
	switch {
	case item.Type == "message":
		for _, part := range item.Content {
			b.text.WriteString(part.Text)
		}
		b.message.Phase = cmp.Or(item.Phase, b.message.Phase)
	case item.Type == "function_call":
		b.call(ToolCall{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
	case item.Type == "reasoning" && item.Encrypted != "":
		// Without its ID, which would refer to something that was not stored.
		kept := object{"type": item.Type, "encrypted_content": item.Encrypted, "summary": []object{}}
		if item.Summary != nil {
			kept["summary"] = item.Summary
		}
		b.think(Thought{Field: fieldItem, Raw: encoded(kept)})
	}
}

func (x *exchange) responsesBody() []byte {
	params := object{"model": x.Name, "store": false}
	if !x.plain {
		params["include"] = []string{"reasoning.encrypted_content"}
	}
	if effort := x.effort(); effort != "" {
		params["reasoning"] = object{"effort": effort}
	}
	if x.cacheKey {
		params["prompt_cache_key"] = x.conversationKey()
	}
	if x.affordable > 0 {
		params["max_output_tokens"] = x.affordable
	}
	if x.MustCall {
		params["tool_choice"] = "required"
	}
	b := x.newBody(params)
	b.add([]byte(`"input":[`))
	for i := range x.Messages {
		b.addMessage(i, func(message Message) []byte { return commaSeparated(responseItems(message)...) })
	}
	return b.finish(func(tool tools.Info) any {
		// A strict tool has no optional arguments.
		return object{"type": "function", "name": tool.Name, "description": tool.Description, "parameters": tool.InputSchema, "strict": false}
	})
}

func responseItems(message Message) (items []any) {
	if message.Role == Tool {
		return []any{object{"type": "function_call_output", "call_id": message.CallID, "output": responseContent(message.Images, message.sendableText())}}
	}
	for _, part := range message.parts() {
		switch part := part.(type) {
		case string:
			item := object{"type": "message", "role": message.Role, "content": responseContent(message.Images, part)}
			if message.Phase != "" {
				item["phase"] = message.Phase
			}
			items = append(items, item)
		case ToolCall:
			items = append(items, object{"type": "function_call", "call_id": part.ID, "name": part.Name, "arguments": part.Arguments})
		case Thought:
			if part.Field == fieldItem {
				items = append(items, part.Raw)
			}
		}
	}
	return items
}
