package handlers

import (
	"context"
	"fmt"
	"path/filepath"

	"squadls/internal/fault"
	"squadls/squads/tasks"
)

type attemptArgument struct {
	ID      string `json:"id"`
	Attempt int    `json:"attempt"`
}

// attemptActions are those of an attempt's own document.
func attemptActions(task tasks.Task, number int) (actions []action) {
	if attempt, ok := attemptOf(task, number); ok {
		actions = takeActions(task, attempt)
	}
	return append(actions, taskAction("Review", task, reviewCommand))
}

func takeActions(task tasks.Task, attempt tasks.Candidate) []action {
	if attempt.Chosen || !can(task, "take") {
		return nil
	}
	return []action{attemptAction("Take", task, attempt, takeCommand)}
}

func attemptAction(verb string, task tasks.Task, attempt tasks.Candidate, command string) action {
	return action{verb + " " + oneLine(attempt.String(), 100), command, attemptArgument{task.ID, attempt.Number}}
}

func attemptOf(task tasks.Task, number int) (tasks.Candidate, bool) {
	if number < 1 || number > len(task.Attempts) {
		return tasks.Candidate{}, false
	}
	return task.Attempts[number-1], true
}

func (v view) showAttempt(ctx context.Context, argument attemptArgument) error {
	client, err := v.clientFor(argument.ID)
	if err != nil {
		return err
	}
	task, err := client.Get(ctx, argument.ID)
	if err != nil {
		return err
	}
	attempt, ok := attemptOf(task, argument.Attempt)
	if !ok {
		return fault.NotFound.Errorf("task %s has no attempt %d", task.ID, argument.Attempt)
	}
	diff, err := client.AttemptDiff(ctx, task.ID, attempt.Number)
	if err != nil {
		return err
	}
	path := filepath.Join(client.Folder(task.ID), fmt.Sprintf("attempt-%d.md", attempt.Number))
	if err := writeDocument(path, attemptDocument(task.ID, attempt, diff.Patch)); err != nil {
		return err
	}
	v.session.showFile(path, fmt.Sprintf("Attempt %d of task %s", attempt.Number, task.ID), true)
	return nil
}

func attemptDocument(id string, attempt tasks.Candidate, patch string) string {
	page := paragraphs{
		fmt.Sprint("# Attempt ", attempt.Number, ofTask, id),
		"Take it with a code action anywhere in this document. It is then checked and reviewed.",
	}
	page.block("text", attempt.String()+"\n"+attempt.Verdict)
	if attempt.Proof != nil {
		page.section("Proof", attempt.Proof.Summary)
	}
	page.section("Summary", attempt.Summary)
	page.diff(patch)
	return page.String()
}

func (v view) take(ctx context.Context, argument attemptArgument) error {
	client, err := v.clientFor(argument.ID)
	if err == nil {
		_, err = client.Take(context.WithoutCancel(ctx), argument.ID, argument.Attempt, v.editor())
	}
	return err
}
