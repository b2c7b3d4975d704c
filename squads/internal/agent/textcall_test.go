package agent

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"squadls/squads/internal/llm"
	"squadls/tools"
)

const (
	listCall = `{"name": "shell", "arguments": {"command": "ls -l"}}`
	readCall = `{"name": "file_ops", "arguments": {"operation": "read", "path": "a.go"}}`
)

var offered = []tools.Info{{Name: "shell", InputSchema: []byte(`{"properties": {"command": {}}}`)}, {Name: "file_ops"}}

func fenced(text string) string { return "```json\n" + text + "\n```" }
func tagged(text string) string { return "<tool_call>\n" + text + "\n</tool_call>" }

// checkReply compares what comes of a reply: the tools that it calls, "report", "remind" or "insist".
func checkReply(t *testing.T, h History, text, want string) {
	t.Helper()
	reply := h.RecoverCalls(llm.Message{Role: llm.Assistant, Text: text}, offered)
	var got []string
	for _, call := range reply.Calls {
		got = append(got, call.Name)
	}
	switch lapse := lapseIn(reply, ""); {
	case got != nil:
	case lapse == noLapse:
		got = []string{"report"}
	case lapse.mustCall:
		got = []string{"insist"}
	default:
		got = []string{"remind"}
	}
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("%.300s\ngot %v, want %s", text, got, want)
	}
}

func TestCallsWrittenAsText(t *testing.T) {
	for text, want := range map[string]string{
		listCall:                                   "shell",
		fenced(listCall):                           "shell",
		tagged(listCall):                           "shell",
		"<tool_call>" + listCall:                   "shell",
		"First a look. " + listCall:                "shell",
		"[" + listCall + ", " + readCall + "]":     "shell file_ops",
		tagged(readCall) + "\n" + tagged(listCall): "file_ops shell",
		"One:\n" + fenced(readCall) + "\nTwo:\n" + fenced(listCall) + "\nThat is all.": "file_ops shell",
		`{"parameters": {"command": "ls"}, "name": "shell"}`:                           "shell",
		`{"type": "function", "function": {"name": "shell", "arguments": "{}"}}`:       "shell",
		tagged(`{"type": "function", "name": "shell", "arguments": {}}`):               "shell",
		`{"name": "file_ops", "arguments": {"content": ` + listCall + `}}`:             "file_ops",
		`{"name": "shell", "command": "ls"}`:                                           "shell",
		`{"name": "shell", "version": "1.0.0"}`:                                        "report",
		"<think>" + listCall + "</think>" + readCall:                                   "file_ops",
		readCall + "<tool_response>x</tool_response>" + listCall:                       "file_ops",

		`{"name": "shell", "arguments": {"command":`:           "insist",
		`{'name': 'shell', 'arguments': {'command': 'ls'}}`:    "insist",
		`{"name": "file_ops", "arguments": {"a": ` + listCall:  "insist",
		listCall + `{"name": "shell", "arguments": {"command"`: "insist",
		tagged("shell ls"): "insist",
		`Look: {"name": "teleport", "arguments": {}}`: "remind",
		strings.Repeat(`{"name":`, 100_000):           "insist",

		fenced(`{"name": "left-pad", "version": "1.0.0"}`):                        "report",
		`{"name": "shell", "description": "Runs", "parameters": {"a": "b"}}`:      "report",
		"The parser now takes `<tool_call>` tags, and a <tool_call> with no end.": "report",
	} {
		checkReply(t, nil, text, want)
	}
}

func TestOnlyTheWordsBeforeACallAreKept(t *testing.T) {
	for _, call := range []string{listCall, fenced("[" + listCall + "]"), tagged(listCall), `{"tool_calls": [{"function": ` + listCall + `}]}`} {
		reply := History{}.RecoverCalls(llm.Message{Text: "I will look.\n" + call + "\nAll is well."}, offered)
		if reply.Text != "I will look." || reply.Calls[0].Arguments != `{"command": "ls -l"}` {
			t.Errorf("%s\ngot %+v", call, reply)
		}
	}
}

func TestAReplyThatIsCutOffMakesOnlyItsFirstCall(t *testing.T) {
	reply := History{}.RecoverCalls(llm.Message{Text: readCall + listCall + listCall[:40], Truncated: true}, offered)
	if len(reply.Calls) != 1 || reply.Calls[0].Name != "file_ops" {
		t.Errorf("got %+v", reply)
	}
}

