package cmd

import (
	"os"

	"github.com/spf13/cobra"

	"squadls/squads/tasks"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Run the setup and the check as a task would, with no model",
		Long: "check copies the project, and runs its setup and its check there, in the sandbox.\n" +
			"It says what it has detected, and explains what the copy or the sandbox lacks.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.warnOfConfig()
			trial, err := a.workspace.Tasks().Check(command.Context(), nil, func(kind tasks.EventKind, script string) {
				progress := newPrinter(os.Stderr)
				progress.line("%s", progress.paint(faint, string(kind)+": "+script))
				_ = progress.Flush() // It is only progress.
			})
			if command.Context().Err() != nil {
				return exitStatus(statusInterrupted)
			}
			if err == nil {
				err = a.print(trial, func(p *printer) { p.trial(trial) })
			}
			if err == nil && !trial.Passed() {
				return exitStatus(statusFailure)
			}
			return err
		},
	}
}

func (p *printer) trial(t tasks.Trial) {
	for _, reason := range t.Detected {
		p.line("Detected %s", printable(reason))
	}
	if t.SetupFailure != "" {
		p.line("%s The setup (%s) failed:", p.paint(yellow, "!"), printable(t.Setup))
		p.block("    ", plain, t.SetupFailure)
	}
	if t.Passed() {
		p.line("%s %s", p.paint(green, "✓"), printable(t.Verdict))
		return
	}
	if t.Check != nil {
		p.block("    ", plain, t.Check.Output)
	}
	p.line("%s %s", p.paint(red, "✗"), printable(t.Verdict))
}
