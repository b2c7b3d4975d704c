package llm

import "strings"

// An ending is what a finish reason says of a reply. Of two, the later here is the worse.
type ending int

const (
	unended ending = iota
	whole
	cutOff
	brokenOff
	filtered
)

// endings holds the finish reasons of all APIs, in lower case. Any other counts as brokenOff.
var endings = map[string]ending{
	"": unended,

	"stop": whole, "tool_calls": whole, "function_call": whole, "completed": whole, // OpenAI
	"end_turn": whole, "tool_use": whole, "stop_sequence": whole, // Anthropic
	"eos": whole, "eos_token": whole, "end": whole, // Together, Hugging Face
	"complete": whole, "tool_call": whole, // Cohere

	rambled:  cutOff,
	"length": cutOff, "incomplete": cutOff, "max_output_tokens": cutOff, // OpenAI
	"max_tokens": cutOff, "model_context_window_exceeded": cutOff, "pause_turn": cutOff, // Anthropic
	"model_length": cutOff, // Mistral

	"error": brokenOff, "network_error": brokenOff, // OpenRouter, Z.ai
	"abort":                        brokenOff,                                       // vLLM
	"insufficient_system_resource": brokenOff,                                       // DeepSeek
	"function_call_filter":         brokenOff, "malformed_function_call": brokenOff, // Gemini

	"content_filter": filtered, "refusal": filtered,
	"safety": filtered, "recitation": filtered, "blocklist": filtered, "prohibited_content": filtered, "spii": filtered, // Gemini
	"guardrail_intervened": filtered, "content_filtered": filtered, // Bedrock
	"sensitive": filtered, "error_toxic": filtered, // Z.ai, Cohere
}

// A finish is the worst of the reasons that a stream has given, since a proxy may add "stop" to any.
type finish struct {
	ending
	reason string
}

func endingOf(reason string) (e ending, known bool) {
	word, _, _ := strings.Cut(reason, ":") // Gemini adds a cause.
	if e, known = endings[strings.ToLower(word)]; !known {
		return brokenOff, false
	}
	return e, true
}

func (f *finish) note(reason string) {
	if e, _ := endingOf(reason); e > f.ending {
		*f = finish{e, reason}
	}
}

// refuse notes that the model has declined, if it gives words for that.
func (f *finish) refuse(words string) {
	if words != "" {
		*f = finish{filtered, words}
	}
}

// err says why the reply cannot be used, given the error that ended its stream, if any.
func (f finish) err(ofStream error) error {
	switch {
	case f.ending == whole || f.ending == cutOff:
		return nil
	case f.ending == filtered:
		return errFiltered.quoting(f.reason)
	case ofStream != nil:
		return ofStream
	case f.ending == brokenOff:
		return errBrokenOff.quoting("its finish reason is " + f.reason)
	}
	return errCut
}
