package external

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/coder/acp-go-sdk"

	"squadls/internal/lazy"
	"squadls/squads/internal/llm"
)

// OtherTool is the name under which hooks see an action that is like none of our tools.
const OtherTool = "external_tool"

// A toolCall is what the agent has said of one use of a tool of its own.
type toolCall struct {
	title, name string
	kind        acp.ToolKind
	input       json.RawMessage
	paths       []string
	asked       bool
}

func (c *toolCall) note(title, name string, kind acp.ToolKind, input json.RawMessage, locations []acp.ToolCallLocation, content []acp.ToolCallContent) {
	c.title, c.name, c.kind = cmp.Or(title, c.title), cmp.Or(name, c.name), cmp.Or(kind, c.kind)
	if input != nil {
		c.input = input
	}
	for _, location := range locations {
		c.paths = append(c.paths, location.Path)
	}
	for _, part := range content {
		if part.Diff != nil {
			c.paths = append(c.paths, part.Diff.Path)
		}
	}
}

// mcpToolIn names the MCP tool of a call by the Gemini CLI, whose title is the model's choice.
func mcpToolIn(meta acp.Meta) string {
	var about struct {
		MCP struct {
			Server string `json:"server_name"`
			Tool   string `json:"tool_name"`
		}
	}
	if json.Unmarshal(meta["gemini-cli"], &about) != nil || about.MCP.Tool == "" {
		return ""
	}
	return about.MCP.Server + "/" + about.MCP.Tool
}

// Agents write the name of an MCP tool in their own ways: squadls-wait, mcp__squadls__wait, "wait (squadls MCP Server)".
var ourTool = lazy.Regexp(`^(?:(?:mcp(?:__|_))?` + serverName + `(?:__|[-_/:. ]+)([\w-]+)|([\w-]+) \(` + serverName + ` MCP Server\))$`)

// isOurs reports whether the call is of a tool that we serve, and so judge when it comes.
func (s *Session) isOurs(c toolCall) bool {
	if c.hasFreeTitle() {
		return false
	}
	return slices.ContainsFunc([]string{c.name, c.title}, func(name string) bool {
		match := ourTool().FindStringSubmatch(name)
		return match != nil && s.served[match[1]+match[2]].Name != ""
	})
}

// hasFreeTitle reports whether the title may be a command or a file's name, which the model chooses.
func (c toolCall) hasFreeTitle() bool {
	return c.kind == acp.ToolKindExecute || c.changesFiles() && len(c.paths) > 0
}

func (c toolCall) changesFiles() bool {
	return c.kind == acp.ToolKindEdit || c.kind == acp.ToolKindDelete || c.kind == acp.ToolKindMove
}

// permits returns the call as those of our own tools that would do the same, so
// that hooks and policies judge both alike.
func (c toolCall) permits() (calls []llm.ToolCall) {
	in := parseInput(c.input)
	reads := c.kind == acp.ToolKindRead || c.kind == acp.ToolKindSearch
	switch {
	case c.kind == acp.ToolKindExecute || in.Command != "" && !reads && !c.changesFiles():
		arguments := map[string]any{"command": cmp.Or(string(in.Command), c.title)}
		if dir := cmp.Or(in.Cwd, in.Workdir); dir != "" {
			arguments["working_dir"] = dir
		}
		return []llm.ToolCall{permit("shell", arguments)}
	case c.kind == acp.ToolKindFetch && in.URL != "":
		return []llm.ToolCall{permit("web_fetch", map[string]any{"url": in.URL})}
	}
	operation, paths := "read", c.paths
	if c.changesFiles() {
		operation = "write"
	}
	usesFiles := reads || c.changesFiles()
	if usesFiles {
		paths = slices.Concat(paths, []string{in.Path, in.FileName, in.FilePath, in.SnakeFilePath})
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if path != "" {
			calls = append(calls, permit("file_ops", map[string]any{"operation": operation, "path": path}))
		}
	}
	if len(calls) > 0 && usesFiles {
		return calls
	}
	return append(calls, permit(OtherTool, map[string]any{"title": c.title, "kind": c.kind, "input": c.input}))
}

// RequestPermission implements [acp.Client]. It never grants for always, so that each use is judged.
func (c client) RequestPermission(ctx context.Context, params acp.RequestPermissionRequest) (acp.RequestPermissionResponse, error) {
	update := params.ToolCall
	announced := c.track(update.ToolCallId, func(*toolCall) {})
	call := c.track(update.ToolCallId, func(call *toolCall) {
		call.asked = true
		call.note(valueOf(update.Title), cmp.Or(mcpToolIn(valueOf(update.Meta)), valueOf(update.Name)), valueOf(update.Kind), valueOf(update.RawInput), valueOf(update.Locations), valueOf(update.Content))
	})
	wanted := acp.PermissionOptionKindAllowOnce
	if ours := c.isOurs(call) || !call.hasFreeTitle() && c.isOurs(announced); !ours {
		for _, permit := range call.permits() {
			result, err := c.submit(ctx, permit, true)
			if err != nil {
				return acp.RequestPermissionResponse{}, err
			}
			if result.Failed {
				wanted = acp.PermissionOptionKindRejectOnce
				break
			}
		}
	}
	outcome := acp.RequestPermissionOutcome{Cancelled: &acp.RequestPermissionOutcomeCancelled{}}
	if i := slices.IndexFunc(params.Options, func(option acp.PermissionOption) bool { return option.Kind == wanted }); i >= 0 {
		outcome = acp.RequestPermissionOutcome{Selected: &acp.RequestPermissionOutcomeSelected{OptionId: params.Options[i].OptionId}}
	}
	return acp.RequestPermissionResponse{Outcome: outcome}, nil
}

func valueOf[T any](field acp.Patch[T]) T {
	value, _ := field.Value()
	return value
}
