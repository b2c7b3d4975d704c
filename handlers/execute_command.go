package handlers

import (
	"context"
	"fmt"
	"log"
	"reflect"
	"runtime/debug"

	"go.lsp.dev/protocol"

	"squadls/internal/fault"
)

const (
	delegateCommand      = "squadls.delegate"
	reviseCommand        = "squadls.revise"
	steerCommand         = "squadls.steer"
	answerCommand        = "squadls.answer"
	explainCommand       = "squadls.explain"
	reviewCommand        = "squadls.review"
	showAttemptCommand   = "squadls.showAttempt"
	takeCommand          = "squadls.take"
	acceptCommand        = "squadls.accept"
	revertCommand        = "squadls.revert"
	discardCommand       = "squadls.discard"
	cancelCommand        = "squadls.cancel"
	trustCommand         = "squadls.trust"
	reviewChangesCommand = "squadls.reviewChanges"
	checkCommand         = "squadls.check"

	lookUpCommand        = "squadls.wiki.lookUp"
	savePageCommand      = "squadls.wiki.saveSelection"
	createPageCommand    = "squadls.wiki.create"
	renamePageCommand    = "squadls.wiki.rename"
	renameHeadingCommand = "squadls.wiki.renameHeading"
)

// commands are what code actions run. Each takes one object.
var commands = map[string]command{
	delegateCommand:      takes("Delegates the target. With no instruction, the target is a comment that gives it.", view.delegateTarget),
	reviseCommand:        takes("Revises a task with the text of the comment at the target. An accepted task is followed up.", view.reviseByComment),
	steerCommand:         takes("Sends the text of the comment at the target to a task at work, and then removes the comment.", view.steerByComment),
	answerCommand:        takes("Answers a task's question. A comment gives the text, and is then removed. A plan goes back as it stands in its document.", view.answer),
	explainCommand:       takes("Has the orchestrator explain the target, and shows its answer.", view.explain),
	reviewCommand:        takes("Writes a task's review, or the plan that awaits approval, and has the editor show it.", onTask(view.openReview)),
	showAttemptCommand:   takes("Writes the diff of one of a task's attempts, and has the editor show it.", view.showAttempt),
	takeCommand:          takes("Makes another of a task's attempts its change.", view.take),
	acceptCommand:        takes("Accepts a task. If review names a document, that must show the task's present diff.", view.acceptTask),
	revertCommand:        takes("Takes an accepted change out again.", onTask(view.revertTask)),
	discardCommand:       takes("Gives up a task's change.", onTask(view.discardTask)),
	cancelCommand:        takes("Stops a task.", onTask(view.cancelTask)),
	trustCommand:         takes("Trusts the workspace's config file as it is now.", view.trust),
	reviewChangesCommand: takes("Has a squad review the user's uncommitted changes.", view.reviewOwnChanges),
	checkCommand:         takes("Runs the check in a private copy, and shows the verdict and the output of a failure. The argument can be left out.", view.checkAndShow),

	lookUpCommand:        takes("Has the editor show the best wiki page for the target's text.", view.lookUp),
	savePageCommand:      takes("Saves the target's text as a new wiki page, and shows it.", view.savePage),
	createPageCommand:    takes("Creates a wiki page that does not exist, and shows it.", view.createPage),
	renamePageCommand:    takes("Has the editor update the links to a wiki page, and move it.", view.renamePage),
	renameHeadingCommand: takes("Has the editor update the links to the heading at the target, which has been edited. Words that the target selects become the heading.", view.renameHeading),
}

// A command is a description and a handler.
type command struct {
	doc      string
	argument reflect.Type
	// prepare checks the argument and returns the work to do.
	prepare func(v view, argument []byte) (func(context.Context) error, error)
}

func takes[A any](doc string, run func(view, context.Context, A) error) command {
	return command{doc, reflect.TypeFor[A](), func(v view, raw []byte) (func(context.Context) error, error) {
		argument, err := decode[A](raw)
		return func(ctx context.Context) error { return run(v, ctx, argument) }, err
	}}
}

// executeCommand answers before the work is done, since editors give up on a slow command.
func (v view) executeCommand(_ context.Context, params protocol.ExecuteCommandParams) (any, error) {
	command, ok := commands[params.Command]
	if !ok {
		return nil, fault.Invalid.Errorf("squadls has no command %q", params.Command)
	}
	if params.Command == checkCommand && len(params.Arguments) == 0 { // No code action carries it: the user types it.
		params.Arguments = []protocol.LSPAny{nil}
	}
	if len(params.Arguments) != 1 {
		return nil, fault.Invalid.Errorf("%s takes one argument, as its code action gives it", params.Command)
	}
	work, err := command.prepare(v, params.Arguments[0])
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
			s.show(protocol.MessageTypeError, fault.InWords(err))
		}
	})
}

func (s *Session) survivePanic() {
	if cause := recover(); cause != nil {
		log.Printf("panic: %v\n%s", cause, debug.Stack())
		s.show(protocol.MessageTypeError, fmt.Sprintf("squadls hit a bug: %v; the server's log has the details", cause))
	}
}
