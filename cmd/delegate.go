package cmd

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"squadls/internal/assist"
	"squadls/internal/lazy"
	"squadls/squads/editors"
	"squadls/squads/tasks"
)

func (a *app) delegateCommand() *cobra.Command {
	var request tasks.Request
	var file soleValue
	var detach bool
	command := &cobra.Command{
		Use:   "delegate TEXT",
		Short: "Give the squad a task, and follow it",
		Long: "Give the squad a task, and follow it. Your files do not change until you accept\n" +
			"the result. Ctrl-C stops following, and the task goes on.",
		Example: `  squadls delegate "retry on 503" --file client.go:40-72` + "\n  squadls delegate - < issue.md",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if request.Instruction, err = textOf(args); err != nil {
				return err
			}
			if file != "" {
				if request.Selection, err = a.selection(command.Context(), string(file)); err != nil {
					return err
				}
			}
			a.warnOfTools()
			task, err := a.workspace.Tasks().Delegate(command.Context(), request)
			if err != nil {
				return err
			}
			return a.see(command.Context(), task, detach)
		},
	}
	command.Flags().Var(&file, "file", "the code that the task is about, as `F[:L1-L2]`")
	command.Flags().StringVar(&request.Squad, "squad", "", "the squad's `SLUG` (default: the project's oldest)")
	command.Flags().StringVar(&request.Agent, "agent", "", "start with the agent of this `NAME`, not the lead")
	command.Flags().BoolVar(&request.Plan, "plan", false, "change nothing until you have approved a plan")
	command.Flags().IntVar(&request.Attempts, "attempts", 0, "try it `N` times at once, and let the tests choose (default: tasks.attempts)")
	command.Flags().BoolVar(&detach, "detach", false, "print the task's id and return at once")
	return command
}

// fileAndLines also takes GitHub's F#L1-L2, and a compiler's F:LINE:COLUMN.
var fileAndLines = lazy.Regexp(`^(.+?)(?::L?|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?:?$`)

// selection reads the argument of --file.
func (a *app) selection(ctx context.Context, argument string) (*tasks.Selection, error) {
	name, first, last := argument, 0, 0
	match := fileAndLines().FindStringSubmatch(argument)
	if match != nil {
		name = match[1]
		first, _ = strconv.Atoi(match[2]) // The pattern admits only small numbers.
		last = first
		if match[3] != "" {
			last, _ = strconv.Atoi(match[3])
		}
		if first < 1 || last < first {
			return nil, usagef("--file %s: lines count from 1, and the first comes before the last", argument)
		}
	}
	path, err := a.path(name)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--file: %w; it takes one file, as in client.go or client.go:40-72", err)
	}
	text := editors.Text(ctx, a.options.Home, path, data)
	selection := &tasks.Selection{Path: path, Text: text, Span: assist.Span{End: len(text)}}
	if match == nil {
		return selection, nil
	}
	lines, offset := 0, 0
	for line := range strings.Lines(selection.Text) {
		if lines++; lines == first {
			selection.Span.Start = offset
		}
		if offset += len(line); lines == last {
			selection.Span.End = offset
		}
	}
	if first > lines {
		return nil, fmt.Errorf("--file %s: the file ends at line %d", argument, lines)
	}
	return selection, nil
}
