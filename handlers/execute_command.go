package handlers

import (
	"context"
	"fmt"
	"log"
	"runtime/debug"

	"go.lsp.dev/protocol"

	"squadls/internal/fault"
)

const (
	delegateCommand = "squadls.delegate"
	reviseCommand   = "squadls.revise"
	reviewCommand   = "squadls.review"
	acceptCommand   = "squadls.accept"
	discardCommand  = "squadls.discard"
	cancelCommand   = "squadls.cancel"
)

// commands are what code actions run. Each takes one object.
var commands = map[string]command{
	delegateCommand: takes(view.delegateTarget),
	reviseCommand:   takes(view.reviseByComment),
	reviewCommand:   onTask(view.openReview),
	acceptCommand:   onTask(view.acceptTask),
	discardCommand:  onTask(view.discardTask),
	cancelCommand:   onTask(view.cancelTask),
}

// A command checks its argument and returns the work to do.
type command func(v view, argument []byte) (func(context.Context) error, error)

func takes[A any](run func(view, context.Context, A) error) command {
	return func(v view, raw []byte) (func(context.Context) error, error) {
		argument, err := decode[A](raw)
		return func(ctx context.Context) error { return run(v, ctx, argument) }, err
	}
}

// executeCommand answers before the work is done, since editors give up on a slow command.
func (v view) executeCommand(_ context.Context, params protocol.ExecuteCommandParams) (any, error) {
	prepare, ok := commands[params.Command]
	if !ok {
		return nil, fault.Invalid.Errorf("squadls has no command %q", params.Command)
	}
	if len(params.Arguments) != 1 {
		return nil, fault.Invalid.Errorf("%s takes one argument, as its code action gives it", params.Command)
	}
	work, err := prepare(v, params.Arguments[0])
	if err != nil {
		return nil, err
	}
	v.session.inBackground(work)
	return nil, nil
}

// inBackground does work that no request waits for, and shows the user if it fails.
func (s *Session) inBackground(work func(context.Context) error) {
	s.work.Go(func() {
		defer s.survivePanic()
		if err := work(s.ctx); err != nil {
			s.show(protocol.MessageTypeError, err.Error())
		}
	})
}

func (s *Session) survivePanic() {
	if cause := recover(); cause != nil {
		log.Printf("panic: %v\n%s", cause, debug.Stack())
		s.show(protocol.MessageTypeError, fmt.Sprintf("squadls hit a bug: %v; the server's log has the details", cause))
	}
}
