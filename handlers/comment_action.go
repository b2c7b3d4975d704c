package handlers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"squadls/squads/tasks"
)

// severalAttempts is how many the action makes. A row for each number would fill the menu.
const severalAttempts = 3

type commentArgument struct {
	ID     string `json:"id"`
	Target target `json:"target"`
}

func (v view) commentActions(at cursor) []action {
	if at.file.isTaskDocument() {
		return nil
	}
	directive, ok := at.file.directive(at.span)
	if !ok {
		return nil
	}
	comment, words := v.targetOf(at.file, directive.Span), brief(directive.Instruction)
	toTask := func(verb string, task tasks.Task, command string) action {
		return action{fmt.Sprintf("%s task %s (%s): %s", verb, task.ID, titleOf(task), words), command, commentArgument{task.ID, comment}}
	}

	var answers, messages []action
	for _, task := range v.tasksNearestFirst(at) {
		switch here := task.touches(at.file, directive.Span); {
		case here && strings.TrimSpace(task.Instruction) == directive.Instruction:
			if task.State.Active() || task.State == tasks.Ready {
				return nil // A comment stays in the buffer until its task is accepted. It is no new request meanwhile.
			}
		case task.Question != nil:
			answers = append(answers, answerAction(task.Task, directive.Instruction, &comment))
		case task.Conversation && !here:
		case task.State.Active():
			messages = append(messages, toTask("Steer", task.Task, steerCommand))
		default:
			messages = append(messages, toTask("Revise", task.Task, reviseCommand))
		}
	}

	delegate := []action{{delegateTitle + words, delegateCommand, delegateArgument{Target: comment}}}
	if !directive.ToSquad {
		return delegate
	}
	actions := slices.Concat(answers[:min(len(answers), maxChoices)], delegate, messages[:min(len(messages), maxChoices)])
	if task, ok := v.toFollowUp(at.file); ok {
		actions = append(actions, toTask("Follow up on", task, reviseCommand))
	}
	return append(actions,
		action{"Plan first with squad: " + words, delegateCommand, delegateArgument{Target: comment, Plan: true}},
		action{fmt.Sprintf("Make %d attempts with squad: %s", severalAttempts, words), delegateCommand, delegateArgument{Target: comment, Attempts: severalAttempts}},
	)
}

func (v view) reviseByComment(ctx context.Context, argument commentArgument) error {
	text, comment, err := v.locateDirective(argument.Target)
	if err != nil {
		return err
	}
	client, err := v.clientFor(argument.ID)
	if err != nil {
		return err
	}
	_, err = client.Revise(context.WithoutCancel(ctx), argument.ID, tasks.Revision{Text: text, Selection: comment, Editor: v.editor()})
	return err
}

func (v view) steerByComment(ctx context.Context, argument commentArgument) error {
	client, err := v.clientFor(argument.ID)
	if err != nil {
		return err
	}
	return v.sendComment(ctx, argument.ID, argument.Target, func(text string, comment *tasks.Selection) error {
		_, err := client.Steer(context.WithoutCancel(ctx), argument.ID, tasks.Revision{Text: text, Selection: comment, Editor: v.editor()})
		return err
	})
}

// sendComment gives a comment to a task whose copy lacks it, so that its change cannot drop it.
// The comment leaves the buffer only once send has stored it.
func (v view) sendComment(ctx context.Context, id string, at target, send func(text string, comment *tasks.Selection) error) error {
	text, comment, err := v.locateDirective(at)
	if err != nil {
		return err
	}
	if err := send(text, comment); err != nil {
		return err
	}
	news := "Task " + id + " has your message."
	if !v.session.removeComment(ctx, at, text) {
		news += " The comment is still there."
	}
	v.session.interrupt(protocol.MessageTypeInfo, news)
	return nil
}

// removeComment leaves a comment that no longer reads as it was sent.
func (s *Session) removeComment(ctx context.Context, at target, sent string) (removed bool) {
	s.mu.Lock()
	now := s.viewLocked()
	s.mu.Unlock()
	text, c, err := now.locateDirective(at)
	if err != nil || text != sent {
		return false
	}
	return now.editor().Replace(ctx, c.Path, c.Text, c.Text[:c.Comment.Start]+c.Text[c.Comment.End:]) == nil
}
