package tools

import (
	"context"
	"net/http"
	"net/url"

	"squadls/internal/process"
)

// A Caller is whoever makes a call, where, and within what bounds. Each field
// after Dir may be left out.
type Caller struct {
	Agent     string // empty for a person, whom no policy restricts
	Task      string // the task's ID, if the call is part of one
	Reviewing bool   // the agent is judging work, not doing it
	Dir       string // the task's checkout, or else the workspace

	// Top is a folder that holds Dir, if commands can write there and so put a link in Dir's place.
	Top string
	// ReadOnly forbids changing anything in Dir, which is then the user's own folder.
	ReadOnly bool
	// Scratch is a folder of the caller's own, for files that are no part of its work.
	Scratch string
	// Env is the whole environment for commands that are not run by Run.
	Env []string
	// Run runs a command in the caller's sandbox, which provides its environment.
	Run func(context.Context, process.Command) (process.Outcome, error)
	// Background is Run for a command that outlasts its call. It returns at once, with words on how to follow that.
	Background func(context.Context, process.Command) (string, error)
	// Reach returns the way to a page, if the caller may fetch it. It may wait for a person.
	Reach func(context.Context, *url.URL) (http.RoundTripper, error)
	// Protected reports whether a file, named by its real path, is not to be read or written.
	Protected func(path string) bool
	// Restore must be applied to text on its way into a file that now holds present.
	// It puts back the values that the caller has seen only placeholders for.
	Restore func(text, present string) (string, error)
	// Wrote must be told the absolute path of each file that a tool writes in Dir.
	// That keeps the file in a task's change even if git ignores it.
	Wrote func(path string) error

	// Approve gets a person's consent to a call that a hook answered with [Ask].
	// Its error is the refusal. With no Approve, an agent's call is refused.
	Approve func(ctx context.Context, call Call, reason string) error
	// Audit is told the ruling on each call, before the tool runs. An error stops the call.
	Audit func(Call, Ruling) error
}

// Command runs a command within the caller's bounds.
func (c Caller) Command(ctx context.Context, command process.Command) (process.Outcome, error) {
	if c.Run != nil {
		return c.Run(ctx, command)
	}
	command.Env = c.Env
	return process.Run(ctx, command)
}

type callerKey struct{}

// CallerFrom returns the caller of the tool or hook that was given ctx.
func CallerFrom(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
