package cmd

import (
	"bufio"
	"context"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"squadls/squads/tasks"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Run the setup and the check as a task would, with no model",
		Long: "check copies the project, and runs its setup and its check there, in the sandbox.\n" +
			"It says what it has detected, and explains what the copy or the sandbox lacks.\n" +
			"At a terminal it asks about each host that a task would have to ask about.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.warnOfConfig()
			trial, err := a.workspace.Tasks().Check(command.Context(), nil, func(kind tasks.EventKind, script string) {
				progress := newPrinter(os.Stderr)
				progress.line("%s", progress.paint(faint, string(kind)+": "+script))
				_ = progress.Flush() // It is only progress.
			}, terminalAsker())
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

// terminalAsker returns nil unless a person is at the terminal.
func terminalAsker() tasks.Asker {
	out := newPrinter(os.Stderr)
	if !canAnswer(out) {
		return nil
	}
	lines := make(chan string)
	// A read of the terminal cannot be interrupted, so this ends with the process.
	listen := sync.OnceFunc(func() {
		go func() {
			defer close(lines)
			for typed := bufio.NewScanner(os.Stdin); typed.Scan(); {
				lines <- strings.TrimSpace(typed.Text())
			}
		}()
	})
	return func(ctx context.Context, question tasks.Question) string {
		out.question(&question)
		_ = out.Flush() // Unseen, it gets no answer.
		listen()
		for asked := time.Now(); ; {
			select {
			case line, open := <-lines:
				if !open || time.Since(asked) >= readingTime {
					return choiceFor(line, question.Choices)
				}
			case <-ctx.Done():
				return ""
			}
		}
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
