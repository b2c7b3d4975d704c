package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

// play does what a developer would, and prints what they would see.
func play(ctx context.Context, bed *testbed.Bed) (err error) {
	editor, err := fakeeditor.Launch(bed.Command(ctx, "serve"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, editor.Close()) }()
	file := filepath.Join(bed.Project, "backoff.go")
	if err := errors.Join(editor.Initialize(ctx, "utf-16", bed.Project), editor.Open(file)); err != nil {
		return err
	}

	scene("The developer opens backoff.go. Its test fails.")
	quote(editor.Text(file))
	if goTest(ctx, bed) == nil {
		return errors.New("the sample's test should fail at first")
	}

	scene("They run the code action on the comment, and keep typing.")
	if err := choose(ctx, editor, file, "squad: double", "Delegate to squad"); err != nil {
		return err
	}
	task, err := awaitStart(ctx, editor)
	if err != nil {
		return err
	}
	if err := editor.Edit(file, "repeated attempts.", "repeated attempts, to spare a struggling server."); err != nil {
		return err
	}
	if task, err = narrate(ctx, editor, task); err != nil {
		return err
	}
	if task.State != tasks.Ready {
		return fmt.Errorf("the task ended %s, so there is nothing to accept %s", task.State, task.Error)
	}

	scene(fmt.Sprintf("The change is ready, for %d tokens. No file of theirs has changed.", task.Usage.InputTokens+task.Usage.OutputTokens))
	var diff tasks.Diff
	if err := editor.Call(ctx, "squadls/tasks/diff", fakeeditor.Object{"id": task.ID}, &diff); err != nil {
		return err
	}
	quote(diff.Patch)

	scene("They accept. It merges with what they typed in line 1, and the test passes.")
	if err := choose(ctx, editor, file, "squad: double", "Accept"); err != nil {
		return err
	}
	if _, err := editor.AwaitTask(ctx, tasks.Accepted); err != nil {
		return err
	}
	quote(editor.Text(file))
	if !strings.Contains(editor.Text(file), "struggling server") {
		return errors.New("what the developer typed is gone")
	}
	if err := editor.Save(file); err != nil {
		return err
	}
	return goTest(ctx, bed)
}

func choose(ctx context.Context, editor *fakeeditor.Editor, file, at, title string) error {
	action, err := editor.Action(ctx, file, at, title)
	if err != nil {
		return err
	}
	quote("> " + action.Title)
	return editor.Execute(ctx, action)
}

// awaitStart returns the new task, or the server's reason for there being none.
func awaitStart(ctx context.Context, editor *fakeeditor.Editor) (tasks.Task, error) {
	screen, err := editor.Await(ctx, "the task", func(s fakeeditor.Screen) bool { return len(s.Tasks)+len(s.Messages) > 0 })
	if err != nil {
		return tasks.Task{}, err
	}
	if len(screen.Tasks) == 0 {
		return tasks.Task{}, errors.New(screen.Messages[0])
	}
	return screen.Tasks[0], nil
}

// narrate prints a task's events until it stops.
func narrate(ctx context.Context, editor *fakeeditor.Editor, task tasks.Task) (tasks.Task, error) {
	told := 0
	for state := tasks.Queued; state.Active(); {
		screen, err := editor.Await(ctx, "an event", func(s fakeeditor.Screen) bool { return len(s.Events) > told })
		if err != nil {
			return task, err
		}
		for _, entry := range screen.Events[told:] {
			event := entry.Event
			if event.Kind == "state" {
				state = tasks.State(event.Text)
			}
			line, _, _ := strings.Cut(event.Text, "\n")
			fmt.Printf("    %-13s %s\n", cmp.Or(event.Agent, string(event.Kind)), line)
		}
		told = len(screen.Events)
	}
	err := editor.Call(ctx, "squadls/tasks/get", fakeeditor.Object{"id": task.ID}, &task)
	return task, err
}

func goTest(ctx context.Context, bed *testbed.Bed) error {
	cmd := exec.CommandContext(ctx, "go", "test", "./...")
	cmd.Dir, cmd.Env = bed.Project, bed.Env
	output, err := cmd.CombinedOutput()
	quote("$ go test ./...\n" + string(output))
	return err
}

func scene(title string) { fmt.Printf("\n== %s\n", title) }

func quote(text string) {
	fmt.Println()
	for line := range strings.Lines(strings.TrimSpace(text) + "\n") {
		fmt.Print("    ", line)
	}
}
