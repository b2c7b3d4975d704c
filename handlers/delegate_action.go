package handlers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"squadls/squads/tasks"
)

const (
	delegateTitle = "Delegate to squad: "
	// maxChoices keeps the menu short where many diagnostics or tasks would each add a row.
	maxChoices = 3
)

// The first paragraph of a chore's instruction names its task on the screen.
var chores = []struct{ title, instruction string }{
	{"write tests", "Write tests for the selected code.\n\nFollow the style of the project's own. Cover its edge cases and its failures. Do not change the code under test."},
	{"document", "Document the selected code.\n\nDo it as is usual for its language and this project. Say what a caller cannot see from its names. Do not change what it does."},
	{"simplify", "Simplify the selected code.\n\nMake it easier to read. Keep its behaviour and its public interface exactly as they are."},
}

type delegateArgument struct {
	Target      target `json:"target"`
	Instruction string `json:"instruction,omitzero"` // if empty, the target is a comment that gives it
	Squad       string `json:"squad,omitzero"`
}

type reviseArgument struct {
	ID     string `json:"id"`
	Target target `json:"target"`
}

func (v view) selectionActions(at cursor) []action {
	if !at.hasSelection() {
		return nil
	}
	var actions []action
	selected := v.targetOf(at.file, at.span)
	for _, chore := range chores {
		actions = append(actions, action{delegateTitle + chore.title, delegateCommand, delegateArgument{Target: selected, Instruction: chore.instruction}})
	}
	return actions
}

func (v view) diagnosticActions(at cursor) []action {
	if at.file.isReview() {
		return nil
	}
	var actions []action
	for _, diagnostic := range at.diagnostics {
		source, _ := diagnostic.Source.Get()
		message := messageOf(diagnostic)
		title := fmt.Sprintf("%sfix “%s”", delegateTitle, brief(message))
		if source == serverName || len(actions) == maxChoices || slices.ContainsFunc(actions, func(a action) bool { return a.title == title }) {
			continue
		}
		if source != "" {
			message += " (" + source + ")"
		}
		lines := v.targetOf(at.file, at.file.text.Lines(at.file.text.Span(diagnostic.Range)))
		actions = append(actions, action{title, delegateCommand, delegateArgument{Target: lines, Instruction: "Fix the cause of: " + message}})
	}
	return actions
}

func messageOf(diagnostic protocol.Diagnostic) string {
	switch message := diagnostic.Message.(type) {
	case protocol.String:
		return string(message)
	case *protocol.MarkupContent:
		return message.Value
	}
	return ""
}

func (v view) commentActions(at cursor) []action {
	if at.file.isReview() {
		return nil
	}
	directive, ok := at.file.directive(at.span)
	if !ok {
		return nil
	}
	span := directive.Span
	comment, words := v.targetOf(at.file, span), brief(directive.Instruction)

	// A comment stays in the buffer until its task is accepted. It is no new request meanwhile.
	var own, others []*shownTask
	var actions []action
	for _, task := range v.tasksNearestFirst(at) {
		switch {
		case task.touches(at.file, span) && strings.TrimSpace(task.Instruction) == directive.Instruction:
			own = append(own, task)
		case task.Question != nil && directive.ToSquad && len(actions) < maxChoices:
			actions = append(actions, answerAction(task.Task, directive.Instruction))
		case task.State.Undecided() && directive.ToSquad && (!task.Conversation || task.touches(at.file, span)):
			others = append(others, task)
		}
	}

	if !slices.ContainsFunc(own, func(task *shownTask) bool { return task.State.Active() || task.State == tasks.Ready }) {
		actions = append(actions, action{delegateTitle + words, delegateCommand, delegateArgument{Target: comment}})
	}
	for _, task := range others[:min(len(others), maxChoices)] {
		title := fmt.Sprintf("Revise task %s (%s): %s", task.ID, brief(task.Instruction), words)
		actions = append(actions, action{title, reviseCommand, reviseArgument{task.ID, comment}})
	}
	return actions
}

func (v view) delegateTarget(ctx context.Context, argument delegateArgument) error {
	request := tasks.Request{Instruction: argument.Instruction, Squad: argument.Squad, Editor: v.editor()}
	if request.Instruction == "" {
		var err error
		if request.Instruction, request.Selection, err = v.locateDirective(argument.Target); err != nil {
			return err
		}
	} else {
		f, span, err := v.locate(argument.Target)
		if err != nil {
			return err
		}
		request.Selection = f.selection(span)
	}
	// A task outlives its editor, even one that is closed the moment after.
	_, err := v.session.open(v.rootOf(request.Selection.Path)).Tasks().Delegate(context.WithoutCancel(ctx), request)
	return err
}

func (v view) reviseByComment(ctx context.Context, argument reviseArgument) error {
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
