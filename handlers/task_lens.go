package handlers

import (
	"context"
	"encoding/json"

	"go.lsp.dev/protocol"
)

const taskShow = "squadls/tasks/show"

// codeLenses stand in for the tasks' diagnostics, in a client that presents tasks itself.
func (v view) codeLenses(_ context.Context, params protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	lenses := []protocol.CodeLens{}
	f, open := v.files[params.TextDocument.URI]
	if !open {
		return lenses, nil
	}
	here := v.tasksIn(f)
	for _, task := range here[:min(len(here), maxMarkers)] {
		// Such a client has a place for the questions of tasks that are about no lines.
		span, shown := task.spanIn(f)
		if !shown || task.origin == nil && !f.isChangedBy(task.Task) {
			continue
		}
		argument, err := json.Marshal(taskArgument{task.ID})
		if err != nil {
			return nil, err
		}
		lenses = append(lenses, protocol.CodeLens{
			Range:   f.text.Range(span),
			Command: protocol.Command{Title: withCost(oneLine(status(task.Task), 100), task.Task), Command: reviewCommand, Arguments: []protocol.LSPAny{argument}},
		})
	}
	return lenses, nil
}
