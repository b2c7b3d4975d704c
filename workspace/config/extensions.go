package config

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
	"squadls/tools/custom"
	"squadls/tools/mcp"
)

// extensionAt returns the dotted name of the tool or MCP server that path is in,
// or "". An extension stands alone: it is trusted and overridden as a whole, and
// an error in it costs the file nothing else.
func extensionAt(path []string) string {
	if len(path) < 2 || path[0] != "tools" && path[0] != "mcp" {
		return ""
	}
	return dotted(path[:2]...)
}

// checkTable reports what no single key shows, in a table whose keys are valid.
func (r *reading) checkTable(k *key, path []string, table map[string]any) {
	var err error
	switch k.name {
	case "tools.*":
		var own Config
		if own, err = (settings{"": {k, path, table}}).config(); err == nil {
			_, err = own.Tools[path[1]].Define(path[1])
		}
	case "mcp.*":
		if (table["command"] == nil) == (table["url"] == nil) {
			err = errors.New("it needs either a command or a url")
		}
	case "hooks.*":
		if table["when"] == nil || table["command"] == nil {
			err = errors.New(`it needs when = "pre" or "post", and a command`)
		}
	}
	if err != nil {
		r.reject(path, &r.broken, func() assist.Problem { return r.unusable(path, err) })
	}
}

func (d *document) unusable(path []string, err error) assist.Problem {
	_, span := d.find(path)
	name := dotted(path...)
	if path[0] == "hooks" {
		name = "this hook"
	}
	return assist.Error.At(d.text, span, "%s cannot be used: %v", name, err)
}

// usable returns the settings, less the extensions that have an error.
func (r *reading) usable() settings {
	kept := maps.Clone(r.settings)
	maps.DeleteFunc(kept, func(_ string, s setting) bool { return r.rejected[extensionAt(s.path)] })
	return kept
}

// hookHeader matches the line that starts a hook, however broken the TOML around it is.
var hookHeader = lazy.Regexp(`(?im)^[ \t]*\[+[ \t]*["']?hooks?\b`)

// failingClosed adds a hook that blocks every call if the document has more hooks
// than the settings that stand in for it.
func (d *document) failingClosed(inForce settings) settings {
	written := len(hookHeader().FindAllStringIndex(d.text[d.start():], -1))
	if e, _ := d.find([]string{"hooks"}); e != nil {
		written = max(written, 1)
	}
	hooks := itemsOf(inForce["hooks"].value)
	if written <= len(hooks) {
		return inForce
	}
	closed, path := settings{}, []string{"hooks"}
	maps.Copy(closed, inForce)
	closed["hooks"] = setting{keyAt(path), path, append([]any{map[string]any{"when": "pre"}}, hooks...)}
	return closed
}

// An origin is the file that a tool, server or hook comes from, and its path there.
type origin struct {
	file string
	path []string
}

// extend adds the tools, servers and hooks of one file, whose programs are relative to dir.
func (l *Loaded) extend(file string, from settings, dir string) error {
	own, err := from.config()
	adopt := func(command []string, inForce, written []string) {
		l.origins[dotted(inForce...)] = origin{file, written}
		if len(command) > 0 && strings.ContainsAny(command[0], "/"+string(filepath.Separator)) {
			command[0] = Places{Workspace: dir}.absolute(command[0])
		}
	}
	for name, tool := range own.Tools {
		adopt(tool.Command, []string{"tools", name}, []string{"tools", name})
		l.Tools[name] = tool
	}
	for name, server := range own.MCP {
		adopt(server.Command, []string{"mcp", name}, []string{"mcp", name})
		l.MCP[name] = server
		l.Policy.Withheld = append(l.Policy.Withheld, server.Variables()...)
	}
	slices.Sort(l.Policy.Withheld)
	for i, hook := range own.Hooks {
		adopt(hook.Command, item([]string{"hooks"}, len(l.Hooks)), item([]string{"hooks"}, i))
		l.Hooks = append(l.Hooks, hook)
	}
	return err
}

func (l *Loaded) clearExtensions() {
	l.Tools, l.MCP, l.Hooks, l.origins = map[string]custom.Tool{}, map[string]mcp.Server{}, nil, map[string]origin{}
}

// A Failure is what became of a tool, server or hook whose lines are valid.
type Failure struct {
	Table  string // tools, mcp or hooks
	Name   string // for a hook, its index in [Config.Hooks]
	Reason string
}

// Findings are what assembling the tools has shown.
type Findings struct {
	Failures []Failure
	Tools    []string // the names of all that there are; none if that is not known
}

// With returns a copy whose files have the findings among their problems.
func (l *Loaded) With(findings Findings) *Loaded {
	checked := *l
	checked.Files = slices.Clone(l.Files)
	for i, file := range l.Files {
		checked.Files[i].Problems = slices.Concat(file.Problems, l.Locate(file.Path, file.Text, findings))
	}
	return &checked
}

// Locate returns the findings that concern the config file at path, as problems in its text.
func (l *Loaded) Locate(path, text string, findings Findings) (problems []assist.Problem) {
	if len(findings.Tools) == 0 {
		return nil
	}
	d := parse(text)
	problems = d.unknownTools(findings.Tools, l.Config)
	for _, failure := range findings.Failures[:min(len(findings.Failures), maxProblems)] {
		from, known := l.origins[dotted(failure.Table, failure.Name)]
		if !known || !sameFile(from.file, path) {
			continue
		}
		if e, span := d.find(from.path); e != nil {
			problems = append(problems, assist.Error.At(text, span, "%s", failure.Reason))
		}
	}
	slices.SortStableFunc(problems, func(a, b assist.Problem) int { return a.Span.Start - b.Span.Start })
	return problems
}
