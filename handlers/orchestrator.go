package handlers

import (
	"context"

	"go.lsp.dev/protocol"

	"squadls/internal/paths"
	"squadls/squads/tasks"
)

type askParams struct {
	scope
	Prompt string `json:"prompt"`
	// ID names the conversation to go on with.
	ID          string             `json:"id,omitzero"`
	Location    *protocol.Location `json:"location,omitzero"`
	Attachments []attachment       `json:"attachments,omitzero"`
	ToolNames   []string           `json:"toolNames,omitzero"`
	Tools       []clientTool       `json:"tools,omitzero"`
}

func (p askParams) impliedRoot(st state) (string, error) {
	if p.ID == "" && p.Location != nil && p.Location.URI.IsFile() {
		return st.rootOf(paths.Real(p.Location.URI.FsPath())), nil
	}
	return st.rootOfTask(p.ID)
}

func ask(ctx context.Context, c call, params askParams) (tasks.Task, error) {
	request, err := c.request(params.Prompt, params.Location, params.Attachments, params.ToolNames, params.Tools)
	if err != nil {
		return tasks.Task{}, err
	}
	return c.workspace.Tasks().Ask(ctx, params.ID, request)
}

const explainPrompt = "Explain the selected code.\n\nSay what it is for, how it works, and what could surprise someone who changes it."

func (v view) explainActions(at cursor) []action {
	if !at.hasSelection() {
		return nil
	}
	return []action{{"Explain with squad", explainCommand, targetArgument{v.targetOf(at.file, at.span)}}}
}

// explain asks about the target, and shows the answer beside the user's work.
func (v view) explain(ctx context.Context, argument targetArgument) error {
	f, span, err := v.locate(argument.Target)
	if err != nil {
		return err
	}
	client := v.session.open(v.rootOf(f.path)).Tasks()
	task, err := client.Ask(context.WithoutCancel(ctx), "", tasks.Request{Instruction: explainPrompt, Selection: f.selection(span), Editor: v.editor()})
	if err != nil {
		return err
	}
	if v.session.presentsTasks {
		return v.openReview(ctx, client, task.ID)
	}
	// However else it ends, the watch on the project's tasks tells the user.
	if task, err = client.Follow(ctx, task.ID, func(tasks.Update) {}); err != nil || task.State != tasks.Done {
		return nil //nolint:nilerr // see above
	}
	path, err := v.session.writeReview(ctx, client, task.ID)
	if err == nil {
		v.session.showFile(path, "The explanation", false)
	}
	return err
}
