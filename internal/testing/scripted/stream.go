package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

type object = map[string]any

// An answer is a reply to one request.
type answer struct {
	reply
	number       int // of the request, from 1
	inputTokens  int
	cachedTokens int // of those
}

func (a answer) callID(i int) string { return fmt.Sprintf("call_%d_%d", a.number, i) }

func (a answer) outputTokens() int {
	size := len(a.text)
	for _, call := range a.calls {
		size += len(call.name) + len(call.arguments)
	}
	return tokens(size)
}

func tokens(bytes int) int { return bytes/4 + 1 }

// halves splits text, so that clients have to join fragments.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func streamOpenAI(w io.Writer, a answer) {
	send := func(delta object, finish any) {
		writeData(w, object{"object": "chat.completion.chunk", "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	for _, part := range halves(a.text) {
		send(object{"role": "assistant", "content": part}, nil)
	}
	finish := "stop"
	for i, call := range a.calls {
		finish = "tool_calls"
		send(object{"tool_calls": []object{{"index": i, "id": a.callID(i), "type": "function", "function": object{"name": call.name, "arguments": ""}}}}, nil)
		for _, part := range halves(call.arguments) {
			send(object{"tool_calls": []object{{"index": i, "function": object{"arguments": part}}}}, nil)
		}
	}
	if a.cut {
		return
	}
	send(object{}, finish)
	writeData(w, object{"choices": []object{}, "usage": object{"prompt_tokens": a.inputTokens, "completion_tokens": a.outputTokens(), "prompt_tokens_details": object{"cached_tokens": a.cachedTokens}}})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func streamAnthropic(w io.Writer, a answer) {
	send := func(kind string, event object) { writeEvent(w, kind, event) }
	index := 0
	sendBlock := func(start object, deltaKind, field, body string) {
		send("content_block_start", object{"index": index, "content_block": start})
		for _, part := range halves(body) {
			send("content_block_delta", object{"index": index, "delta": object{"type": deltaKind, field: part}})
		}
		send("content_block_stop", object{"index": index})
		index++
	}
	send("message_start", object{"message": object{"id": fmt.Sprint("message_", a.number), "type": "message", "role": "assistant", "content": []object{}, "usage": object{"input_tokens": a.inputTokens - a.cachedTokens, "cache_read_input_tokens": a.cachedTokens}}})
	if a.text != "" {
		sendBlock(object{"type": "text", "text": ""}, "text_delta", "text", a.text)
	}
	stop := "end_turn"
	for i, call := range a.calls {
		stop = "tool_use"
		sendBlock(object{"type": "tool_use", "id": a.callID(i), "name": call.name, "input": object{}}, "input_json_delta", "partial_json", call.arguments)
	}
	if a.cut {
		return
	}
	send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": a.outputTokens()}})
	send("message_stop", object{})
}

func writeEvent(w io.Writer, kind string, event object) {
	event["type"] = kind
	_, _ = fmt.Fprintf(w, "event: %s\n", kind)
	writeData(w, event)
}

// writeData ignores errors: the events always encode, and a client may leave.
func writeData(w io.Writer, event object) {
	data, _ := json.Marshal(event)
	_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
}

// writeError answers in a shape that the APIs share.
func writeError(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": "api_error", "message": message}})
}
