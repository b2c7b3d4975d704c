package scripted

import (
	"encoding/json"
	"io"
)

// readGemini reads a request of Gemini's own API.
func readGemini(body []byte) (conversation, error) {
	var request struct {
		Tools    []struct{ FunctionDeclarations []struct{ Name string } }
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse json.RawMessage
			}
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return conversation{}, err
	}
	asked := conversation{body: string(body)}
	for _, group := range request.Tools {
		for _, tool := range group.FunctionDeclarations {
			asked.offer(tool.Name)
		}
	}
	for _, message := range request.Contents {
		if message.Role == "model" {
			asked.hear("assistant", "")
		}
		for _, part := range message.Parts {
			asked.brief(part.Text)
			asked.hear("tool", string(part.FunctionResponse))
		}
	}
	return asked, nil
}

func streamGemini(w io.Writer, a answer) {
	var parts []object
	if a.text != "" {
		parts = append(parts, object{"text": a.text})
	}
	for i, call := range a.calls {
		parts = append(parts, object{"functionCall": object{"id": a.callID(i), "name": call.name, "args": json.RawMessage(call.arguments)}})
	}
	candidate := object{"content": object{"role": "model", "parts": parts}}
	if !a.cut {
		candidate["finishReason"] = "STOP"
	}
	writeData(w, object{"candidates": []object{candidate}, "usageMetadata": object{
		"promptTokenCount": a.inputTokens, "cachedContentTokenCount": a.cachedTokens,
		"candidatesTokenCount": a.outputTokens(), "totalTokenCount": a.inputTokens + a.outputTokens(),
	}})
}
