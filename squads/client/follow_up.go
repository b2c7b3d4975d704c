package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// followUp starts a task that carries on the conversations of an accepted one.
// Its diff is its own, so that either can be reverted alone.
func (c *Client) followUp(ctx context.Context, s taskstore.Store, earlier tasks.Record, request tasks.Request) (tasks.Task, error) {
	brief, err := runner.BriefField.Get(ctx, s.DB.Read(), earlier.ID)
	if err != nil {
		return tasks.Task{}, err
	}
	if earlier.Decision.Expired { // Its record is all that is left.
		if brief.Roster, err = c.Squads().ForTask(ctx, earlier.Squad); err != nil {
			return tasks.Task{}, err
		}
		brief.Starter, brief.Request, earlier.Plan = brief.Roster.Starter(), agent.Request{Instruction: earlier.Instruction}, tasks.Plan{}
	}
	said := len(brief.Request.Texts())
	r := tasks.Record{
		Workspace: earlier.Workspace, Squad: brief.Roster.Slug, Created: time.Now(), Warnings: brief.Roster.Coverage(),
		Follows: earlier.ID, Plan: earlier.Plan, Chosen: earlier.Chosen, ChosenModel: earlier.ModelFor(earlier.Chosen),
		Steering: tasks.Steering{Sent: said, Heeded: said},
	}
	brief.Plans, brief.Taken, brief.ClientTools = false, false, runner.ClientTools{}
	return c.create(ctx, r, request, brief, func(asked agent.FollowUp) agent.Request {
		asked.AfterAccept = true
		brief.Request.Revisions = append(slices.Clip(brief.Request.Revisions), asked)
		return brief.Request
	})
}

// inherit is the edit that gives a new task the conversations and attachments of the one that it follows, if any.
func inherit(ctx context.Context, q store.Queries, r *tasks.Record) error {
	if r.Follows == "" {
		return nil
	}
	return errors.Join(q.CopyConversations(ctx, r.Follows, r.ID), runner.Contents.Copy(ctx, q, r.Follows, r.ID))
}
