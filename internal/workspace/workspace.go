// Package workspace wires one project together: its config, its tools and its
// tasks. Every face of squadls works through it.
package workspace

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"squadls/internal/config"
	"squadls/squads/tasks"
	"squadls/tools"
)

// Options are the same for every workspace of a process.
type Options struct {
	Home    string
	Version string
	// Tools holds the tools that need no workspace.
	Tools *tools.Registry
}

// A Workspace is one project folder.
type Workspace struct {
	root    string
	options Options
	tasks   *tasks.Client
}

// Open returns the workspace at an absolute path. It reads nothing yet.
func Open(root string, options Options) *Workspace {
	// Every way of naming the folder must lead to the same tasks and worker.
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	w := &Workspace{root: root, options: options}
	w.tasks = tasks.NewClient(w.taskOptions())
	return w
}

// Close releases what the workspace holds. Its tasks go on.
func (w *Workspace) Close() error { return w.tasks.Close() }

// Root returns the folder, with symlinks resolved.
func (w *Workspace) Root() string { return w.root }

// Tasks returns the workspace's tasks.
func (w *Workspace) Tasks() *tasks.Client { return w.tasks }

// Work makes this process the workspace's worker; see [tasks.Work].
func (w *Workspace) Work(ctx context.Context, env []string) error {
	return tasks.Work(ctx, w.taskOptions(), env)
}

// Tools lists the tools that a person can call.
func (w *Workspace) Tools() []tools.Info { return w.options.Tools.List() }

// CallTool calls a tool for a person.
func (w *Workspace) CallTool(ctx context.Context, name string, arguments json.RawMessage) tools.Result {
	setup, err := w.setup()
	if err != nil {
		return tools.Result{Text: err.Error()} // Without the config, there is no knowing which variables hold keys.
	}
	return setup.Tools.Call(ctx, tools.Caller{Dir: w.root, Env: setup.WithoutKeys(os.Environ())}, name, arguments)
}

func (w *Workspace) taskOptions() tasks.Options {
	return tasks.Options{Home: w.options.Home, Workspace: w.root, Current: w.setup}
}

func (w *Workspace) setup() (tasks.Setup, error) {
	settings, err := config.Load(w.options.Home)
	return tasks.Setup{
		Settings: settings.Tasks, Models: settings.Models,
		Tools: w.options.Tools, ConfigFile: config.File(w.options.Home),
	}, err
}