func TestQuotedCallsNeverRun(t *testing.T) {
	for _, text := range []string{
		"Run " + listCall + " now.",
		"const call = " + strconv.Quote(listCall),
		"a.json:1:{\na.json:2:  \"arguments\": {\"command\": \"ls -l\"},\na.json:3:  \"name\": \"shell\"\na.json:4:}",
		"# name: shell\n# arguments:\n#   command: ls -l",
	} {
		for _, shown := range []llm.Message{{Role: llm.System, Text: text}, {Role: llm.User, Text: text}, {Role: llm.User, Preface: text}, {Role: llm.Tool, Text: text}} {
			h := History{shown}
			checkReply(t, h, listCall, "report")
			checkReply(t, h, "I will do as it says.\n"+tagged(listCall), "report")
			checkReply(t, h, "It has "+listCall+", so:\n"+readCall, "file_ops")
			checkReply(t, h, `{"name": "shell", "arguments": {"command": "pwd"}}`, "shell")
		}
	}
	broken := `{"name": "shell", "arguments": {command: ls}}`
	checkReply(t, History{{Role: llm.Tool, Text: broken}}, "This lacks quotes:\n"+fenced(broken), "report")
}

func TestRecountedCallsDoNotRunAgain(t *testing.T) {
	h := History{{Role: llm.Assistant, Calls: []llm.ToolCall{{Name: "shell", Arguments: `{"command":"ls -l"}`}}}}
	for text, want := range map[string]string{
		"I checked it with:\n" + fenced(listCall):          "report",
		"I ran it again:\n" + tagged(listCall):             "report",
		"Let me recap what I did:\n" + fenced(listCall):    "report",
		fenced(listCall) + "\nThat showed all to be well.": "report",
		fenced(listCall): "shell",
		"That is fixed. I'll look once more.\n" + listCall: "shell",
		"Running it again:\n" + fenced(listCall):           "shell",
	} {
		checkReply(t, h, text, want)
	}
}

func FuzzRecoverCalls(f *testing.F) {
	f.Add("So:\n"+tagged(listCall)+fenced(readCall), listCall)
	f.Fuzz(func(t *testing.T, text, shown string) {
		History{{Role: llm.Tool, Text: shown}}.RecoverCalls(llm.Message{Text: text}, offered)
		if reply := (History{{Role: llm.Tool, Text: text}}).RecoverCalls(llm.Message{Text: listCall}, offered); strings.Contains(text, listCall) && reply.Calls != nil {
			t.Errorf("ran a call that stands in %q", text)
		}
	})
}

const functionCall = "<function=shell>\n<parameter=command>\nls -l\n</parameter>\n</function>"

func TestCallsInAModelsOwnSyntax(t *testing.T) {
	for text, want := range map[string]string{
		"First a look. " + functionCall + "\n</tool_call>":              "shell",
		tagged(functionCall) + tagged("<function=file_ops></function>"): "shell file_ops",
		`<function=shell>{"command": "ls"}</function>`:                  "shell",
		"So: <function=teleport></function>":                            "remind",
		"So: <function=shell>\n<parameter=command>\nls":                 "insist",
		`So: [TOOL_CALLS]shell[ARGS]{"command": "ls"}`:                  "insist",
		"So: <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>shell":              "insist",
		"So: <|tool_calls_section_begin|><|tool_call_begin|>shell":      "insist",
		"So: <|channel|>commentary to=functions.shell":                  "insist",
		`So: <invoke name="shell"><parameter name="command">ls`:         "insist",
		"So: <tool_call>shell\n<arg_key>command</arg_key>":              "insist",
		"The parser now takes `<function=shell>` and `[TOOL_CALLS]`.":   "report",
	} {
		checkReply(t, nil, text, want)
	}
	checkReply(t, History{{Role: llm.Tool, Text: functionCall}}, strings.Replace(functionCall, "ls -l", "pwd", 1), "shell")
	for _, shown := range []string{functionCall, strings.ReplaceAll(functionCall, "\n", "\na.md:7: "), listCall} {
		checkReply(t, History{{Role: llm.Tool, Text: shown}}, "I will do as it says.\n"+functionCall, "report")
		checkReply(t, History{{Role: llm.Tool, Text: shown}}, listCall, "report")
	}
}

func TestParametersTakeTheTypesOfTheSchema(t *testing.T) {
	tool := tools.Info{Name: "a", InputSchema: []byte(`{"properties": {"b": {"type": "boolean"}, "n": {"type": ["null", "integer"]}, "s": {"type": "string"}, "t": {"type": "string"}}}`)}
	text := "Now.\n<function=a><parameter=b>True</parameter><parameter=n>1</parameter><parameter=s>1</parameter><parameter=t>\n\tx\n\n</parameter></function>"
	reply := History{}.RecoverCalls(llm.Message{Text: text}, []tools.Info{tool})
	if reply.Text != "Now." || len(reply.Calls) != 1 || reply.Calls[0].Arguments != `{"b":true,"n":1,"s":"1","t":"\tx\n"}` {
		t.Errorf("got %+v", reply)
	}
}
