package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// readResponses reads a request of OpenAI's Responses API.
func readResponses(body []byte) (conversation, error) {
	type tool struct {
		Name  string
		Tools []struct{ Name string } // if it is a namespace
	}
	var request struct {
		Instructions string
		Tools        []tool
		Input        []struct {
			Type, Role      string
			Content, Output json.RawMessage
			Tools           []tool
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return conversation{}, err
	}
	asked := conversation{system: request.Instructions, body: string(body)}
	for _, item := range request.Input {
		request.Tools = append(request.Tools, item.Tools...)
	}
	for _, tool := range request.Tools {
		asked.offer(tool.Name)
		for _, inner := range tool.Tools {
			asked.offer(tool.Name + "." + inner.Name)
		}
	}
	replying := false
	for _, item := range request.Input {
		// One reply is several items.
		isReply := item.Role == "assistant" || strings.HasSuffix(item.Type, "_call")
		if isReply && !replying {
			asked.hear("assistant", "")
		}
		replying = isReply
		asked.hear("tool", string(item.Output))
		var blocks []struct{ Text string }
		_ = json.Unmarshal(item.Content, &blocks) // Only messages have any.
		for _, block := range blocks {
			asked.brief(block.Text)
		}
	}
	return asked, nil
}

// streamResponses takes NAMESPACE.TOOL for a tool in a namespace, and a JSON string for the input of a custom tool.
func streamResponses(w io.Writer, a answer) {
	send := func(kind string, event object) { writeEvent(w, "response."+kind, event) }
	id := fmt.Sprint("response_", a.number)
	send("created", object{"response": object{"id": id}})
	var output []object
	if a.text != "" {
		message := object{"type": "message", "id": id + "_text", "role": "assistant", "content": []object{}}
		send("output_item.added", object{"item": message})
		for _, part := range halves(a.text) {
			send("output_text.delta", object{"item_id": message["id"], "delta": part})
		}
		message["content"] = []object{{"type": "output_text", "text": a.text}}
		output = append(output, message)
	}
	for i, call := range a.calls {
		item := object{"type": "function_call", "call_id": a.callID(i), "name": call.name, "arguments": call.arguments}
		var input string
		if json.Unmarshal([]byte(call.arguments), &input) == nil {
			item = object{"type": "custom_tool_call", "call_id": a.callID(i), "name": call.name, "input": input}
		}
		if namespace, name, ok := strings.Cut(call.name, "."); ok {
			item["namespace"], item["name"] = namespace, name
		}
		output = append(output, item)
	}
	for i, item := range output {
		send("output_item.done", object{"output_index": i, "item": item})
	}
	if !a.cut {
		send("completed", object{"response": object{"id": id, "status": "completed", "output": output, "usage": object{
			"input_tokens": a.inputTokens, "input_tokens_details": object{"cached_tokens": a.cachedTokens},
			"output_tokens": a.outputTokens(), "total_tokens": a.inputTokens + a.outputTokens(),
		}}})
	}
}
