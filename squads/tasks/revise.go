package tasks

import (
	"context"
	"errors"
	"time"

	"squadls/internal/fault"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/store"
)

// A Revision asks for a new version of a task that has stopped.
type Revision struct {
	Text string
	// Selection is the comment that Text was written in, if any.
	Selection *Selection
	// Comments are the developer's remarks on lines of the change. With some, Text may be empty.
	Comments []Finding
	// Editor is the one that asks, if any.
	Editor Editor
}

// Revise runs a stopped task again, with its conversations and a fresh budget,
// on top of the project as it is now.
func (c *Client) Revise(ctx context.Context, id string, revision Revision) (Task, error) {
	text := revision.Text
	if len(revision.Comments) > 0 {
		diff, err := c.Diff(ctx, id)
		if err != nil {
			return Task{}, err
		}
		text += "\n\nComments on lines of the change:\n" + diff.annotate(revision.Comments)
	}
	return c.rerun(ctx, id, Request{Instruction: text, Selection: revision.Selection, Editor: revision.Editor})
}

func (c *Client) rerun(ctx context.Context, id string, revision Request) (Task, error) {
	text, err := validInstruction(revision.Instruction)
	if err != nil {
		return Task{}, err
	}
	task, err := c.decide(ctx, id, func(l ledger, r record) (Task, error) {
		setup, err := c.options.Current(r.Root)
		if err != nil {
			return Task{}, err
		}
		if !r.State.Undecided() {
			return Task{}, r.cannot("revise")
		}
		if err := r.canRun(ctx, setup, revision); err != nil {
			return Task{}, err
		}
		in, err := store.Attachment[input](ctx, l.Read(), r.ID, inputAttachment)
		if err != nil {
			return Task{}, err
		}
		excerpt, unread, err := c.gather(ctx, &in, r, setup, revision)
		if err != nil {
			return Task{}, err
		}
		place, move, err := r.whereNow(ctx)
		if err != nil {
			return Task{}, err
		}
		if move != "" && r.HasAccepted() {
			return Task{}, fault.WrongState.Errorf("cannot revise task %s: %s, and a part of it is accepted there; switch back first", r.ID, move)
		}
		cargo, err := l.pack(ctx, r, setup, &in, revision)
		if err != nil {
			return Task{}, err
		}
		followUp := agent.FollowUp{Text: text, Excerpt: excerpt, Pages: linkedPages(setup.Wiki, text, revision.Selection)}
		r, err = l.transact(ctx, r.ID, func(q store.Queries, r *record) error {
			r.Request.Revisions = append(r.Request.Revisions, followUp)
			r.Run++
			r.Started, r.Spent, r.Error, r.Warnings, r.LeftOut = time.Now(), spending{}, "", r.Roster.Coverage(), nil
			if r.Conversation {
				r.Summary, r.Warnings = "", nil
			}
			if r.Place = place; move != "" {
				r.warn(MovedWarning, "%s, where this revision has taken it", move)
			}
			r.warnOfUnread(unread)
			if revision.ToolNames != nil {
				r.ToolNames = revision.ToolNames
			}
			r.forgetVerdicts()
			r.log("revision", "", text)
			r.enter(Queued)
			return errors.Join(c.lend(ctx, l, r, revision.Tools), r.dispatch(ctx, q, cargo), attachRun(ctx, q, r.ID, in, cargo))
		})
		if err != nil {
			return Task{}, err
		}
		return c.handOver(ctx, l, r)
	})
	c.awaitCopy(ctx, task)
	return task, err
}
