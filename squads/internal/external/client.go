package external

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"squadls/internal/nudge"
	"squadls/squads/internal/llm"
)

// maxTextBytes bounds what is kept of one message.
const maxTextBytes = 1 << 20

// A client is the side of a session that the agent calls.
type client struct{ *Session }

// SessionUpdate implements [acp.Client].
func (c client) SessionUpdate(_ context.Context, params acp.SessionNotification) error {
	nudge.Send(c.heard)
	switch update := params.Update; {
	case update.AgentMessageChunk != nil && update.AgentMessageChunk.Content.Text != nil:
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.text.Len() < maxTextBytes {
			c.text.WriteString(update.AgentMessageChunk.Content.Text.Text)
		}
	case update.UsageUpdate != nil:
		c.meter.contexts.Add(update.UsageUpdate.Used)
	case update.ToolCall != nil:
		u := update.ToolCall
		c.progress(u.ToolCallId, u.Status, true, func(call *toolCall) {
			name := ""
			if u.Name != nil {
				name = *u.Name
			}
			call.note(u.Title, name, u.Kind, u.RawInput, u.Locations, u.Content)
		})
	case update.ToolCallUpdate != nil:
		u := update.ToolCallUpdate
		c.progress(u.ToolCallId, valueOf(u.Status), false, func(call *toolCall) {
			call.note(valueOf(u.Title), valueOf(u.Name), valueOf(u.Kind), valueOf(u.RawInput), valueOf(u.Locations), valueOf(u.Content))
		})
	}
	return nil
}

func (c client) progress(id acp.ToolCallId, status acp.ToolCallStatus, begins bool, edit func(*toolCall)) {
	call := c.track(id, edit)
	done := status == acp.ToolCallStatusCompleted || status == acp.ToolCallStatusFailed
	if done {
		c.mu.Lock()
		delete(c.calls, id)
		c.text.Reset() // What it said before is no part of its report.
		c.mu.Unlock()
	}
	// Calls that reach us are logged as they are judged.
	if (begins || done) && !call.asked && !c.isOurs(call) && call.title != "" && c.OnProgress != nil && c.Alive() {
		if err := c.OnProgress(call.title, done); err != nil {
			c.end(err)
		}
	}
}

func (s *Session) track(id acp.ToolCallId, edit func(*toolCall)) toolCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls[id] == nil {
		s.calls[id] = &toolCall{}
	}
	edit(s.calls[id])
	return *s.calls[id]
}

// ReadTextFile implements [acp.Client].
func (c client) ReadTextFile(ctx context.Context, params acp.ReadTextFileRequest) (response acp.ReadTextFileResponse, err error) {
	result, err := c.submit(ctx, permit("file_ops", map[string]any{"operation": "read", "path": params.Path}), false)
	if err == nil && result.Failed {
		err = refusal(result)
	}
	if err != nil {
		return response, err
	}
	// A tool's result is a page, and the agent may write back what it takes for the whole.
	text, err := c.Read(params.Path)
	if errors.Is(err, fs.ErrNotExist) && presetOf(c.Model).readsToCreate {
		return response, nil
	}
	lines := slices.Collect(strings.Lines(text))
	if params.Line != nil {
		lines = lines[min(max(int(*params.Line)-1, 0), len(lines)):]
	}
	if params.Limit != nil {
		lines = lines[:min(max(int(*params.Limit), 0), len(lines))]
	}
	return acp.ReadTextFileResponse{Content: strings.Join(lines, "")}, err
}

// WriteTextFile implements [acp.Client].
func (c client) WriteTextFile(ctx context.Context, params acp.WriteTextFileRequest) (acp.WriteTextFileResponse, error) {
	call := permit("file_ops", map[string]any{"operation": "write", "path": params.Path, "content": params.Content})
	call.Permit = false // We do the writing.
	result, err := c.submit(ctx, call, false)
	if err == nil && result.Failed {
		err = refusal(result)
	}
	return acp.WriteTextFileResponse{}, err
}

// refusal puts the reason in an error's message, which is all that some agents show their model.
func refusal(result llm.Message) error {
	err := acp.NewInternalError(nil)
	err.Message = result.Text
	return err
}

// An agent is told that we have none of the following.
var errNotOffered = acp.NewMethodNotFound("terminals and elicitation")

func (client) CreateTerminal(context.Context, acp.CreateTerminalRequest) (r acp.CreateTerminalResponse, _ error) {
	return r, errNotOffered
}

func (client) KillTerminal(context.Context, acp.KillTerminalRequest) (r acp.KillTerminalResponse, _ error) {
	return r, errNotOffered
}

func (client) TerminalOutput(context.Context, acp.TerminalOutputRequest) (r acp.TerminalOutputResponse, _ error) {
	return r, errNotOffered
}

func (client) ReleaseTerminal(context.Context, acp.ReleaseTerminalRequest) (r acp.ReleaseTerminalResponse, _ error) {
	return r, errNotOffered
}

func (client) WaitForTerminalExit(context.Context, acp.WaitForTerminalExitRequest) (r acp.WaitForTerminalExitResponse, _ error) {
	return r, errNotOffered
}

func (client) CreateElicitation(context.Context, acp.CreateElicitationRequest) (r acp.CreateElicitationResponse, _ error) {
	return r, errNotOffered
}

func (client) CompleteElicitation(context.Context, acp.CompleteElicitationNotification) error {
	return errNotOffered
}
