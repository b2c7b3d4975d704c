package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"squadls/tools"
)

// foldTool stands for the tools that a request has no room for. They can still be called, through it.
const foldTool = "more_tools"

// folded returns at most limit tools, or all if that is zero. Those of MCP servers are the first to be folded.
func folded(all []tools.Info, limit int) []tools.Info {
	if limit == 0 || len(all) <= limit {
		return all
	}
	var own, remote []tools.Info
	for _, tool := range all {
		if strings.HasPrefix(tool.Source, "mcp:") {
			remote = append(remote, tool)
		} else {
			own = append(own, tool)
		}
	}
	all = slices.Concat(own, remote)
	var list strings.Builder
	for _, tool := range all[limit-1:] {
		fmt.Fprintf(&list, "\n\n%s: %s\nArguments: %s", tool.Name, tool.Description, tool.InputSchema)
	}
	// The list is not in the tool's own description, which Azure holds to 1,024 characters.
	return append(all[:limit-1], tools.Info{
		Name: foldTool, Description: "Call one of the further tools that are listed under name.",
		InputSchema: encoded(object{"type": "object", "required": []string{"name", "with"}, "properties": object{
			"name": object{"type": "string", "description": "One of these tools:" + list.String()},
			"with": object{"type": "string", "description": "Its arguments, as a JSON object."},
		}}),
	})
}

// intended returns a call under the name of the tool that it is meant for.
func (x *exchange) intended(call ToolCall) ToolCall {
	offered := func(name string) bool {
		return slices.ContainsFunc(x.Tools, func(tool tools.Info) bool { return tool.Name == name })
	}
	if offered(call.Name) {
		return call
	}
	// Servers let parts of gpt-oss's and Kimi's own syntax into the name.
	bare, _, _ := strings.Cut(strings.TrimPrefix(call.Name, "functions."), "<|")
	var inner struct {
		Name string
		With json.RawMessage
	}
	switch {
	case offered(bare):
		call.Name = bare
	case bare == foldTool && json.Unmarshal([]byte(call.Arguments), &inner) == nil && inner.Name != "":
		call.Name, call.Arguments = inner.Name, cmp.Or(string(inner.With), "{}")
		_ = json.Unmarshal(inner.With, &call.Arguments) // An object will do in place of the string.
	}
	return call
}
