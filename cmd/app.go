package cmd

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/tools"
	"squadls/tools/builtin"
	"squadls/workspace"
	"squadls/workspace/config"
)

// An app is what all commands share.
type app struct {
	directory string
	json      bool

	tools []tools.Tool
	hooks tools.Hooks

	started   bool
	options   workspace.Options
	workspace *workspace.Workspace
}

// start runs once the command line has been understood.
func (a *app) start() (err error) {
	a.started = true
	a.options.Version = version()
	if a.options.Home, err = config.Home(); err != nil {
		return err
	}
	if a.options.Tools, err = tools.NewRegistry(a.hooks, append(builtin.Tools(), a.tools...)...); err != nil {
		return err
	}
	a.directory = paths.Expand(a.directory)
	root, err := filepath.Abs(a.directory)
	if err != nil {
		return err
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return usagef("-C %s: there is no such folder", a.directory)
	}
	if a.directory == "" {
		root = workspace.RootOf(root)
	}
	a.workspace = workspace.Open(root, a.options)
	a.workspace.Tasks().Notify = func(message string) { fmt.Fprintln(os.Stderr, "squadls:", printable(message)) }
	return nil
}

// startWithoutConfig is start for a group whose commands, but for one, only warn of a broken config.
func (a *app) startWithoutConfig(except string) func(*cobra.Command, []string) error {
	return func(running *cobra.Command, _ []string) error {
		if err := a.start(); err != nil {
			return err
		}
		a.warnOfConfig()
		err := a.workspace.Config().Err
		if err == nil || running.Name() == except {
			return err
		}
		fmt.Fprintln(os.Stderr, "squadls:", printable(err.Error()))
		return nil
	}
}

func (a *app) close() {
	if a.workspace != nil {
		_ = a.workspace.Close() // All that was written has been committed.
	}
}

// print writes a command's result: as JSON if that was asked for, or else by show.
func (a *app) print(result any, show func(*printer)) error {
	if a.json {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(result)
	}
	out := newPrinter(os.Stdout)
	show(out)
	return out.Flush()
}

// warnOfTools is warnOfConfig with the faults of tools and hooks, for a command that sets them to work.
func (a *app) warnOfTools() {
	a.workspace.CheckTools()
	a.warnOfConfig()
}

// warnOfConfig prints what an editor would show as diagnostics. A file that
// stops the command is reported by its error instead.
func (a *app) warnOfConfig() {
	if a.workspace.Config().Err != nil {
		return
	}
	for _, f := range a.workspace.Snapshot().Config.Files {
		for _, problem := range f.Problems {
			fmt.Fprintln(os.Stderr, printable(problem.In(f.Path)))
		}
		if f.Stale {
			fmt.Fprintf(os.Stderr, "The last good version of %s stays in force.\n", printable(f.Path))
		}
	}
}

// reportError tells people on stderr and, with --json, programs on stdout.
func (a *app) reportError(err error) {
	fmt.Fprintln(os.Stderr, "squadls:", printable(err.Error()))
	type failure struct {
		Kind    fault.Kind `json:"kind"`
		Message string     `json:"message"`
	}
	_ = a.print(map[string]failure{"error": {fault.KindOf(err), err.Error()}}, func(*printer) {})
}
