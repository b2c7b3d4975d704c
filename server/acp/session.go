package acp

import (
	"context"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"squadls/internal/fault"
	"squadls/internal/shorten"
	"squadls/squads/client"
	"squadls/squads/tasks"
)

// A session is one thread in the client. Its prompts go to its latest task.
type session struct {
	peer
	home  string
	files sdk.FileSystemCapabilities
	tasks *client.Client

	// mu is held while a prompt is being stored, so that a cancel finds its task.
	mu     sync.Mutex
	record record
	shown  string // the version of the last diff that the client was sent
}

const (
	delegateMode sdk.SessionModeId = "delegate"
	planMode     sdk.SessionModeId = "plan"
)

func (s *session) modes() *sdk.SessionModeState {
	return &sdk.SessionModeState{CurrentModeId: s.record.Mode, AvailableModes: []sdk.SessionMode{
		{Id: delegateMode, Name: "Delegate", Description: new("The squad works in a private copy, and you accept its diff.")},
		{Id: planMode, Name: "Plan first", Description: new("A new task waits until you have approved its plan.")},
	}}
}

func (s *session) setMode(mode sdk.SessionModeId) error {
	if mode != delegateMode && mode != planMode {
		return fault.Invalid.Errorf("there is no mode %q; choose %s or %s", mode, delegateMode, planMode)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record.Mode = mode
	return nil
}

func (s *session) prompt(ctx context.Context, blocks []sdk.ContentBlock) error {
	m, err := readPrompt(blocks)
	if err != nil {
		return err
	}
	if command, isCommand := findCommand(m.text); isCommand {
		return s.runCommand(ctx, command)
	}
	// What the user has typed is stored even if they leave at once.
	task, seen, err := s.pass(context.WithoutCancel(ctx), m)
	if err != nil {
		return err
	}
	return s.attend(ctx, task.ID, seen)
}

// pass gives a message to the latest task, or starts one with it. It also returns how many events the task had before.
func (s *session) pass(ctx context.Context, m message) (task tasks.Task, seen int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last, err := s.latest(ctx)
	if err != nil {
		return task, 0, err
	}
	editor := s.editor(ctx, m.paths())
	revision := tasks.Revision{Text: m.text, Attachments: m.attachments, Editor: editor}
	switch q := last.Question; {
	case last.ID == "" || last.State == tasks.Discarded:
		task, err = s.tasks.Delegate(ctx, tasks.Request{Instruction: m.text, Attachments: m.attachments, Plan: s.record.Mode == planMode, Editor: editor})
	case q == nil, len(m.attachments) > 0 && (q.Tool != "" || q.Cost != nil): // With files, it is no reply to an approval or the cap.
		task, err = s.tasks.Steer(ctx, last.ID, revision)
	default:
		task, err = s.tasks.Answer(ctx, last.ID, tasks.Answer{Text: m.text, Question: q.ID, Attachments: m.attachments, Editor: editor})
	}
	if err != nil {
		return task, 0, err
	}
	if seen = last.LastEvent; !slices.Contains(s.record.Tasks, task.ID) {
		s.record.Tasks, seen = append(s.record.Tasks, task.ID), 0
	}
	if s.record.Title == "" {
		s.record.Title = shorten.Sentence(m.text)
	}
	return task, seen, s.record.save(s.home)
}

// latest returns a zero task if the session has none. It needs the mutex.
func (s *session) latest(ctx context.Context) (tasks.Task, error) {
	if len(s.record.Tasks) == 0 {
		return tasks.Task{}, nil
	}
	return s.tasks.Get(ctx, s.record.Tasks[len(s.record.Tasks)-1])
}

func (s *session) cancel(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	task, err := s.latest(ctx)
	if err == nil && task.State.Active() {
		_, err = s.tasks.Cancel(ctx, task.ID)
	}
	return err
}

// replay tells what the user has said in the session, and what has come of each task.
func (s *session) replay(ctx context.Context) error {
	for _, id := range s.record.Tasks {
		task, err := s.tasks.Get(ctx, id)
		if err != nil {
			return err
		}
		log, err := s.tasks.Events(ctx, id, 0)
		if err != nil {
			return err
		}
		s.send(ctx, sdk.UpdateUserMessageText(task.Instruction))
		for _, event := range log {
			switch event.Kind {
			case tasks.QuestionEvent:
				s.say(ctx, prose(event.Agent+" asks: "+event.Text))
			case tasks.AnswerEvent, tasks.SteerEvent, tasks.RevisionEvent:
				if event.Agent == "" {
					s.send(ctx, sdk.UpdateUserMessageText("\n\n"+event.Text))
				}
			}
		}
		s.say(ctx, result(task))
		if task.State.Active() || task.State == tasks.Ready {
			s.say(ctx, "Send `/show` to take it up again.")
		}
	}
	return nil
}
