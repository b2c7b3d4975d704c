package handlers

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"squadls/handlers/internal/document"
	"squadls/internal/fault"
	"squadls/internal/textfile"
	"squadls/squads/client"
	"squadls/squads/tasks"
)

const (
	// reportTime is how long an editor that says it applied an edit has to report the change.
	reportTime = 3 * time.Second
	// settleTime outlasts the delay with which editors batch their changes.
	settleTime = 600 * time.Millisecond
)

func (s *Session) accept(ctx context.Context, client *client.Client, id string, acceptance tasks.Acceptance) (tasks.Task, error) {
	e := &editor{session: s}
	defer s.afterDecision(s.withFiles())
	task, err := client.Accept(ctx, id, acceptance, e)
	if err == nil {
		what := "task"
		if task.State != tasks.Accepted {
			what = "part of task"
		}
		sentences := []string{fmt.Sprintf("Accepted %s %s.%s", what, task.ID, e.unsaved(string(task.Workspace)))}
		for _, warning := range task.Warnings {
			if slices.Contains([]tasks.WarningKind{tasks.StaleWarning, tasks.MarkersWarning, tasks.ConflictWarning, tasks.MovedWarning, tasks.UnsentWarning}, warning.Kind) {
				sentences = append(sentences, sentence(strings.ToUpper(warning.Message[:1])+warning.Message[1:])+".")
			}
		}
		s.show(protocol.MessageTypeInfo, strings.Join(sentences, " "))
	}
	return task, err
}

func (s *Session) revert(ctx context.Context, client *client.Client, id string, force bool) (tasks.Task, error) {
	e := &editor{session: s}
	defer s.afterDecision(s.withFiles())
	task, err := client.Revert(ctx, id, force, e)
	if err == nil {
		s.show(protocol.MessageTypeInfo, fmt.Sprintf("Reverted task %s.%s", task.ID, e.unsaved(string(task.Workspace))))
	}
	return task, err
}

// An editor shows the client's buffers to one request, and lets an accept or a revert change them.
type editor struct {
	session *Session
	asOf    *state   // if not nil, the buffers are as they were then
	edited  []string // guarded by the session's lock
}

// editor returns the buffers that the request's positions refer to.
func (v view) editor() *editor { return &editor{session: v.session, asOf: &v.state} }

func (e *editor) ID() string { return e.session.listing.ID }

func (e *editor) Buffers() map[string]tasks.Buffer {
	if e.asOf != nil {
		return e.asOf.buffers()
	}
	e.session.mu.Lock()
	now := e.session.viewLocked()
	e.session.mu.Unlock()
	return now.buffers()
}

// Replace believes only the didChange that follows its edit: Neovim skips a
// stale edit and answers that it applied it. An edit cannot be called back, so
// once it is sent Replace sees it through, whatever becomes of ctx.
func (e *editor) Replace(ctx context.Context, path, from, to string) error {
	if err := ctx.Err(); err != nil || from == to {
		return err
	}
	s := e.session
	f, expected := s.expect(path, from, to)
	if f == nil {
		return fmt.Errorf("%s: %w", path, tasks.ErrBufferChanged)
	}
	defer s.forget(expected)

	var result protocol.ApplyWorkspaceEditResult
	err := s.call(protocol.MethodWorkspaceApplyEdit, f.editTo(to), &result)
	patience := settleTime
	if result.Applied {
		patience = reportTime
	}
	if !wait(s.ctx, expected.changed, patience) {
		return fault.EditRefused.Errorf("the editor did not apply the edit to %s (%s)", filepath.Base(path), refusal(result, err))
	}
	if !wait(s.ctx, expected.met, settleTime) {
		return fmt.Errorf("%s: %w", path, tasks.ErrBufferChanged)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	e.edited = append(e.edited, path)
	return nil
}

// unsaved returns a sentence that names the edited buffers, if there are any.
func (e *editor) unsaved(root string) string {
	var names []string
	for _, path := range e.edited {
		names = append(names, strings.TrimPrefix(path, root+string(filepath.Separator)))
	}
	if len(names) == 0 || e.session.savesBuffers {
		return ""
	}
	slices.Sort(names)
	return " Not saved yet: " + strings.Join(slices.Compact(names), ", ") + "."
}

func (f *file) editTo(text string) *protocol.ApplyWorkspaceEditParams {
	change := &protocol.TextDocumentEdit{}
	change.TextDocument.URI, change.TextDocument.Version = f.uri, new(f.version)
	for _, edit := range document.Diff(f.text.String(), text) {
		change.Edits = append(change.Edits, &protocol.TextEdit{Range: f.text.Range(edit.Span), NewText: edit.New})
	}
	return &protocol.ApplyWorkspaceEditParams{
		Label: new("Squad change"),
		Edit:  protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{change}},
	}
}

func refusal(result protocol.ApplyWorkspaceEditResult, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case result.Applied:
		return "it said that it had, but the buffer did not change"
	case result.FailureReason != nil:
		return *result.FailureReason
	default:
		return "it gave no reason"
	}
}

// An expectation waits for a buffer to pass through a text. It sees each change
// singly, since the user's next keystroke may share a didChange with the edit.
type expectation struct {
	changed, met <-chan struct{}
	observe      func(*file)
}

// expect returns the buffer of path, or nil if it does not hold from.
func (s *Session) expect(path, from, to string) (*file, *expectation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.fileAt(path)
	if f == nil || f.text.String() != from {
		return nil, nil
	}
	changed, met := make(chan struct{}), make(chan struct{})
	change, meet := sync.OnceFunc(func() { close(changed) }), sync.OnceFunc(func() { close(met) })
	expected := &expectation{changed, met, func(now *file) {
		if now.uri != f.uri {
			return
		}
		change()
		if textfile.Same(now.text.String(), to) {
			meet()
		}
	}}
	s.expected[expected] = struct{}{}
	return f, expected
}

func (s *Session) forget(expected *expectation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.expected, expected)
}

func wait(ctx context.Context, done <-chan struct{}, patience time.Duration) bool {
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(patience):
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}
