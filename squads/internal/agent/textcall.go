package agent

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/squads/internal/llm"
	"squadls/tools"
)

// Small models, and servers with the wrong chat template, often put tool calls
// in the text of a reply: bare, in a code fence, in <tool_call> tags, or in a syntax of their own.
var (
	startOfObject = lazy.Regexp(`(<tool_call>\s*)?\{\s*["'](?:name|arguments|parameters)["']\s*:|(?:<tool_call>\s*)?` + startOfFunction + `|<tool_call>\s*[<{]|(?m:^)<tool_call>|` + startOfForeign)
	startOfBroken = lazy.Regexp(`^\{\s*["'](?:name["']\s*:\s*["'][\w-]+["']\s*,\s*["'])?(?:arguments|parameters)["']\s*:`)
	// wrapping is what stands between the words and the call that follows them.
	wrapping = lazy.Regexp("(?:\\s|`+(?:json|tool_call)?|</?tool_call>|[\\[\\],{}]|\"[\\w-]+\"\\s*:?)*$")

	// Stored conversations are replayed through these two, so they must not change.
	startOfCall = lazy.Regexp("<tool_call>|^(?:```\\w*)?\\s*\\[?\\s*\\{\\s*\"(?:name|arguments|function)\"\\s*:")
	callInProse = lazy.Regexp(`(?m)^\s*\{\s*"name"\s*:\s*"[\w-]+"\s*,\s*"(?:arguments|parameters)"\s*:`)
)

const (
	resultTag = "<tool_response>"
	// maxObjects bounds the work on one reply, each of whose objects may run to its end.
	maxObjects = 100
)

// RecoverCalls turns the calls that a reply has as text into real ones, unless they are only
// quoted. If one is broken, or not of an offered tool, none runs: the others may depend on it.
func (h History) RecoverCalls(reply llm.Message, offered []tools.Info) llm.Message {
	if len(reply.Calls) > 0 {
		return reply
	}
	written := writtenCalls(reply.Text, offered)
	if len(written) == 0 && !resemblesCall(reply.Text) {
		return reply
	}
	meant := h.meant(reply.Text, written)
	reply.Quotes = len(meant) == 0
	if reply.Truncated { // Nothing stops a model after a call in text, so it may talk on to its limit.
		meant = meant[:min(1, len(meant))]
	}
	var calls []llm.ToolCall
	for _, call := range meant {
		if !slices.ContainsFunc(offered, func(tool tools.Info) bool { return tool.Name == call.name }) {
			reply.Miscalled = true
			return reply
		}
		calls = append(calls, llm.ToolCall{ID: "call_" + rand.Text(), Name: call.name, Arguments: call.arguments})
	}
	if len(calls) > 0 {
		// What follows a call was written without knowing its result.
		reply.Text, reply.Calls = unwrapped(reply.Text[:meant[0].start]), calls
	}
	return reply
}

// A writtenCall is a call in a text. One that is broken has no name.
type writtenCall struct {
	name, arguments string
	start, end      int
}

// writtenCalls finds the calls in a reply, but for those in its thinking, and
// those that follow a result that it made up.
func writtenCalls(text string, offered []tools.Info) (calls []writtenCall) {
	at := 0
	if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		at = max(0, strings.Index(text, "</think>"))
	}
	for range maxObjects {
		match := startOfObject().FindStringIndex(text[at:])
		if match == nil || strings.Contains(text[at:at+match[0]], resultTag) {
			return calls
		}
		start := at + match[0]
		if call, found := ownSyntaxCall(text, start, at+match[1], offered); found {
			if at = call.end; !strings.HasSuffix(text[:start], "`") || strings.HasSuffix(text[:start], "```") { // Or else it is only named.
				calls = append(calls, call)
			}
			continue
		}
		rest, tagged := strings.CutPrefix(text[start:], "<tool_call>")
		rest = strings.TrimSpace(rest)
		call, length := decodeCall(rest, offered)
		if at += match[1]; length > 0 {
			at = start + strings.Index(text[start:], "{") + length
		}
		if call.name != "" || tagged || length == 0 && startOfBroken().MatchString(rest) {
			call.start, call.end = start, at
			calls = append(calls, call)
		}
	}
	return append(calls, writtenCall{start: at, end: at})
}

// decodeCall reads the JSON object at the start of text, which may be no call.
// Its length is 0 if there is none.
func decodeCall(text string, offered []tools.Info) (call writtenCall, length int) {
	var fields map[string]json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&fields) != nil {
		return call, 0
	}
	var name string
	_ = json.Unmarshal(fields["name"], &name) // A name that is no string is none.
	arguments := fields["arguments"]
	if arguments == nil && fields["description"] == nil { // With one, it defines a tool.
		arguments = fields["parameters"]
	}
	if delete(fields, "name"); arguments == nil && takes(offered, name, fields) {
		arguments, _ = json.Marshal(fields) // They stand beside the name, and came from JSON.
	}
	call.arguments = string(arguments)
	_ = json.Unmarshal(arguments, &call.arguments) // OpenAI's own form has them in a string.
	if strings.HasPrefix(call.arguments, "{") && json.Valid([]byte(call.arguments)) {
		call.name = name
	}
	return call, int(decoder.InputOffset())
}

// takes reports whether an offered tool has this name, and an argument for each of some fields.
func takes(offered []tools.Info, name string, fields map[string]json.RawMessage) bool {
	var schema struct{ Properties map[string]any }
	if i := slices.IndexFunc(offered, func(tool tools.Info) bool { return tool.Name == name }); i >= 0 {
		_ = json.Unmarshal(offered[i].InputSchema, &schema) // The registry has parsed it.
	}
	for field := range fields {
		if schema.Properties[field] == nil {
			return false
		}
	}
	return len(fields) > 0
}

// unwrapped returns the words before a call, without the fence or tag that it is in.
func unwrapped(before string) string {
	return strings.TrimSpace(before[:wrapping().FindStringIndex(before)[0]])
}

func allWellFormed(text string) bool {
	calls := writtenCalls(text, nil)
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(call writtenCall) bool { return call.name == "" })
}

func resemblesCall(text string) bool {
	return startOfCall().MatchString(strings.TrimSpace(text)) || callInProse().MatchString(text)
}
