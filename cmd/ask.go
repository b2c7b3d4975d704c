package cmd

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"squadls/squads/tasks"
)

func (a *app) askCommand() *cobra.Command {
	var id string
	var files fileList
	var detach bool
	command := &cobra.Command{
		Use:   "ask TEXT",
		Short: "Ask the orchestrator, who answers questions and delegates changes",
		Long: "Ask the orchestrator. It has every tool, and can read your project but not\n" +
			"change it: for that it delegates to a squad.",
		Example: `  squadls ask "make a squad for this repo and have it fix the flaky test"`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			var request tasks.Request
			if request.Instruction, err = textOf(args); err != nil {
				return err
			}
			if err := a.addFiles(command.Context(), &request, files); err != nil {
				return err
			}
			a.warnOfTools()
			task, err := a.workspace.Tasks().Ask(command.Context(), id, request)
			if err != nil {
				return err
			}
			return a.see(command.Context(), task, detach)
		},
	}
	command.Flags().StringVar(&id, "continue", "", "go on with the conversation of this `ID`")
	files.addFlag(command)
	command.Flags().BoolVar(&detach, "detach", false, "print the conversation's id and return at once")
	return command
}

// hear follows a conversation. The orchestrator's words go to standard output as
// they come, and what it does meanwhile to standard error.
func (a *app) hear(ctx context.Context, task tasks.Task) error {
	words := newPrinter(os.Stdout)
	if a.json {
		words = nil
	}
	task, err := a.follow(ctx, task, &progress{out: newPrinter(os.Stderr), words: words, since: task.Started})
	if err == nil {
		err = a.print(task, func(*printer) {})
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "\nGo on with: squadls ask --continue %s TEXT\n", task.ID)
	if task.State != tasks.Done {
		return exitStatus(statusFailure)
	}
	return nil
}
