package client

import (
	"context"
	"errors"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/shorten"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// A nextAttempt is what delegating or revising stores for the worker to start from.
type nextAttempt struct {
	brief  runner.Brief
	input  proposal.Input
	upload upload
	unread []string        // the files whose unsaved edits could not be had
	bundle *workdir.Bundle // nil unless it runs in a fleet
	// host, if not nil, is told the task's id before the worker can know it.
	host func(id string)
}

// prepare adds a request to next, and returns what it is about. It finds what would
// fail the attempt while the user is still there to fix it.
func (c *Client) prepare(ctx context.Context, s taskstore.Store, r tasks.Record, now settings.Snapshot, request tasks.Request, next *nextAttempt) (asked agent.FollowUp, err error) {
	remote := runsInFleet(r, now)
	asked.Text = strings.TrimSpace(request.Instruction)
	if asked.Excerpt, next.unread, err = c.gather(ctx, &next.input, r, now.Policy, request); err != nil {
		return asked, err
	}
	for _, member := range append(slices.Clone(next.brief.Roster.Agents), next.brief.Starter) {
		if err := now.CheckModel(member.Tier, settings.Env(ctx)); err != nil && !remote {
			return asked, err
		}
	}
	if err := checkTools(ctx, now, r.Kind, request); err != nil {
		return asked, err
	}
	if request.ToolNames != nil {
		next.brief.ToolNames = request.ToolNames
	}
	asked.Pages = linkedPages(now.Wiki, asked.Text, request.Selection)
	if next.upload, err = c.attach(ctx, r, next.brief, now, request.Attachments, request.Editor); err != nil {
		return asked, err
	}
	asked.Attachments = next.upload.attachments

	switch {
	case remote && s.DB.Pool == nil:
		err = fault.BadConfig.Errorf("tasks.queue is set, and a fleet needs Postgres; set database.url too, or remove tasks.queue")
	case remote && len(request.Tools) > 0:
		err = fault.Invalid.Errorf("a client cannot run tools for a task on another machine; leave them out, or remove tasks.queue")
	case remote:
		next.bundle, err = workdir.Pack(ctx, now, s, r.Workspace, &next.input)
	case len(request.Tools) > 0:
		next.brief.ClientTools, next.host, err = c.hostTools(ctx, s, r.Workspace, request.Tools)
	}
	return asked, err
}

func runsInFleet(r tasks.Record, now settings.Snapshot) bool {
	return now.Tasks.Queue != "" && r.Kind != tasks.Conversation
}

// queue is the edit that begins the attempt.
func (n nextAttempt) queue(ctx context.Context, q store.Queries, r *tasks.Record) error {
	r.Begin()
	r.WarnIf(len(n.unread) > 0, tasks.UnreadWarning, "the squad has these files as they are saved, since your unsaved edits could not be read: %s", shorten.List(n.unread))
	if n.host != nil {
		n.host(r.ID)
	}
	if n.bundle != nil {
		if err := n.bundle.Enqueue(ctx, q, r); err != nil {
			return err
		}
	}
	return errors.Join(n.upload.store(ctx, q, r), runner.BriefField.Put(ctx, q, r.ID, n.brief), proposal.InputField.Put(ctx, q, r.ID, n.input))
}

// handOver gives a queued task to the worker. If there can be none, the task
// fails, so that it does not look busy for ever.
func (c *Client) handOver(ctx context.Context, s taskstore.Store, r tasks.Record) (tasks.Record, error) {
	// The task is stored: a caller who gives up now must not strand it.
	ctx = context.WithoutCancel(ctx)
	cause := c.wakeWorker(ctx, s, r, giveEnv)
	if cause == nil || r.Attempt.Queue != "" { // A fleet also looks by itself.
		return r, nil
	}
	return s.Update(ctx, r.ID, func(r *tasks.Record) { r.Fail(cause) })
}

// awaitCopy keeps the user from going on, say to another branch, until a queued
// task has the project as it is now. If it gives up, the worker refuses such a copy.
func (c *Client) awaitCopy(ctx context.Context, s taskstore.Store, queued tasks.Record) {
	if queued.State != tasks.Queued || queued.Attempt.Queue != "" || queued.Kind == tasks.Conversation {
		return
	}
	_ = c.watchFrom(s, queued).run(ctx, func(r tasks.Record, _ []tasks.Event) bool { // Whoever follows the task is told of an error.
		return r.ID != queued.ID || r.State == tasks.Queued && !r.Attempt.Copied
	})
}
