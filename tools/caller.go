package tools

import "context"

// A Caller is whoever makes a call, and where.
type Caller struct {
	Agent     string   // empty for a person, who is never restricted
	Task      string   // the task's ID, if the call is part of one
	Reviewing bool     // the agent is judging work, not doing it
	Dir       string   // the task's checkout, or else the workspace
	Env       []string // the whole environment for commands
	// Wrote, if not nil, must be told the absolute path of each file that a tool
	// writes in Dir. That keeps the file in a task's change even if git ignores it.
	Wrote func(path string) error
}

type callerKey struct{}

// CallerFrom returns the caller of the tool or hook that was given ctx.
func CallerFrom(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
