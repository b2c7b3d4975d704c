// Package cmd is the squadls command line.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"squadls/internal/fault"
	"squadls/tools"
)

// Main runs squadls with the process's arguments, and exits.
func Main(options ...Option) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP) // A terminal that closes sends it more than once.
	}
	os.Exit(run(ctx, options))
}

// An Option extends squadls. The worker is the same executable, so tasks get the extension too.
type Option func(*app)

// WithTools adds tools, for people and agents. Their names must not be taken.
func WithTools(added ...tools.Tool) Option {
	return func(a *app) { a.tools = append(a.tools, added...) }
}

// WithHooks adds hooks, which run before those of the config and before the policies.
func WithHooks(hooks tools.Hooks) Option {
	return func(a *app) {
		a.hooks.Pre, a.hooks.Post = append(a.hooks.Pre, hooks.Pre...), append(a.hooks.Post, hooks.Post...)
	}
}

// Exit statuses.
const (
	statusFailure     = 1
	statusUsage       = 2
	statusInterrupted = 130
)

// An exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A usageError is a fault in the command line that only the command could see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func run(ctx context.Context, options []Option) int {
	app := &app{}
	for _, option := range options {
		option(app)
	}
	defer app.close()
	command, err := app.rootCommand().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "squadls: interrupted")
		return statusInterrupted
	}
	// Until a command starts, whatever fails is in its flags or arguments.
	if _, usage := errors.AsType[usageError](err); usage || !app.started {
		app.json = app.json || slices.Contains(os.Args, "--json") // It may come after the flag that stopped the parser.
		app.reportError(fault.Invalid.Errorf("%w", err))
		fmt.Fprintf(os.Stderr, "See \"%s --help\".\n", command.CommandPath())
		return statusUsage
	}
	app.reportError(err)
	return statusFailure
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "squadls",
		Short: "A team of AI agents for any editor",
		Long: "squadls gives a task to a squad of agents, who work in a private copy of your\n" +
			"project and come back with a checked and reviewed diff for you to accept.",
		Example: "  squadls delegate \"make the parser accept trailing commas\"\n" +
			"  squadls task diff k3f9\n  squadls task accept k3f9",
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.start() },
	}
	root.PersistentFlags().StringVarP(&a.directory, "directory", "C", "", "use `DIR` as the workspace (default: the project around the current folder)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.AddCommand(a.serveCommand(), a.delegateCommand(), a.askCommand(), a.reviewCommand(), a.taskCommand(), a.usageCommand(), a.squadCommand(), a.toolCommand(), a.skillCommand(), a.wikiCommand(),
		a.mcpCommand(), a.acpCommand(), a.initCommand(), a.doctorCommand(), a.checkCommand(), a.trustCommand(), a.workerCommand(), a.versionCommand())
	root.SetFlagErrorFunc(explainFlag)
	explainArguments(root)
	return root
}

// group returns a command that only holds others. Cobra would answer a misspelt
// subcommand with help and success.
func group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: name, Short: summary, SuggestionsMinimumDistance: 2,
		RunE: func(parent *cobra.Command, args []string) error {
			if len(args) == 0 {
				fmt.Fprint(os.Stderr, parent.UsageString())
				return exitStatus(statusUsage)
			}
			if near := parent.SuggestionsFor(args[0]); len(near) > 0 {
				return usagef("unknown command %q; did you mean %q?", args[0], near[0])
			}
			return usagef("unknown command %q", args[0])
		},
	}
	parent.AddCommand(commands...)
	return parent
}
