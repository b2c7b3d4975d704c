package handlers

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"squadls/internal/assist"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

const (
	quickFix = protocol.CodeActionKindQuickFix
	rewrite  = protocol.CodeActionKindRefactorRewrite
)

// actionSources are asked in the order in which their actions are shown. None
// may wait on a model or a subprocess, and only a task's document reads the database.
var actionSources = []struct {
	kind protocol.CodeActionKind
	list func(view, cursor) []action
}{
	{quickFix, view.fixActions},
	{quickFix, view.taskActions},
	{rewrite, view.commentActions},
	{quickFix, view.diagnosticActions},
	{rewrite, view.selectionActions},
	{protocol.CodeActionKindRefactor, view.explainActions},
	{protocol.CodeActionKindRefactor, view.reviewChangesActions},
	{protocol.CodeActionKindRefactor, view.lookUpActions},
	{protocol.CodeActionKindRefactorExtract, view.newPageActions},
	{protocol.CodeActionKindRefactor, view.renameActions},
	{protocol.CodeActionKindRefactor, view.headingActions},
}

// A cursor is the place that actions are wanted for.
type cursor struct {
	file        *file
	span        assist.Span
	diagnostics []protocol.Diagnostic
}

// hasSelection reports whether text is selected, other than in a task's document.
func (at cursor) hasSelection() bool {
	return !at.file.isTaskDocument() && !isIdle(at.file.text.Slice(at.span))
}

// isIdle reports whether a selection is at most one character, which is what Helix's cursor is.
func isIdle(selected string) bool {
	characters := 0
	for _, r := range selected {
		if !unicode.IsSpace(r) && !unicode.IsMark(r) {
			if characters++; characters > 1 {
				return false
			}
		}
	}
	return true
}

// An action is a row of [commands] with its argument, under a title. With a
// TextEdit as its argument, it is that edit and needs no command.
type action struct {
	title    string
	command  string
	argument any
}

func (v view) codeActions(_ context.Context, params protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	found := []protocol.CodeAction{}
	f, ok := v.files[params.TextDocument.URI]
	if !ok {
		return found, nil
	}
	at := cursor{f, f.text.Span(params.Range), params.Context.Diagnostics}
	s, _ := v.assistantsOf(f.uri)
	choices := s.workspace.Snapshot().Squads
	for _, source := range actionSources {
		if !wanted(source.kind, params.Context.Only) {
			continue
		}
		var offers []action
		for _, a := range source.list(v, at) {
			offers = append(offers, perSquad(choices, a)...)
		}
		for _, a := range offers {
			if replacement, ok := a.argument.(protocol.TextEdit); ok {
				edit := &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{f.uri: {replacement}}}
				found = append(found, protocol.CodeAction{Title: a.title, Kind: &source.kind, Edit: edit})
				continue
			}
			argument, err := json.Marshal(a.argument)
			if err != nil {
				return nil, err
			}
			found = append(found, protocol.CodeAction{
				Title:   a.title,
				Kind:    &source.kind,
				Command: protocol.Command{Title: a.title, Command: a.command, Arguments: []protocol.LSPAny{argument}},
			})
		}
	}
	return found, nil
}

// wanted follows the hierarchy of kinds: refactor includes refactor.rewrite.
func wanted(kind protocol.CodeActionKind, only []protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(parent protocol.CodeActionKind) bool {
		return parent == "" || strings.HasPrefix(string(kind)+".", string(parent)+".")
	})
}
