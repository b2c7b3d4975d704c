package handlers

import (
	"context"

	"go.lsp.dev/protocol"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/squads/tasks"
)

type delegateParams struct {
	scope
	Instruction string             `json:"instruction"`
	Location    *protocol.Location `json:"location,omitzero"`
	Attachments []attachment       `json:"attachments,omitzero"`
	Squad       string             `json:"squad,omitzero"`
	Agent       string             `json:"agent,omitzero"`
	// Plan has the task wait for approval of a plan before anything is changed.
	Plan bool `json:"plan,omitzero"`
	// Attempts is how many times it is tried at once. The default is tasks.attempts.
	Attempts  int          `json:"attempts,omitzero"`
	ToolNames []string     `json:"toolNames,omitzero"`
	Tools     []clientTool `json:"tools,omitzero"`
}

func (p delegateParams) impliedRoot(st state) (string, error) {
	switch {
	case p.Location != nil && p.Location.URI.IsFile():
		return st.rootOf(paths.Real(p.Location.URI.FsPath())), nil
	case st.isEmpty():
		return "", fault.Invalid.Errorf("no project is open, so nothing was delegated; open a folder, or give a workspace or a location")
	default:
		return st.defaultRoot()
	}
}

func delegate(ctx context.Context, c call, params delegateParams) (tasks.Task, error) {
	request, err := c.request(params.Instruction, params.Location, params.Attachments, params.ToolNames, params.Tools)
	if err != nil {
		return tasks.Task{}, err
	}
	request.Squad, request.Agent, request.Plan, request.Attempts = params.Squad, params.Agent, params.Plan, params.Attempts
	return c.workspace.Tasks().Delegate(ctx, request)
}

func (v view) request(text string, location *protocol.Location, attached []attachment, toolNames []string, offered []clientTool) (request tasks.Request, err error) {
	request = tasks.Request{Instruction: text, ToolNames: toolNames, Editor: v.editor()}
	if request.Attachments, err = attachmentsOf(attached); err != nil {
		return request, err
	}
	if location != nil {
		f, err := v.read(location.URI)
		if err != nil {
			return request, err
		}
		request.Selection = f.selection(f.text.Span(location.Range))
	}
	request.Tools, err = v.session.defineClientTools(offered)
	return request, err
}

type taskList struct {
	Tasks []tasks.Task `json:"tasks"`
}

type listParams struct {
	scope
	Limit int `json:"limit,omitzero"`
}

func listTasks(ctx context.Context, c call, params listParams) (taskList, error) {
	list, err := c.workspace.Tasks().List(ctx, params.Limit)
	return taskList{orEmpty(list)}, err
}

type taskParams struct {
	scope
	ID string `json:"id"`
}

func (p taskParams) impliedRoot(st state) (string, error) {
	if p.ID == "" {
		return "", fault.Invalid.Errorf("id is missing; squadls/tasks/list gives the ids of the tasks")
	}
	return st.rootOfTask(p.ID)
}

func getTask(ctx context.Context, c call, params taskParams) (tasks.Task, error) {
	return c.workspace.Tasks().Get(ctx, params.ID)
}

func cancelTask(ctx context.Context, c call, params taskParams) (tasks.Task, error) {
	return c.workspace.Tasks().Cancel(ctx, params.ID)
}

func openPullRequest(ctx context.Context, c call, params taskParams) (tasks.Task, error) {
	return c.workspace.Tasks().OpenPullRequest(ctx, params.ID)
}

func discardTask(ctx context.Context, c call, params taskParams) (tasks.Task, error) {
	return c.workspace.Tasks().Discard(ctx, params.ID)
}

type revertParams struct {
	taskParams
	Force bool `json:"force,omitzero"`
}

func revertTask(ctx context.Context, c call, params revertParams) (tasks.Task, error) {
	return c.session.revert(ctx, c.workspace.Tasks(), params.ID, params.Force)
}

type diffParams struct {
	taskParams
	// Attempt is the number of one of several attempts. The default is the task's own change.
	Attempt int `json:"attempt,omitzero"`
}

func diffTask(ctx context.Context, c call, params diffParams) (tasks.Diff, error) {
	diff, err := c.workspace.Tasks().AttemptDiff(ctx, params.ID, params.Attempt)
	diff.Files = orEmpty(diff.Files)
	return diff, err
}

type acceptParams struct {
	taskParams
	Paths    []string        `json:"paths,omitzero"`
	Hunks    []tasks.HunkRef `json:"hunks,omitzero"`
	Version  string          `json:"version,omitzero"`
	Override bool            `json:"override,omitzero"`
	Force    bool            `json:"force,omitzero"`
	Markers  bool            `json:"markers,omitzero"`
}

func acceptTask(ctx context.Context, c call, params acceptParams) (tasks.Task, error) {
	return c.session.accept(ctx, c.workspace.Tasks(), params.ID, tasks.Acceptance{Paths: params.Paths, Hunks: params.Hunks, Version: params.Version, Override: params.Override, Force: params.Force, Markers: params.Markers})
}

type reviseParams struct {
	taskParams
	Text        string          `json:"text"`
	Comments    []tasks.Finding `json:"comments,omitzero"`
	Attachments []attachment    `json:"attachments,omitzero"`
}

func reviseTask(ctx context.Context, c call, params reviseParams) (tasks.Task, error) {
	attached, err := attachmentsOf(params.Attachments)
	if err != nil {
		return tasks.Task{}, err
	}
	return c.workspace.Tasks().Revise(ctx, params.ID, tasks.Revision{Text: params.Text, Comments: params.Comments, Attachments: attached, Editor: c.editor()})
}

type steerParams struct {
	taskParams
	Text        string       `json:"text"`
	Attachments []attachment `json:"attachments,omitzero"`
}

func steerTask(ctx context.Context, c call, params steerParams) (tasks.Task, error) {
	attached, err := attachmentsOf(params.Attachments)
	if err != nil {
		return tasks.Task{}, err
	}
	return c.workspace.Tasks().Steer(ctx, params.ID, tasks.Revision{Text: params.Text, Attachments: attached, Editor: c.editor()})
}

type takeParams struct {
	taskParams
	Attempt int `json:"attempt"`
}

func takeAttempt(ctx context.Context, c call, params takeParams) (tasks.Task, error) {
	return c.workspace.Tasks().Take(ctx, params.ID, params.Attempt, c.editor())
}

type eventsParams struct {
	taskParams
	After int `json:"after,omitzero"`
}

type eventList struct {
	Events []tasks.Event `json:"events"`
}

func taskEvents(ctx context.Context, c call, params eventsParams) (eventList, error) {
	events, err := c.workspace.Tasks().Events(ctx, params.ID, params.After)
	return eventList{orEmpty(events)}, err
}
