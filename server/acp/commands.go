package acp

import (
	"context"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"squadls/internal/fault"
	"squadls/squads/tasks"
)

// A command is a prompt that acts on the session's latest task, and goes to no model.
type command struct {
	name, doc string
	run       func(*session, context.Context, tasks.Task) error
}

var commands = []command{
	{"show", "Follow the task, or decide on its diff", func(s *session, ctx context.Context, task tasks.Task) error {
		return s.attend(ctx, task.ID, 0)
	}},
	{"force", "Accept the diff, though it is vetoed or unfinished", func(s *session, ctx context.Context, task tasks.Task) error {
		s.mu.Lock()
		shown := s.shown
		s.mu.Unlock()
		s.accept(ctx, task, tasks.Acceptance{Force: true, Version: shown})
		return nil
	}},
	{"revert", "Take the accepted change out again", func(s *session, ctx context.Context, task tasks.Task) error {
		_, err := s.tasks.Revert(ctx, task.ID, false, s.editorOf(ctx, task))
		return s.confirm(ctx, err, "Reverted task %s.", task.ID)
	}},
	{"discard", "Put the task away, so that the next message starts a new one", func(s *session, ctx context.Context, task tasks.Task) error {
		_, err := s.tasks.Discard(ctx, task.ID)
		return s.confirm(ctx, err, "Discarded task %s.", task.ID)
	}},
}

func findCommand(prompt string) (command, bool) {
	i := slices.IndexFunc(commands, func(c command) bool { return prompt == "/"+c.name })
	return commands[max(i, 0)], i >= 0
}

func availableCommands() sdk.SessionUpdate {
	update := &sdk.SessionAvailableCommandsUpdate{SessionUpdate: "available_commands_update"}
	for _, c := range commands {
		update.AvailableCommands = append(update.AvailableCommands, sdk.AvailableCommand{Name: c.name, Description: c.doc})
	}
	return sdk.SessionUpdate{AvailableCommandsUpdate: update}
}

func (s *session) runCommand(ctx context.Context, c command) error {
	s.mu.Lock()
	task, err := s.latest(ctx)
	s.mu.Unlock()
	switch {
	case err != nil:
		return err
	case task.ID == "":
		return fault.WrongState.Errorf("this thread has no task yet; say what the squad should do")
	}
	return c.run(s, ctx, task)
}

func (s *session) confirm(ctx context.Context, failure error, format string, args ...any) error {
	if failure == nil {
		s.say(ctx, fmt.Sprintf(format, args...))
	}
	return failure
}
