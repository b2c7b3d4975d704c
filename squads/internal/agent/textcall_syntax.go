package agent

import (
	"encoding/json"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/tools"
)

const (
	// startOfFunction begins a call of Qwen's, whose arguments are in <parameter> tags, or of Llama's, with JSON.
	startOfFunction = `<function=[\w.-]+>?`
	// startOfForeign begins a call that is not read, so the model is reminded: one
	// of Mistral's, DeepSeek's (two), Kimi's, gpt-oss's, Claude's or MiniMax's, or GLM's.
	startOfForeign = `\[TOOL_CALLS\]|<｜tool▁calls?▁begin｜>|<｜DSML｜|<\|tool_calls?_(?:section_)?begin\|>|<\|channel\|>commentary to=|<invoke name="|<tool_call>[\w-]+\s*<arg_key>`
)

var (
	foreign   = lazy.Regexp(`^(?:` + startOfForeign + `)`)
	function  = lazy.Regexp(`^(?:<tool_call>\s*)?<function=([\w.-]+)`)
	parameter = lazy.Regexp(`(?s)^\s*<parameter=([\w.-]+)>\n?(.*?)\n?</parameter>`)
)

// ownSyntaxCall reads the call whose opening is text[start:end], if that is not in JSON's syntax.
func ownSyntaxCall(text string, start, end int, offered []tools.Info) (call writtenCall, found bool) {
	call = writtenCall{start: start, end: end}
	named := function().FindStringSubmatch(text[start:end])
	if named == nil {
		return call, foreign().MatchString(text[start:])
	}
	rest := text[end:]
	var arguments map[string]json.RawMessage
	if decoder := json.NewDecoder(strings.NewReader(rest)); decoder.Decode(&arguments) == nil {
		rest = rest[decoder.InputOffset():]
	} else {
		arguments, rest = parameters(rest, offered, named[1])
	}
	if rest, closed := strings.CutPrefix(strings.TrimLeft(rest, " \t\r\n"), "</function>"); closed {
		encoded, _ := json.Marshal(arguments) // Each is valid JSON.
		call.name, call.arguments, call.end = named[1], string(encoded), len(text)-len(rest)
	}
	return call, true
}

// parameters reads the <parameter> tags at the start of text. Only the tool's schema tells 1 from "1".
func parameters(text string, offered []tools.Info, tool string) (arguments map[string]json.RawMessage, rest string) {
	var schema struct {
		Properties map[string]struct{ Type json.RawMessage }
	}
	if i := slices.IndexFunc(offered, func(info tools.Info) bool { return info.Name == tool }); i >= 0 {
		_ = json.Unmarshal(offered[i].InputSchema, &schema) // A property of another shape counts as a string.
	}
	arguments = map[string]json.RawMessage{}
	for {
		match := parameter().FindStringSubmatch(text)
		if match == nil {
			return arguments, text
		}
		name, value, kind := match[1], match[2], string(schema.Properties[match[1]].Type)
		if strings.Contains(kind, "boolean") {
			value = strings.ToLower(value) // Qwen writes Python's.
		}
		if arguments[name] = []byte(value); kind == "" || strings.Contains(kind, "string") || !json.Valid(arguments[name]) {
			arguments[name], _ = json.Marshal(match[2])
		}
		text = text[len(match[0]):]
	}
}
