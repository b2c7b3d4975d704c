package fakeeditor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"squadls/squads/tasks"
)

// A Screen is all that the server has shown, oldest first.
type Screen struct {
	Diagnostics map[string][]Diagnostic // the present ones, by path
	Messages    []string
	Progress    []Progress
	Documents   []string     // the paths that it asked to show
	Tasks       []tasks.Task // every change of every task
	Resets      []struct{ Workspace string }
	Reloads     []Reload
	Events      []Event
	Errors      []Error // replies to messages that it could not read
}

// A Diagnostic is a remark on some text.
type Diagnostic struct {
	Range    Range  `json:"range"`
	Severity int    `json:"severity,omitzero"`
	Source   string `json:"source,omitzero"`
	Message  string `json:"message"`
}

// Progress is one step of a progress bar.
type Progress struct {
	Token string
	Value struct {
		Kind, Title, Message string
		Cancellable          bool
	}
}

// A Reload says which parts of a workspace changed.
type Reload struct{ Kinds []string }

// An Event is an entry in the log of the task with this ID.
type Event struct {
	ID    string
	Event tasks.Event
}

// Await returns the screen once condition holds for it.
func (e *Editor) Await(ctx context.Context, what string, condition func(Screen) bool) (Screen, error) {
	for {
		e.mu.Lock()
		screen, changed := e.screen, e.changed
		e.mu.Unlock()
		if condition(screen) {
			return screen, nil
		}
		select {
		case <-changed:
		case <-e.ended:
			return screen, errors.Join(fmt.Errorf("the server left before %s", what), e.exit)
		case <-ctx.Done():
			return screen, fmt.Errorf("waiting for %s: %w\nmessages: %q\ndiagnostics: %+v", what, ctx.Err(), screen.Messages, screen.Diagnostics)
		}
	}
}

// AwaitTask returns the task that changed last, once it is in the given state.
func (e *Editor) AwaitTask(ctx context.Context, state tasks.State) (task tasks.Task, err error) {
	_, err = e.Await(ctx, "a task that is "+string(state), func(s Screen) bool {
		if len(s.Tasks) > 0 {
			task = s.Tasks[len(s.Tasks)-1]
		}
		return task.State == state
	})
	return task, err
}

// AwaitMessage returns the first message that contains text.
func (e *Editor) AwaitMessage(ctx context.Context, text string) (string, error) {
	matches := func(message string) bool { return strings.Contains(message, text) }
	screen, err := e.Await(ctx, fmt.Sprintf("a message with %q", text), func(s Screen) bool { return slices.ContainsFunc(s.Messages, matches) })
	if err != nil {
		return "", err
	}
	return screen.Messages[slices.IndexFunc(screen.Messages, matches)], nil
}

// display puts a message on the screen, in a way that leaves earlier copies of the screen intact.
func (e *Editor) display(m message) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	close(e.changed)
	e.changed = make(chan struct{})

	s := &e.screen
	switch m.Method {
	case "":
		s.Errors = append(s.Errors, *m.Error)
		return nil
	case "$/progress":
		return appendDecoded(&s.Progress, m.Params)
	case "squadls/tasks/didChange":
		return appendDecoded(&s.Tasks, m.Params)
	case "squadls/tasks/didReset":
		return appendDecoded(&s.Resets, m.Params)
	case "squadls/didChange":
		return appendDecoded(&s.Reloads, m.Params)
	case "squadls/tasks/event":
		return appendDecoded(&s.Events, m.Params)
	}

	var params struct {
		URI, Message string
		Diagnostics  []Diagnostic
	}
	err := json.Unmarshal(m.Params, &params)
	switch m.Method {
	case "window/showMessage", "window/showMessageRequest":
		s.Messages = append(s.Messages, params.Message)
	case "window/showDocument":
		s.Documents = append(s.Documents, PathOf(params.URI))
	case "textDocument/publishDiagnostics":
		s.Diagnostics = maps.Clone(s.Diagnostics)
		s.Diagnostics[PathOf(params.URI)] = params.Diagnostics
	}
	return err
}

func appendDecoded[T any](list *[]T, data []byte) error {
	var item T
	err := json.Unmarshal(data, &item)
	*list = append(*list, item)
	return err
}

// PathOf returns the file that a URI names.
func PathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil {
		return uri
	}
	if withDrive := strings.TrimPrefix(parsed.Path, "/"); filepath.IsAbs(withDrive) {
		return filepath.Clean(withDrive)
	}
	return parsed.Path
}
