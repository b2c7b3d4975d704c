package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/markdown"
	"squadls/internal/shorten"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// Revise runs a stopped task again, with its conversations and a fresh budget, on top of the project as it is now.
// The comments that it has go with the request. For an accepted task, it returns a new one that follows it up.
func (c *Client) Revise(ctx context.Context, id string, revision tasks.Revision) (task tasks.Task, err error) {
	s, r, err := c.find(ctx, id)
	if err != nil {
		return task, err
	}
	given, err := proposal.Quote(ctx, s.DB.Read(), r.ID, revision.Comments)
	if err != nil {
		return task, err
	}
	comments := slices.Concat(r.Remarks.Unsent, given)
	request := tasks.Request{Instruction: revision.Text + annotate(comments), Selection: revision.Selection, Attachments: revision.Attachments, Editor: revision.Editor}
	if edited := r.Decision.Edited; len(edited) > 0 && strings.TrimSpace(request.Instruction) != "" {
		request.Instruction += "\n\nI have edited or rejected parts of your change to " + shorten.List(edited) + ". Read those files again, and keep what I did."
	}
	if r.State == tasks.Accepted {
		task, err = c.followUp(ctx, s, r, request)
	} else {
		task, err = c.restart(ctx, id, request, nil)
	}
	if err != nil || len(r.Remarks.Unsent) == 0 {
		return task, err
	}
	task.Comments = nil
	_, err = c.Uncomment(context.WithoutCancel(ctx), r.ID, r.Remarks.Unsent...)
	return task, err
}

// A swap returns the edits that give a stopped task another diff: one before its next attempt begins, and one after.
type swap func(taskstore.Store, tasks.Record) (before, after taskstore.Edit, err error)

// restart begins a stopped task's next attempt, from the diff that it has unless there is a swap.
func (c *Client) restart(ctx context.Context, id string, request tasks.Request, swap swap) (tasks.Task, error) {
	if _, err := validInstruction(request.Instruction); err != nil {
		return tasks.Task{}, err
	}
	var awaitCopy func()
	task, err := c.decide(ctx, id, func(s taskstore.Store, r tasks.Record) (_ tasks.Record, err error) {
		if r, err = c.requeue(ctx, s, r, request, swap); err == nil {
			r, err = c.handOver(ctx, s, r)
		}
		awaitCopy = func() { c.awaitCopy(ctx, s, r) }
		return r, err
	})
	if err == nil {
		awaitCopy() // Other decisions need not wait for that.
	}
	return task, err
}

func (c *Client) requeue(ctx context.Context, s taskstore.Store, r tasks.Record, request tasks.Request, swap swap) (tasks.Record, error) {
	now, err := c.source.Current(r.Workspace)
	if err != nil {
		return r, err
	}
	switch {
	case r.State.Undecided():
	case swap != nil:
		return r, r.Cannot("take another attempt of")
	default:
		return r, r.Cannot("revise")
	}
	place, move, err := proposal.Locate(ctx, r)
	if err != nil {
		return r, err
	}
	if err := proposal.Interrupted(r, "revise"); err != nil {
		return r, err
	}
	if move != "" && r.HasAccepted() {
		return r, fault.WrongState.Errorf("cannot revise task %s: %s, and a part of it is accepted there; switch back first", r.ID, move)
	}
	before, after := taskstore.NoEdit, taskstore.NoEdit
	if swap != nil {
		if before, after, err = swap(s, r); err != nil {
			return r, err
		}
	}
	var next nextAttempt
	if next.brief, err = runner.BriefField.Get(ctx, s.DB.Read(), r.ID); err != nil {
		return r, err
	}
	if next.input, err = proposal.InputField.Get(ctx, s.DB.Read(), r.ID); err != nil {
		return r, err
	}
	asked, err := c.prepare(ctx, s, r, now, request, &next)
	if err != nil {
		return r, err
	}
	next.brief.Plans, next.brief.Taken = next.brief.Plans && !r.Plan.Approved, swap != nil
	next.brief.Request.Revisions = append(next.brief.Request.Revisions, asked)
	return s.Transact(ctx, r.ID, before, taskstore.Set(func(r *tasks.Record) {
		if r.Warnings = next.brief.Roster.Coverage(); r.Kind == tasks.Conversation {
			r.Result.Summary, r.Warnings = "", nil
		}
		r.Decision.Place = place
		r.WarnIf(move != "", tasks.MovedWarning, "%s, where this revision has taken it", move)
		r.Log(tasks.RevisionEvent, "", asked.Text)
	}), next.queue, after)
}

// annotate lists comments, each with its line: the numbers may not hold in the next copy.
func annotate(comments []tasks.Comment) string {
	if len(comments) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\n\nComments on lines of the change:\n")
	for _, comment := range comments {
		fmt.Fprintf(&text, "\n- %s:%d", comment.Path, comment.Line)
		if comment.Code != "" {
			text.WriteString(" " + markdown.Code(comment.Code))
		}
		switch {
		case comment.Outdated:
			text.WriteString(" (in an earlier version)")
		case comment.Removed:
			text.WriteString(" (before the change)")
		}
		text.WriteString(": " + strings.TrimSpace(comment.Message))
	}
	return text.String()
}
