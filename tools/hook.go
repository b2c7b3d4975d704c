package tools

import (
	"context"
	"encoding/json"
	"fmt"
)

// Hooks run around every call with valid arguments, in the order given.
type Hooks struct {
	Pre  []PreHook
	Post []PostHook
}

// A PreHook judges a call before it runs. One that blocks or panics stops the
// call, whatever the others say. If a later hook modifies the arguments, it is
// asked again about the final ones, and can then only allow or block.
type PreHook func(context.Context, Call) Verdict

// A PostHook sees the result of a call, blocked or run, and returns the result
// to pass on.
type PostHook func(context.Context, Call, Result) Result

// A Call is one use of a tool, as hooks see it.
type Call struct {
	Spec      Spec
	Caller    Caller
	Arguments json.RawMessage // valid under the tool's schema
}

// A Verdict is a [PreHook]'s decision. The zero Verdict allows the call.
type Verdict struct {
	refusal   error
	arguments json.RawMessage
}

// Allow lets a call run as it is.
func Allow() Verdict { return Verdict{} }

// Block refuses a call. The reason, formatted as by [fmt.Errorf], is what the
// caller reads, so it should say what to do instead.
func Block(format string, args ...any) Verdict {
	return Verdict{refusal: fmt.Errorf(format, args...)}
}

// Modify lets a call run with other arguments, which are checked again.
func Modify(arguments json.RawMessage) Verdict { return Verdict{arguments: arguments} }

// admit runs the pre-hooks, leaving the final arguments in call.
func (h Hooks) admit(ctx context.Context, tool Tool, call *Call) error {
	lastModifier := 0
	for i, hook := range h.Pre {
		verdict := hook(ctx, *call)
		if verdict.refusal != nil {
			return verdict.refusal
		}
		if verdict.arguments == nil {
			continue
		}
		arguments, err := tool.validate(verdict.arguments)
		if err != nil {
			return fmt.Errorf("a hook changed the arguments, and %w", err)
		}
		call.Arguments, lastModifier = arguments, i
	}
	for _, hook := range h.Pre[:lastModifier] {
		if verdict := hook(ctx, *call); verdict.refusal != nil {
			return verdict.refusal
		}
	}
	return nil
}
