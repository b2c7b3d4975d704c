package handlers

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"go.lsp.dev/protocol"

	"squadls/internal/fileuri"
	"squadls/squads/client"
	"squadls/squads/tasks"
)

const (
	taskDidChange = "squadls/tasks/didChange"
	taskEvent     = "squadls/tasks/event"
	tasksDidReset = "squadls/tasks/didReset"
)

type tasksDidResetParams struct {
	Workspace fileuri.Path `json:"workspace"`
}

type taskEventParams struct {
	ID    string      `json:"id"`
	Event tasks.Event `json:"event"`
}

// watch shows a project's tasks until ctx ends, whichever process changes them.
func (s *Session) watch(ctx context.Context, p *project) {
	defer s.survivePanic()
	started, client := time.Now(), p.workspace.Tasks()
	bars := progressBars{session: s, tokens: map[string][]protocol.String{}}
	defer bars.endAll()
	last := map[string]tasks.Task{}
	s.recallAccepted(ctx, client)

	err := client.Watch(ctx, func(update tasks.Update) {
		task := update.Task
		if update.Gone {
			delete(last, task.ID)
			task.State = tasks.Discarded // as far as the screen goes
			s.setTask(ctx, &shownTask{Task: task})
			bars.show(task)
			s.notify(tasksDidReset, asJSON{tasksDidResetParams{task.Workspace}})
			return
		}
		before := last[task.ID]
		last[task.ID] = tasks.Task{State: task.State, Question: task.Question, Proof: task.Proof}
		moved := before.State != task.State || task.Question != nil && (before.Question == nil || before.Question.ID != task.Question.ID)
		if moved || !reflect.DeepEqual(before.Proof, task.Proof) {
			refreshReview(ctx, client, task.ID)
		}
		s.track(ctx, client, task)
		for _, event := range update.Events {
			s.notify(taskEvent, asJSON{taskEventParams{task.ID, event}})
		}
		s.notify(taskDidChange, asJSON{task})
		bars.show(task)
		// Of what happened while the editor was closed, only a diff or a question
		// that waits is news. A revert has its own message.
		if moved && !s.presentsTasks && before.State != tasks.Accepted && (task.Updated.After(started) || task.State == tasks.Ready || task.Question != nil) {
			s.announce(task)
		}
	})

	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && ctx.Err() == nil {
		p.stopWatching()
		p.stopWatching = nil // The project's next use tries again.
		s.show(protocol.MessageTypeError, fmt.Sprintf("squadls cannot follow the tasks of %s: %v", p.workspace.Root(), err))
	}
}

// track moves the task's diagnostic to its present state.
func (s *Session) track(ctx context.Context, client *client.Client, task tasks.Task) {
	s.mu.Lock()
	previous, known := s.tasks[task.ID]
	s.mu.Unlock()

	shown := &shownTask{Task: task, findings: findingsOf(ctx, client, task)}
	if known {
		shown.origin = previous.origin
	}
	if shown.origin == nil && task.Location != nil {
		if origin, err := client.Origin(ctx, task.ID); err == nil {
			shown.origin = &origin
		}
	}
	s.setTask(ctx, shown)
}

func (s *Session) setTask(ctx context.Context, task *shownTask) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return // The folder has been removed.
	}
	s.noteAccepted(task.Task)
	if task.State.Active() || task.State.Undecided() {
		s.tasks[task.ID] = task
		for name, f := range s.files {
			s.files[name] = f.marking(task)
		}
	} else {
		delete(s.tasks, task.ID)
	}
	s.publishAll()
}

func (s *Session) announce(task tasks.Task) {
	switch task.State {
	case tasks.Ready:
		s.interrupt(protocol.MessageTypeInfo, status(task)+". "+whereToDecide(task))
	case tasks.Done:
		s.interrupt(protocol.MessageTypeInfo, status(task))
	case tasks.Waiting:
		if task.Question != nil {
			s.interrupt(protocol.MessageTypeWarning, status(task))
		}
	case tasks.Vetoed:
		s.interrupt(protocol.MessageTypeWarning, status(task))
	case tasks.Failed:
		s.interrupt(protocol.MessageTypeError, status(task))
	default:
	}
}

func whereToDecide(task tasks.Task) string {
	if task.Location != nil {
		return "Review it from the code actions on its lines in " + sentence(task.Location.Path) + "."
	}
	return "Review it from the code actions at the top of a file that it changed, or run: squadls task show " + task.ID
}
