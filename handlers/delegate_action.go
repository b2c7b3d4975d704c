package handlers

import (
	"context"
	"fmt"
	"slices"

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
	Plan        bool   `json:"plan,omitzero"`
	Attempts    int    `json:"attempts,omitzero"`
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
	if at.file.isTaskDocument() {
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

func (v view) delegateTarget(ctx context.Context, argument delegateArgument) error {
	request := tasks.Request{Instruction: argument.Instruction, Squad: argument.Squad, Plan: argument.Plan, Attempts: argument.Attempts, Editor: v.editor()}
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
