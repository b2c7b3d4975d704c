package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"squadls/internal/paths"
	"squadls/internal/textfile"
	"squadls/squads/tasks"
)

func (a *app) taskAnswerCommand() *cobra.Command {
	var planFile string
	var edit bool
	var files fileList
	command := a.decision("answer ID TEXT", "Answer a waiting task's question; an approval takes allow, always or deny, and a plan approve",
		func(ctx context.Context, id string, words []string) (tasks.Task, error) {
			said, err := a.message(words, files)
			if err != nil {
				return tasks.Task{}, err
			}
			task, err := a.workspace.Tasks().Get(ctx, id)
			if err != nil {
				return task, err
			}
			answer := tasks.Answer{Text: said.Text, Attachments: said.Attachments}
			if question := task.Question; question != nil {
				answer.Text, answer.Question = choiceFor(said.Text, question.Choices), question.ID
			}
			if edit {
				planFile, err = a.editPlan(ctx, task)
			}
			if err == nil && planFile != "" {
				answer.Plan, err = readPlan(planFile)
			}
			if err != nil {
				return task, err
			}
			if task, err = a.workspace.Tasks().Answer(ctx, id, answer); err == nil && answer.Text != said.Text {
				fmt.Fprintln(os.Stderr, "Answered:", printable(answer.Text))
			}
			return task, err
		})
	command.Args = cobra.MinimumNArgs(2)
	files.addFlag(command)
	command.Flags().StringVar(&planFile, "plan", "", "put your version of the plan, from `FILE`, in place of the squad's")
	command.Flags().BoolVar(&edit, "edit", false, "first edit the plan in $VISUAL or $EDITOR")
	command.MarkFlagsMutuallyExclusive("plan", "edit")
	return command
}

// editPlan returns the file in which the user has edited a task's plan. That stays, so that a refused answer loses nothing.
func (a *app) editPlan(ctx context.Context, task tasks.Task) (string, error) {
	editor := strings.Fields(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")))
	switch {
	case task.Question == nil || !task.Question.Plan:
		return "", fmt.Errorf("task %s does not wait for approval of a plan", task.ID)
	case len(editor) == 0:
		return "", errors.New("--edit needs an editor; set EDITOR, or give your version with --plan FILE")
	}
	file := filepath.Join(a.workspace.Tasks().Folder(task.ID), fmt.Sprintf("edited-plan-%d.md", task.Question.ID)) // plan-N.md is the language server's, with more than the plan.
	if !paths.Exists(file) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(task.Plan+"\n"), 0o600)); err != nil {
			return "", err
		}
	}
	run := exec.CommandContext(ctx, editor[0], append(editor[1:], file)...)
	run.Stdin, run.Stdout, run.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := run.Run(); err != nil {
		return "", fmt.Errorf("%s failed, so nothing was answered: %w", editor[0], err)
	}
	return file, nil
}

func readPlan(file string) (string, error) {
	data, err := os.ReadFile(file)
	plan, _ := textfile.Decode(data)
	if err == nil && strings.TrimSpace(plan) == "" {
		err = fmt.Errorf("%s is empty, so nothing was answered", file)
	}
	return plan, err
}
