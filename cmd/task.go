package cmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"squadls/squads/tasks"
)

func (a *app) taskCommand() *cobra.Command {
	return group("task", "See tasks and decide on them",
		a.taskListCommand(), a.taskShowCommand(), a.taskLogCommand(), a.taskDiffCommand(),
		a.taskAcceptCommand(), a.taskRevertCommand(), a.taskReviseCommand(), a.taskSteerCommand(), a.taskTakeCommand(), a.taskAnswerCommand(),
		a.decision("pr ID", "Open or update a pull request, a draft until it is approved", func(ctx context.Context, id string, _ []string) (tasks.Task, error) {
			return a.workspace.Tasks().OpenPullRequest(ctx, id)
		}),
		a.decision("cancel ID", "Stop a task; its work so far is kept", func(ctx context.Context, id string, _ []string) (tasks.Task, error) {
			return a.workspace.Tasks().Cancel(ctx, id)
		}),
		a.decision("discard ID", "Put a task away without accepting it", func(ctx context.Context, id string, _ []string) (tasks.Task, error) {
			return a.workspace.Tasks().Discard(ctx, id)
		}),
	)
}

// onTask returns a command whose first argument is a task's id.
func (a *app) onTask(use, summary string, run func(ctx context.Context, id string, rest []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: summary, Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeTask,
		RunE: func(command *cobra.Command, args []string) error { return run(command.Context(), args[0], args[1:]) },
	}
}

// decision returns a command that moves a task to another state.
func (a *app) decision(use, summary string, decide func(ctx context.Context, id string, rest []string) (tasks.Task, error)) *cobra.Command {
	return a.onTask(use, summary, func(ctx context.Context, id string, rest []string) error {
		task, err := decide(ctx, id, rest)
		if err != nil {
			return err
		}
		return a.print(task, func(p *printer) {
			p.heading(task)
			p.files(task)
			p.warnings(task, tasks.StaleWarning, tasks.MarkersWarning, tasks.ConflictWarning, tasks.MovedWarning, tasks.SplitWarning, tasks.LeftOutWarning, tasks.StaysWarning, tasks.UnsentWarning)
			p.pullRequest(task.PullRequest)
			p.nextSteps(task)
		})
	})
}

