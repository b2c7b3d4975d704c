package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"squadls/internal/lazy"
)

const (
	maxText  = 100_000 // bytes in a result's text
	maxQuote = 400     // bytes of a bad call that an error repeats
)

// A Registry is a set of tools and the hooks around them. It never changes, so
// it is safe for concurrent use.
type Registry struct {
	hooks Hooks
	tools map[string]Tool
}

// Info is a tool as it is offered to a model or a client.
type Info struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	Source      string          `json:"source"`
	Effect      Effect          `json:"-"`
}

// NewRegistry returns a registry of tools, whose names must differ.
func NewRegistry(hooks Hooks, tools ...Tool) (*Registry, error) {
	empty := Registry{hooks: Hooks{Pre: slices.Clone(hooks.Pre), Post: slices.Clone(hooks.Post)}}
	return empty.With(tools...)
}

// Call validates the arguments, asks the pre-hooks, runs the tool, passes its
// result through the post-hooks and cuts an overlong text. Whatever goes wrong
// on the way, a panic included, comes back as a Result without Success.
func (r *Registry) Call(ctx context.Context, caller Caller, name string, arguments json.RawMessage) Result {
	result := attempt(name, func() (Result, error) { return r.call(ctx, caller, name, arguments) })
	result.Text = truncate(result.Text, maxText)
	return result
}

func (r *Registry) call(ctx context.Context, caller Caller, name string, arguments json.RawMessage) (Result, error) {
	ctx = context.WithValue(ctx, callerKey{}, caller)
	call := Call{Spec: Spec{Name: name}, Caller: caller, Arguments: arguments}
	tool, err := r.match(&call)
	ruling := Invalid
	if err == nil {
		ruling, err = r.hooks.admit(ctx, tool, &call)
	}
	if err == nil && ctx.Err() != nil {
		return Result{}, fmt.Errorf("%s was not run: %w", name, ctx.Err())
	}
	if caller.Audit != nil {
		err = errors.Join(err, caller.Audit(call, ruling))
	}
	if ruling == Invalid {
		return Result{}, err
	}
	result := attempt(name, func() (Result, error) {
		if err != nil {
			return Result{}, err
		}
		return tool.run(ctx, call.Arguments)
	})
	for _, hook := range r.hooks.Post {
		result = hook(ctx, call, result)
	}
	return result, nil
}

// match finds the tool that a call names, and validates the arguments. A
// reviewer gets the tool's stand-in if that can answer the call.
func (r *Registry) match(call *Call) (Tool, error) {
	tool, ok := r.tools[call.Spec.Name]
	if !ok {
		return tool, fmt.Errorf("there is no tool named %q; the tools are: %s", truncate(call.Spec.Name, maxQuote), strings.Join(r.names(), ", "))
	}
	if call.Caller.Reviewing && tool.readOnly != nil {
		if _, err := tool.readOnly.validate(call.Arguments); err == nil {
			tool = *tool.readOnly
		}
	}
	arguments, err := tool.validate(call.Arguments)
	if err == nil {
		call.Spec, call.Arguments = tool.spec, arguments
	}
	return tool, err
}

// attempt turns an error or a panic into a failed Result.
func attempt(name string, step func() (Result, error)) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = Result{Text: fmt.Sprintf("the call of %s crashed: %v", name, cause)}
		}
	}()
	result, err := step()
	if err != nil {
		return Result{Text: err.Error()}
	}
	return result
}

// With returns a registry that has these tools as well. It replaces none: a
// name that is taken is an error.
func (r *Registry) With(tools ...Tool) (*Registry, error) {
	all := make(map[string]Tool, len(r.tools)+len(tools))
	maps.Copy(all, r.tools)
	for _, tool := range tools {
		name := tool.spec.Name
		if err := checkName(name); err != nil {
			return nil, err
		}
		if other, taken := all[name]; taken {
			return nil, fmt.Errorf("two tools are named %q, from %s and %s; rename one", name, other.spec.Source, tool.spec.Source)
		}
		all[name] = tool
	}
	return &Registry{hooks: r.hooks, tools: all}, nil
}

// Hooked returns a registry that runs these hooks too, after its own.
func (r *Registry) Hooked(hooks Hooks) *Registry {
	return &Registry{tools: r.tools, hooks: Hooks{Pre: slices.Concat(r.hooks.Pre, hooks.Pre), Post: slices.Concat(r.hooks.Post, hooks.Post)}}
}

// Only returns a registry of the tools that keep accepts, with the same hooks.
func (r *Registry) Only(keep func(Spec) bool) *Registry {
	kept := maps.Clone(r.tools)
	maps.DeleteFunc(kept, func(_ string, tool Tool) bool { return !keep(tool.spec) })
	return &Registry{hooks: r.hooks, tools: kept}
}

// ReadOnly returns a registry of the tools that change nothing, and the
// stand-ins of the others.
func (r *Registry) ReadOnly() *Registry {
	all := maps.Clone(r.tools)
	for name, tool := range all {
		if tool.readOnly != nil {
			all[name] = *tool.readOnly
		}
	}
	return (&Registry{hooks: r.hooks, tools: all}).Only(func(spec Spec) bool { return spec.Effect == Read })
}

// Shell names the tool that runs a command.
const Shell = "shell"

// Reviewing returns a registry of the tools that a reviewer can call.
func (r *Registry) Reviewing() *Registry {
	kept := r.Only(Spec.SuitsReviewer)
	maps.Copy(kept.tools, r.ReadOnly().tools)
	return kept
}

// SuitsReviewer reports whether a tool leaves the work under review alone. A reviewer's shell has a copy of its own.
func (s Spec) SuitsReviewer() bool {
	return s.Effect == Read || s.Effect == Coordinate || s.Name == Shell && s.Source == "builtin"
}

// List returns the tools, sorted by name.
func (r *Registry) List() []Info {
	infos := make([]Info, len(r.tools))
	for i, name := range r.names() {
		infos[i], _ = r.Lookup(name)
	}
	return infos
}

// Lookup returns the tool with this name, if there is one.
func (r *Registry) Lookup(name string) (Info, bool) {
	tool, ok := r.tools[name]
	if !ok {
		return Info{}, false
	}
	return Info{
		Name:        tool.spec.Name,
		Description: tool.spec.Description,
		InputSchema: tool.schema().text,
		Source:      tool.spec.Source,
		Effect:      tool.spec.Effect,
	}, true
}

func (r *Registry) names() []string { return slices.Sorted(maps.Keys(r.tools)) }

var validName = lazy.Regexp(`^[A-Za-z0-9_-]{1,64}$`)

func checkName(name string) error {
	if !validName().MatchString(name) {
		return fmt.Errorf("%q cannot name a tool: use 1 to 64 letters, digits, _ and -", name)
	}
	return nil
}

// truncate keeps about limit bytes of text, from both ends.
func truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/2], text[len(text)-limit/2:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", head, len(text)-limit, tail), "")
}
