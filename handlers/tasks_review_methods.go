package handlers

import (
	"context"

	"squadls/squads/tasks"
)

// versionParams are about one version of a task's diff.
type versionParams struct {
	taskParams
	Version string `json:"version,omitzero"`
}

type rejectParams struct {
	versionParams
	Paths []string        `json:"paths,omitzero"`
	Hunks []tasks.HunkRef `json:"hunks,omitzero"`
}

func rejectPart(ctx context.Context, c call, params rejectParams) (tasks.Task, error) {
	return c.workspace.Tasks().Reject(ctx, params.ID, tasks.Acceptance{Paths: params.Paths, Hunks: params.Hunks, Version: params.Version})
}

type editParams struct {
	versionParams
	Path string `json:"path"`
	Text string `json:"text"`
}

func editProposal(ctx context.Context, c call, params editParams) (tasks.Task, error) {
	return c.workspace.Tasks().Edit(ctx, params.ID, params.Path, params.Text, params.Version)
}

func restoreProposal(ctx context.Context, c call, params taskParams) (tasks.Task, error) {
	return c.workspace.Tasks().Restore(ctx, params.ID)
}

type commentParams struct {
	versionParams
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Removed bool   `json:"removed,omitzero"`
	Message string `json:"message"`
}

func addComment(ctx context.Context, c call, params commentParams) (tasks.Task, error) {
	comment := tasks.Comment{Path: params.Path, Line: params.Line, Removed: params.Removed, Message: params.Message}
	return c.workspace.Tasks().Comment(ctx, params.ID, comment, params.Version)
}

type uncommentParams struct {
	taskParams
	Comment int `json:"comment"`
}

func dropComment(ctx context.Context, c call, params uncommentParams) (tasks.Task, error) {
	return c.workspace.Tasks().Uncomment(ctx, params.ID, tasks.Comment{ID: params.Comment})
}

type testList struct {
	Tests []tasks.Test `json:"tests"`
}

func listTests(ctx context.Context, c call, params taskParams) (testList, error) {
	tests, err := c.workspace.Tasks().Tests(ctx, params.ID)
	return testList{orEmpty(tests)}, err
}
