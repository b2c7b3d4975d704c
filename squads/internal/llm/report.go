package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"squadls/internal/lazy"
)

// A report is a server's account of an error.
type report struct {
	Type     string
	Code     any // a word, or an HTTP status
	Message  string
	Metadata struct{ Raw any } // OpenRouter quotes the provider behind it here
	Details  any               // Anthropic's finer code
	source   string            // the whole body or event
}

// reportIn finds the error in a body or an event.
func reportIn(data []byte) (r report, found bool) {
	var outer struct {
		report
		Object   string // "error", from Mistral and older versions of vLLM
		Error    json.RawMessage
		Response struct{ Error json.RawMessage }
		Choices  [1]struct{ Error json.RawMessage }
	}
	r.source, outer.source = string(data), string(data)
	// Gemini sends an array of one.
	_ = json.NewDecoder(bytes.NewReader(bytes.TrimLeft(data, "[ \r\n"))).Decode(&outer)
	for _, inner := range []json.RawMessage{outer.Error, outer.Response.Error, outer.Choices[0].Error} {
		if len(inner) > 0 && string(inner) != "null" {
			// It is an object, or a string.
			_, _ = json.Unmarshal(inner, &r), json.Unmarshal(inner, &r.Message)
			r.Message = cmp.Or(r.Message, string(inner))
			return r, true
		}
	}
	return outer.report, outer.Type == "error" || outer.Object == "error"
}

func (r report) gist() string {
	if raw, ok := r.Metadata.Raw.(string); ok {
		return r.Message + ": " + raw
	}
	return r.Message
}

func (r report) isAnyOf(names ...string) bool {
	return slices.Contains(names, r.Type) || slices.Contains(names, fmt.Sprint(r.Code))
}

func (r report) outOfCredit() bool {
	return r.isAnyOf("insufficient_quota", "billing_error", "402") || noCredit().MatchString(fmt.Sprint(r.Code, r.Message, r.Details))
}

var noCredit = lazy.Regexp(`credit balance is too low|credit_balance_exhausted|(spend|usage)_limit_(exceeded|reached)`)

// usedUp reports whether an allowance for hours or days is spent, and not only that of a minute.
func (r report) usedUp() bool {
	return usageLimit().MatchString(fmt.Sprint(r.Type, r.Code, r.gist(), r.Details))
}

var usageLimit = lazy.Regexp(`(?i)(usage|spend)[ _]limit`)

// overRate reports whether one request is more than the account may send in a minute, so that no wait will do.
func (r report) overRate() bool {
	return strings.Contains(r.gist(), "The input or output tokens must be reduced")
}

func (r report) filtered() bool { return r.isAnyOf("content_filter", "invalid_prompt", "bio_policy") }

// miscalled reports whether Groq has refused the model's reply, and not the request. The next may be sound.
func (r report) miscalled() bool { return r.isAnyOf("tool_use_failed", "output_parse_failed") }

// inStream judges an error that came after the status 200.
func (r report) inStream() failure {
	f := errBrokenOff
	switch reset := resetInText(r.source, time.Now()); {
	case !reset.IsZero() && r.usedUp():
		f = errUsedUp.until(reset)
	case r.outOfCredit():
		f = failf(once, "the account is out of credit")
	case r.filtered():
		f = errFiltered
	case r.miscalled():
		f = errMiscalled
	case r.isAnyOf("overloaded_error", "529"):
		f = failf(persistently, "the server is overloaded")
	case r.overRate():
		f = errTooLong
	case r.isAnyOf("rate_limit_error", "rate_limit_exceeded", "too_many_requests", "429"):
		f = failf(persistently, "the server limits the rate of requests")
		f.reset, f.rateLimited = reset, true
	case r.isAnyOf("context_length_exceeded") || tooLong().MatchString(r.gist()):
		f = errTooLong
	case r.isAnyOf("invalid_request_error", "authentication_error", "permission_error", "400", "401", "403", "404"):
		f = failf(once, "the server refused the request")
	}
	return f.quoting(r.gist())
}

// tooLong matches how providers and local servers say that a prompt does not fit.
var tooLong = lazy.Regexp(`(?i)` + strings.Join([]string{
	`context_length_exceeded|request_too_large`,
	`maximum (context|prompt|(allowed )?input) (length|limit)`,                       // OpenAI, OpenRouter, vLLM, xAI
	`(exceed\w*|(long|great)er than) [\w' ]{0,30}context (length|window|size|limit)`, // Responses, Anthropic, llama.cpp, LM Studio
	`context (length|window|size) (has been |is )?exceed`,
	`(prompt|input) (is )?too long|too many input tokens`,     // Anthropic, Ollama, Bedrock
	`token count .{0,20}exceeds the`,                          // Gemini
	`reduce the length of the messages`,                       // Groq
	`exceeded model token limit`,                              // Moonshot
	`model_context_window_exceeded|prompt exceeds max length`, // Z.ai
	`current length is \d+ while limit is`,                    // Cerebras
	`input tokens exceed the configured limit`,                // Azure
	`longer than the maximum model length|'max_(completion_)?tokens' is too large|max_tokens must be at least 1, got -`, // vLLM
	`tokens \+ .max_new_tokens. must be`, // Hugging Face, Together
	`when context (the )?overflows`,      // LM Studio
	`range of input length should be`,    // Alibaba
}, "|"))

// StatedWindow returns the size of the context that an [ErrTooLong] names, if it does.
func StatedWindow(err error) (tokens int, stated bool) {
	match := statedWindow().FindStringSubmatch(err.Error())
	if match == nil {
		return 0, false
	}
	tokens, err = strconv.Atoi(strings.Join(match[1:], ""))
	return tokens, err == nil
}

var statedWindow = lazy.Regexp(strings.ReplaceAll(strings.Join([]string{
	`context (?:length is |size \(|length of only )N tokens`, // OpenAI, vLLM, llama.cpp, LM Studio
	`tokens > N maximum`,           // Anthropic
	`model token limit: N`,         // Moonshot
	`model with N maximum context`, // Mistral
	`while limit is N`,             // Cerebras
	`configured limit of N`,        // Azure
}, "|"), "N", `([1-9]\d{2,})`))
