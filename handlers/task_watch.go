package handlers

import (
	"context"
	"fmt"
	"reflect"
	"slices"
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

// A taskView keeps the editor's picture of one project's tasks up to date.
type taskView struct {
	session *Session
	client  *client.Client
	started time.Time
	bars    progressBars
	last    map[string]tasks.Task
}

// watch shows a project's tasks until ctx ends, whichever process changes them.
func (s *Session) watch(ctx context.Context, p *project) {
	defer s.survivePanic()
	v := taskView{s, p.workspace.Tasks(), time.Now(), progressBars{session: s, tokens: map[string][]protocol.String{}}, map[string]tasks.Task{}}
	defer v.bars.endAll()
	s.recallAccepted(ctx, v.client)

	var batch []tasks.Update
	err := v.client.Watch(ctx, func(update tasks.Update) {
		if batch = append(batch, update); !update.More {
			v.show(ctx, batch)
			batch = nil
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

// show takes updates together, since each file's diagnostics are sent whole.
func (v *taskView) show(ctx context.Context, batch []tasks.Update) {
	s := v.session
	shown := make([]*shownTask, len(batch))
	for i, update := range batch {
		if update.Gone {
			update.Task.State = tasks.Discarded // as far as the screen goes
		}
		shown[i] = s.place(ctx, v.client, update.Task)
	}
	s.setTasks(ctx, shown)

	var news []tasks.Task
	for i, update := range batch {
		task, before := shown[i].Task, v.last[update.Task.ID]
		if v.bars.show(task); update.Gone {
			delete(v.last, task.ID)
			continue
		}
		v.last[task.ID] = tasks.Task{State: task.State, Question: task.Question, Proof: task.Proof, Extent: task.Extent, Edited: task.Edited}
		moved := before.State != task.State || task.Question != nil && (before.Question == nil || before.Question.ID != task.Question.ID)
		if moved || before.Extent != task.Extent || task.Edited != nil || before.Edited != nil || !reflect.DeepEqual(before.Proof, task.Proof) {
			s.refreshReview(ctx, v.client, task.ID)
		}
		for _, event := range update.Events {
			s.notify(taskEvent, asJSON{taskEventParams{task.ID, event}})
		}
		s.notify(taskDidChange, asJSON{task})
		// Of what happened while the editor was closed, only a diff or a question
		// that waits is news. A revert has its own message.
		if moved && isNews(task) && before.State != tasks.Accepted && (task.Updated.After(v.started) || task.State == tasks.Ready || task.Question != nil) {
			news = append(news, task)
		}
	}
	if last := batch[len(batch)-1]; last.Gone {
		s.notify(tasksDidReset, asJSON{tasksDidResetParams{last.Task.Workspace}})
	}
	if !s.presentsTasks {
		s.announce(news)
	}
}

// place finds the text that a task and its findings are about.
func (s *Session) place(ctx context.Context, client *client.Client, task tasks.Task) *shownTask {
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
	return shown
}

func (s *Session) setTasks(ctx context.Context, changed []*shownTask) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return // The folder has been removed.
	}
	var open []*shownTask
	for _, task := range changed {
		if s.noteAccepted(task.Task); task.State.Active() || task.State.Undecided() {
			s.tasks[task.ID], open = task, append(open, task)
		} else {
			delete(s.tasks, task.ID)
		}
	}
	for name, f := range s.files {
		s.files[name] = f.marking(slices.Values(open))
	}
	s.publishAll()
}
