package acp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"squadls/internal/fault"
	"squadls/internal/markdown"
	"squadls/squads/tasks"
)

// present shows how a task has ended. Only a ready one is offered: a client
// that allows everything by itself must not thereby override a veto.
func (s *session) present(ctx context.Context, task tasks.Task) error {
	s.say(ctx, result(task))
	if len(task.Files) == 0 || !task.State.Undecided() {
		return nil
	}
	diff, err := s.tasks.Diff(ctx, task.ID)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.shown = diff.Version
	s.mu.Unlock()
	c := diffCard(task, diff)
	if task.State != tasks.Ready {
		s.show(ctx, c, sdk.ToolCallStatusFailed)
		s.say(ctx, "Your files have not changed. Say what to do for another version, or send `/force` to accept this one as it is.")
		return nil
	}
	choice, err := s.offer(ctx, c, option{"Accept", sdk.PermissionOptionKindAllowOnce}, option{"Not now", sdk.PermissionOptionKindRejectOnce})
	if err != nil || choice != 0 {
		s.finish(ctx, c, false)
		s.say(ctx, "Your files have not changed. Say what to do for another version, or send `/show` to decide again.")
		return err
	}
	s.finish(ctx, c, s.accept(ctx, task, tasks.Acceptance{Version: diff.Version}))
	return nil
}

// accept tells the user why, if it fails.
func (s *session) accept(ctx context.Context, task tasks.Task, a tasks.Acceptance) (isAccepted bool) {
	accepted, err := s.tasks.Accept(ctx, task.ID, a, s.editorOf(ctx, task))
	if err != nil {
		s.say(ctx, prose(fault.InWords(err)))
		return false
	}
	s.say(ctx, fmt.Sprintf("Accepted task %s. `/revert` takes it back.", task.ID))
	for _, warning := range accepted.Warnings {
		if warning.Kind == tasks.StaleWarning {
			s.say(ctx, "⚠️ "+prose(warning.Message))
		}
	}
	return true
}

// editorOf returns the client's buffers of the files that a task changes.
func (s *session) editorOf(ctx context.Context, task tasks.Task) editor {
	files := slices.Clone(task.AcceptedEarlier)
	for _, f := range task.Files {
		files = append(files, f.Path)
	}
	for i, name := range files {
		files[i] = pathOf(task, name)
	}
	return s.editor(ctx, files)
}

func pathOf(task tasks.Task, name string) string {
	return filepath.Join(string(task.Workspace), filepath.FromSlash(name))
}

func diffCard(task tasks.Task, diff tasks.Diff) card {
	c := newCard("Accept the change of task "+task.ID, sdk.ToolKindEdit)
	if task.Proof != nil {
		c.content = append(c.content, text(prose(task.Proof.Summary)))
	}
	for i, f := range diff.Files {
		switch file, listed := pathOf(task, f.Path), task.Files[min(i, len(task.Files)-1)]; {
		case f.After == nil || listed.Binary:
			c.content = append(c.content, text(markdown.Code(f.Path)+" is "+listed.Status+"."))
		case f.Before == nil:
			c.content = append(c.content, sdk.ToolDiffContent(file, *f.After))
		default:
			c.content = append(c.content, sdk.ToolDiffContent(file, *f.After, *f.Before))
		}
	}
	return c
}

// result says in Markdown where a task stands.
func result(task tasks.Task) string {
	paragraphs := []string{fmt.Sprintf("**Task %s is %s.**", task.ID, task.State)}
	add := func(words string) {
		if words != "" {
			paragraphs = append(paragraphs, prose(words))
		}
	}
	if task.Proof != nil {
		add(task.Proof.Summary)
	}
	add(task.Error)
	add(task.Summary)
	for _, attempt := range task.Attempts {
		add(attempt.String())
	}
	for _, review := range task.Reviews {
		add(review.Reviewer + " " + review.String())
		for _, finding := range review.Findings {
			add(finding.String())
		}
	}
	for _, warning := range task.Warnings {
		if warning.Kind != tasks.OutputWarning {
			add("⚠️ " + warning.Message)
		}
	}
	add(task.Usage.String())
	return strings.Join(paragraphs, "\n\n")
}

// prose returns words as Markdown that keeps their lines, and has no links or images.
func prose(words string) string {
	var lines []string
	for line := range strings.Lines(words) {
		lines = append(lines, markdown.Text(line))
	}
	return strings.Join(lines, "  \n")
}