func (a *app) completeTask(command *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 || a.start() != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	all, _ := a.workspace.Tasks().List(command.Context(), screenful) // A shell has nowhere to show an error.
	for _, task := range all {
		ids = append(ids, cobra.CompletionWithDesc(task.ID, string(task.State)+": "+printable(firstLine(task.Instruction))))
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// screenful is how many tasks a person is shown unless they ask for more.
const screenful = 100

func (a *app) taskListCommand() *cobra.Command {
	var limit int
	command := &cobra.Command{
		Use:   "list",
		Short: "List the workspace's tasks, newest first",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if a.json && !command.Flag("limit").Changed {
				limit = 0
			}
			all, err := a.workspace.Tasks().List(command.Context(), limit)
			if err != nil {
				return err
			}
			if !a.json && limit > 0 && len(all) == limit {
				defer fmt.Fprintf(os.Stderr, "These are the newest %d; --limit 0 lists all.\n", limit)
			}
			return a.print(map[string][]tasks.Task{"tasks": all}, func(p *printer) { p.taskList(all, a.workspace.Root()) })
		},
	}
	command.Flags().IntVar(&limit, "limit", screenful, "list only the newest `N`; 0 for all, which is the default with --json")
	return command
}

func (a *app) taskShowCommand() *cobra.Command {
	return a.onTask("show ID", "Show a task's summary, check, reviews and cost", func(ctx context.Context, id string, _ []string) error {
		task, err := a.workspace.Tasks().Get(ctx, id)
		if err != nil {
			return err
		}
		return a.print(task, func(p *printer) { p.task(task, "") })
	})
}

func (a *app) taskLogCommand() *cobra.Command {
	var follow bool
	command := a.onTask("log ID", "Show who did what, with the verdict on each tool call", func(ctx context.Context, id string, _ []string) error {
		task, err := a.workspace.Tasks().Get(ctx, id)
		if err != nil {
			return err
		}
		if follow {
			if task, err = a.follow(ctx, task, &progress{out: newPrinter(os.Stdout)}); err != nil {
				return err
			}
		}
		events, err := a.workspace.Tasks().Events(ctx, id, 0)
		if err != nil {
			return err
		}
		return a.print(map[string][]tasks.Event{"events": events}, func(p *printer) {
			if follow {
				p.nextSteps(task)
				return
			}
			for _, event := range events {
				if event.Kind != tasks.DeltaEvent {
					p.line("%s", strings.ReplaceAll(p.event(event), "\n", "\n          "))
				}
			}
		})
	})
	command.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the task stops")
	return command
}

func (a *app) taskDiffCommand() *cobra.Command {
	var attempt int
	command := a.onTask("diff ID", "Show a task's change as a patch", func(ctx context.Context, id string, _ []string) error {
		diff, err := a.workspace.Tasks().AttemptDiff(ctx, id, attempt)
		if err != nil {
			return err
		}
		return a.print(diff, func(p *printer) { p.patch(diff.Patch) })
	})
	command.Flags().IntVar(&attempt, "attempt", 0, "show that of attempt `N`, if the task has several")
	return command
}

func (a *app) taskAcceptCommand() *cobra.Command {
	var acceptance tasks.Acceptance
	command := a.decision("accept ID [PATH...]", "Merge a task's change, or some of its files, into your project",
		func(ctx context.Context, id string, paths []string) (tasks.Task, error) {
			for _, argument := range paths {
				// The path itself may be a symlink that the task changed.
				argument = filepath.Clean(argument)
				folder, err := a.path(filepath.Dir(argument))
				if err != nil {
					return tasks.Task{}, err
				}
				acceptance.Paths = append(acceptance.Paths, filepath.Join(folder, filepath.Base(argument)))
			}
			return a.workspace.Tasks().Accept(ctx, id, acceptance, nil)
		})
	command.Args = cobra.MinimumNArgs(1)
	command.Flags().BoolVar(&acceptance.Force, "force", false, "accept work that is vetoed or unfinished, or onto another branch than the task's")
	command.Flags().BoolVar(&acceptance.Markers, "markers", false, "apply what merges, and write git's conflict markers for the rest")
	return command
}

func (a *app) taskRevertCommand() *cobra.Command {
	var force bool
	command := a.decision("revert ID", "Take back what was accepted, keeping your edits since", func(ctx context.Context, id string, _ []string) (tasks.Task, error) {
		return a.workspace.Tasks().Revert(ctx, id, force, nil)
	})
	command.Flags().BoolVar(&force, "force", false, "revert on another branch than the task's")
	return command
}

func (a *app) taskReviseCommand() *cobra.Command {
	var files fileList
	var detach bool
	command := a.onTask("revise ID TEXT", "Ask for a new version, or a follow-up to an accepted task, and follow it", func(ctx context.Context, id string, words []string) error {
		message, err := a.message(words, files)
		if err != nil {
			return err
		}
		a.warnOfTools()
		task, err := a.workspace.Tasks().Revise(ctx, id, message)
		if err != nil {
			return err
		}
		return a.see(ctx, task, detach)
	})
	command.Args = cobra.MinimumNArgs(2)
	files.addFlag(command)
	command.Flags().BoolVar(&detach, "detach", false, "return at once")
	return command
}

func (a *app) taskSteerCommand() *cobra.Command {
	var files fileList
	command := a.decision("steer ID TEXT", "Send a message to the agents at work on a task", func(ctx context.Context, id string, words []string) (tasks.Task, error) {
		message, err := a.message(words, files)
		if err != nil {
			return tasks.Task{}, err
		}
		return a.workspace.Tasks().Steer(ctx, id, message)
	})
	command.Args = cobra.MinimumNArgs(2)
	files.addFlag(command)
	return command
}

func (a *app) taskTakeCommand() *cobra.Command {
	var detach bool
	command := a.onTask("take ID N", "Take another of a task's attempts, and follow its check and review", func(ctx context.Context, id string, rest []string) error {
		number, err := strconv.Atoi(rest[0])
		if err != nil {
			return usagef(`%q is not the number of an attempt; "squadls task show %s" lists them`, rest[0], id)
		}
		task, err := a.workspace.Tasks().Take(ctx, id, number, nil)
		if err != nil {
			return err
		}
		return a.see(ctx, task, detach)
	})
	command.Args = cobra.ExactArgs(2)
	command.Flags().BoolVar(&detach, "detach", false, "return at once")
	return command
}
