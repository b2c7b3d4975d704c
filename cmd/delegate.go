package cmd

import (
	"github.com/spf13/cobra"

	"squadls/squads/tasks"
)

func (a *app) delegateCommand() *cobra.Command {
	var request tasks.Request
	var files fileList
	var detach bool
	command := &cobra.Command{
		Use:   "delegate TEXT",
		Short: "Give the squad a task, and follow it",
		Long: "Give the squad a task, and follow it. Your files do not change until you accept\n" +
			"the result. Ctrl-C stops following, and the task goes on.",
		Example: `  squadls delegate "retry on 503" --file client.go:40-72` + "\n  squadls delegate \"match this\" --file page.css --file ~/mockup.png\n  squadls delegate - < issue.md",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if request.Instruction, err = textOf(args); err != nil {
				return err
			}
			if err := a.addFiles(command.Context(), &request, files); err != nil {
				return err
			}
			a.warnOfTools()
			task, err := a.workspace.Tasks().Delegate(command.Context(), request)
			if err != nil {
				return err
			}
			return a.see(command.Context(), task, detach)
		},
	}
	files.addFlag(command)
	command.Flags().StringVar(&request.Squad, "squad", "", "the squad's `SLUG` (default: the project's oldest)")
	command.Flags().StringVar(&request.Agent, "agent", "", "start with the agent of this `NAME`, not the lead")
	command.Flags().BoolVar(&request.Plan, "plan", false, "change nothing until you have approved a plan")
	command.Flags().IntVar(&request.Attempts, "attempts", 0, "try it `N` times at once, and let the tests choose (default: tasks.attempts)")
	command.Flags().BoolVar(&detach, "detach", false, "print the task's id and return at once")
	return command
}
