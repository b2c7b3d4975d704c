package config

import (
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/tools/policy"
)

// unknownTools warns of each name in policy.ask or a hook's tools that is none of
// known. Such a guard would look set, and never apply.
func (d *document) unknownTools(known []string, settings Config) (problems []assist.Problem) {
	check := func(path []string, table any) {
		values, _ := table.(map[string]any)
		e, _ := d.find(path)
		for _, value := range itemsOf(values[path[len(path)-1]]) {
			name, isString := value.(string)
			if isString && e != nil && len(problems) < maxProblems && !slices.Contains(known, name) && !d.mayTurnUp(name, known, settings) {
				problems = append(problems, d.unknownTool(name, e.value, known))
			}
		}
	}
	check([]string{"policy", "ask"}, d.values["policy"])
	for i, hook := range itemsOf(d.values["hooks"]) {
		check(below(item([]string{"hooks"}, i), "tools"), hook)
	}
	return problems
}

// mayTurnUp is true of a pattern, and of a tool that is configured but not in force or not running.
func (d *document) mayTurnUp(name string, known []string, settings Config) bool {
	written := func(path ...string) bool {
		e, _ := d.find(path)
		return e != nil
	}
	if _, configured := settings.Tools[name]; configured || written("tools", name) || strings.ContainsAny(name, "*?[") || name == policy.Defaults {
		return true
	}
	server, _, isServers := strings.Cut(name, "__")
	_, configured := settings.MCP[server]
	isUp := slices.ContainsFunc(known, func(tool string) bool { return strings.HasPrefix(tool, server+"__") })
	return isServers && !isUp && (configured || written("mcp", server))
}

func (d *document) unknownTool(name string, list assist.Span, known []string) assist.Problem {
	span, at := list, strings.Index(d.text[list.Start:list.End], literal(name))
	if at >= 0 {
		span = assist.Span{Start: list.Start + at, End: list.Start + at + len(literal(name))}
	}
	problem := assist.Warning.At(d.text, span, "no tool is named %.80q, so this entry does nothing", name)
	near, found := assist.Nearest(name, known)
	if !found {
		problem.Message += `; "squadls tool list" has the names`
		return problem
	}
	if problem.Message += "; did you mean " + near + "?"; at < 0 {
		return problem
	}
	return problem.FixedBy(assist.Fix{Title: "Change to " + near, Span: span, Text: literal(near)})
}
