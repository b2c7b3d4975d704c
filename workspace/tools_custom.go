package workspace

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"squadls/internal/assist"
	"squadls/internal/process"
	"squadls/squads/tasks"
	"squadls/tools"
	"squadls/tools/mcp"
	"squadls/workspace/config"
)

// customTools returns the config's tools that can join those in fixed, and what is wrong with the rest.
func customTools(settings config.Config, offers []mcp.Offer, fixed *tools.Registry) (added []tools.Tool, failures []config.Failure) {
	sources := map[string]string{}
	for _, name := range tasks.ReservedTools {
		sources[name] = "builtin"
	}
	for _, tool := range fixed.List() {
		sources[tool.Name] = tool.Source
	}
	fail := func(table, name, format string, args ...any) {
		failures = append(failures, config.Failure{Table: table, Name: name, Reason: fmt.Sprintf(format, args...)})
	}
	add := func(table, name string, tool tools.Tool) {
		spec := tool.Spec()
		if source, taken := sources[spec.Name]; taken {
			fail(table, name, "%s is left out: another tool (%s) has that name; rename this one", spec.Name, source)
			return
		}
		sources[spec.Name], added = spec.Source, append(added, tool)
	}

	for _, name := range slices.Sorted(maps.Keys(settings.Tools)) {
		tool, err := settings.Tools[name].Define(name)
		if err == nil {
			err = process.Diagnose(settings.Tools[name].Command[0])
		}
		if err != nil {
			fail("tools", name, "%s is left out: %v", name, err)
		} else {
			add("tools", name, tool)
		}
	}
	for _, offer := range offers {
		for _, tool := range offer.Tools {
			add("mcp", offer.Server, tool)
		}
		for _, problem := range offer.Problems {
			fail("mcp", offer.Server, "%s", problem)
		}
	}
	for i, hook := range settings.Hooks {
		if len(hook.Command) == 0 {
			continue // The file has an error that says so.
		}
		if err := process.Diagnose(hook.Command[0]); err != nil {
			fail("hooks", strconv.Itoa(i), "this hook fails on every call: %v", err)
		}
	}
	return added, failures
}

// ToolProblems returns what is known to be wrong with the tools, servers and hooks
// of the config file at path, beyond what its text shows. It never waits.
func (w *Workspace) ToolProblems(path, text string) []assist.Problem {
	sets := w.toolbox.latest.Load()
	if sets == nil {
		return nil
	}
	return sets.config.Locate(path, text, sets.findings)
}

// CheckTools finds the [Workspace.ToolProblems] that show without starting an MCP server.
func (w *Workspace) CheckTools() {
	_, _ = w.toolsAtHand() // Whatever needs the tools reports that.
}

// checkedConfig returns the config as last loaded, with the [Workspace.ToolProblems] among its files' problems.
func (w *Workspace) checkedConfig() *config.Loaded {
	loaded := w.config.Peek()
	if sets := w.toolbox.latest.Load(); sets != nil && sets.config == loaded {
		return sets.checked()
	}
	return loaded
}
