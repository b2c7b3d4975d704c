package acp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"squadls/internal/markdown"
	"squadls/internal/shorten"
	"squadls/squads/tasks"
)

// progress turns a task's log into cards and thoughts, and its stages into the client's plan.
type progress struct {
	peer
	seen   int // events
	stages []string
}

func (p *progress) show(ctx context.Context, update tasks.Update) {
	for _, event := range update.Events {
		if event.Seq > p.seen {
			p.seen = event.Seq
			p.event(ctx, event)
		}
	}
	entries := planOf(update.Task)
	var stages []string
	for _, entry := range entries {
		stages = append(stages, entry.Content+string(entry.Status))
	}
	if !slices.Equal(stages, p.stages) {
		p.stages = stages
		p.send(ctx, sdk.UpdatePlan(entries...))
	}
}

func (p *progress) event(ctx context.Context, event tasks.Event) {
	who := markdown.Text(event.Who())
	switch event.Kind {
	case tasks.ToolEvent, tasks.SetupEvent, tasks.CheckEvent:
		p.peer.show(ctx, newCard(who+": "+markdown.Code(shorten.Sentence(event.Text)), kindOf(event)), sdk.ToolCallStatusCompleted)
	case tasks.ToolErrorEvent, tasks.SandboxEvent:
		p.peer.show(ctx, newCard(who+": "+markdown.Code(shorten.Sentence(event.Text)), sdk.ToolKindOther), sdk.ToolCallStatusFailed)
	case tasks.MessageEvent, tasks.RetryEvent, tasks.ProofEvent, tasks.ReviewEvent, tasks.AttemptEvent:
		p.send(ctx, sdk.UpdateAgentThoughtText("**"+who+":** "+prose(event.Text)+"\n\n"))
	}
}

// kindOf chooses an icon. An edit in the private copy is none to the client, which would look for it in the user's files.
func kindOf(event tasks.Event) sdk.ToolKind {
	switch {
	case event.Kind != tasks.ToolEvent, strings.HasPrefix(event.Text, "shell "):
		return sdk.ToolKindExecute
	case strings.HasPrefix(event.Text, "file_ops read"), strings.HasPrefix(event.Text, "file_ops list"):
		return sdk.ToolKindRead
	case strings.HasPrefix(event.Text, "file_search"):
		return sdk.ToolKindSearch
	}
	return sdk.ToolKindOther
}

// planOf lists a task's stages, and then a line for each agent if several are at work.
func planOf(task tasks.Task) (entries []sdk.PlanEntry) {
	add := func(content string, status sdk.PlanEntryStatus) {
		entries = append(entries, sdk.PlanEntry{Content: content, Status: status, Priority: sdk.PlanEntryPriorityMedium})
	}
	status := sdk.PlanEntryStatusPending
	if task.State.Active() {
		status = sdk.PlanEntryStatusInProgress
	}
	stage := func(content string, isOver bool) {
		if isOver {
			add(content, sdk.PlanEntryStatusCompleted)
		} else {
			add(content, status)
			status = sdk.PlanEntryStatusPending
		}
	}
	if task.Plan != "" {
		stage("Have the plan approved", task.Question == nil || !task.Question.Plan)
	}
	stage("Make the change and prove it", task.Proof != nil || task.State == tasks.Done)
	if task.State != tasks.Done {
		stage("Review it", len(task.Reviews) > 0 && !task.State.Active() || task.State == tasks.Ready)
	}
	if len(task.Runs) > 1 {
		for _, line := range task.Progress {
			add(markdown.Text(line), sdk.PlanEntryStatusInProgress)
		}
	}
	return entries
}
