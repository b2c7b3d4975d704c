package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"strings"

	"squadls/tools"
	"squadls/tools/mcp"
)

// Tools lists the tools that a person can call.
func (w *Workspace) Tools(ctx context.Context) ([]tools.Info, error) {
	sets, err := w.tools(ctx)
	if err != nil {
		return nil, err
	}
	return sets.all.List(), nil
}

// CallTool calls a tool for a person.
func (w *Workspace) CallTool(ctx context.Context, name string, arguments json.RawMessage) tools.Result {
	sets, err := w.toolsAtHand()
	if err == nil && strings.Contains(name, "__") { // Only then can it be an MCP server's.
		sets, err = w.tools(ctx)
	}
	if err != nil {
		return tools.Result{Text: err.Error()}
	}
	info, known := sets.all.Lookup(name)
	if !known && w.options.Restricted {
		return tools.Result{Text: errRestricted.Error()}
	}
	// Without the config, there is no knowing which variables hold keys.
	if info.Effect == tools.Execute && sets.config.Err != nil {
		return tools.Result{Text: sets.config.Err.Error()}
	}
	result := sets.all.Call(ctx, tools.Caller{Dir: w.root, Env: w.CommandEnv(), Audit: func(call tools.Call, ruling tools.Ruling) error {
		if err := w.audit(call, ruling); err != nil {
			slog.Warn("the call is not in the audit log", "error", err)
		}
		return nil
	}}, name, arguments)
	if !known {
		result.Text = sets.whyMissing(name) + result.Text
	}
	return result
}

// whyMissing returns lines that may say why the config did not give this tool.
func (s toolSets) whyMissing(name string) (lines string) {
	for _, failure := range s.findings.Failures {
		if name == failure.Name || strings.HasPrefix(name, failure.Name+"__") {
			return failure.Reason + "\n"
		}
	}
	for _, file := range s.config.Files {
		for _, problem := range file.Problems {
			lines += problem.In(file.Path) + "\n"
		}
	}
	return lines
}

// ServeMCP offers the wiki, skill and squad tools to another agent.
func (w *Workspace) ServeMCP(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	sets, err := w.toolsAtHand()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "squadls-mcp-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	return mcp.Service{
		Version: w.options.Version, Tools: sets.forClients.List(),
		Instructions: "These tools work on the project in " + w.root + ". Search its wiki and skills before you guess. " +
			"squad_delegate gives a change to a squad of agents, who work in a private copy; only the developer can accept the result.",
		Call: func(ctx context.Context, caller tools.Caller, name string, arguments json.RawMessage) tools.Result {
			caller.Scratch = scratch
			result := w.callForClient(ctx, caller, name, arguments)
			return tools.Result{Success: result.Success, Text: w.Policy().Redact(result.Text)}
		},
	}.Serve(ctx, in, out)
}

func (w *Workspace) callForClient(ctx context.Context, caller tools.Caller, name string, arguments json.RawMessage) tools.Result {
	caller.Dir, caller.ReadOnly, caller.Env, caller.Audit = w.root, true, w.CommandEnv(), w.audit
	caller, unconfined := w.Policy().Bound(caller)
	sets, err := w.toolsAtHand()
	if err = cmp.Or(err, w.Config().Err, unconfined); err != nil {
		return tools.Result{Text: err.Error()}
	}
	return sets.forClients.Call(ctx, caller, name, arguments)
}
