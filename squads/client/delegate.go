package client

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"squadls/internal/fault"
	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
	"squadls/squads/internal/cleanup"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/store"
	"squadls/squads/tasks"
	"squadls/tools"
)

const originField store.Field[tasks.Selection] = "origin"

// Delegate stores a task, and returns once the project has been copied for it.
func (c *Client) Delegate(ctx context.Context, request tasks.Request) (tasks.Task, error) {
	return c.startWithSquad(ctx, tasks.Change, request)
}

// ReviewChanges has a squad's reviewers judge the user's own uncommitted work. The
// task ends done, with their verdicts. The instruction may say what to look for.
func (c *Client) ReviewChanges(ctx context.Context, request tasks.Request) (tasks.Task, error) {
	request.Instruction = cmp.Or(request.Instruction, "Review my uncommitted changes")
	return c.startWithSquad(ctx, tasks.OwnChanges, request)
}

// Ask puts a request to the orchestrator, in a new conversation or the one with
// the given id. A conversation is a task with no copy and no review, which
// ends done with the answer as its summary.
func (c *Client) Ask(ctx context.Context, id string, request tasks.Request) (tasks.Task, error) {
	if id == "" {
		return c.start(ctx, tasks.Conversation, request, runner.Brief{Roster: squads.Squad{ProjectPath: c.source.Workspace}, Starter: runner.OrchestratorAgent})
	}
	_, r, err := c.find(ctx, id)
	if err != nil {
		return tasks.Task{}, err
	}
	if r.Kind != tasks.Conversation {
		return tasks.Task{}, fault.Invalid.Errorf(`task %s is not a conversation; "squadls task revise %[1]s TEXT" goes on with it`, r.ID)
	}
	return c.restart(ctx, id, request, nil)
}

func (c *Client) startWithSquad(ctx context.Context, kind tasks.Kind, request tasks.Request) (tasks.Task, error) {
	if _, err := validInstruction(request.Instruction); err != nil {
		return tasks.Task{}, err // No default squad is made for that.
	}
	squad, err := c.Squads().ForTask(ctx, request.Squad)
	if err != nil {
		return tasks.Task{}, err
	}
	return c.start(ctx, kind, request, runner.Brief{Roster: squad, Starter: squad.Starter()})
}

// start stores a new task, of which brief says who works on it.
func (c *Client) start(ctx context.Context, kind tasks.Kind, request tasks.Request, brief runner.Brief) (tasks.Task, error) {
	r := tasks.Record{Kind: kind, Workspace: brief.Roster.ProjectPath, Squad: brief.Roster.Slug, Created: time.Now(), Warnings: brief.Roster.Warnings}
	brief.ByModel, brief.Plans = tools.CallerFrom(ctx).Agent != "", request.Plan
	return c.create(ctx, r, request, brief, func(asked agent.FollowUp) agent.Request {
		return agent.Request{Instruction: asked.Text, Excerpt: asked.Excerpt, Pages: asked.Pages, Attachments: asked.Attachments}
	})
}

// create stores a record as a new task. whole returns all that is asked of it, given what the request asks.
func (c *Client) create(ctx context.Context, r tasks.Record, request tasks.Request, brief runner.Brief, whole func(agent.FollowUp) agent.Request) (_ tasks.Task, err error) {
	if r.Instruction, err = validInstruction(request.Instruction); err != nil {
		return tasks.Task{}, err
	}
	if !utf8.ValidString(r.Workspace) {
		return tasks.Task{}, fault.Invalid.Errorf("the path %s is not UTF-8; rename its folder", change.Name(r.Workspace))
	}
	now, err := c.source.Current(r.Workspace)
	if err != nil {
		return tasks.Task{}, err
	}
	s, err := c.databases.current(ctx)
	if err == nil {
		err = c.reconcileUnlessDeciding(ctx, s, r.Workspace)
	}
	if err == nil && request.Agent != "" && r.Kind != tasks.Conversation {
		brief.Starter, err = brief.Member(now.Skills, request.Agent)
	}
	if err != nil {
		return tasks.Task{}, err
	}
	if r.Decision.Place, _, err = proposal.Locate(ctx, r); err != nil {
		return tasks.Task{}, err
	}

	if r.Kind == tasks.Change && r.Follows == "" {
		if r.Candidates, err = candidatesFor(ctx, now, brief, request.Attempts); err != nil {
			return tasks.Task{}, err
		}
	}

	next := nextAttempt{brief: brief}
	asked, err := c.prepare(ctx, s, r, now, request, &next)
	if err != nil {
		return tasks.Task{}, err
	}
	next.brief.Request = whole(asked)
	if e := asked.Excerpt; e != nil {
		r.Location = &tasks.Location{Path: e.Path, Line: e.Line, EndLine: e.EndLine}
	}
	r, err = s.Create(ctx, r, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		if request.Selection != nil {
			if err := originField.Put(ctx, q, r.ID, *request.Selection); err != nil {
				return err
			}
		}
		return errors.Join(inherit(ctx, q, r), next.queue(ctx, q, r))
	})
	if err != nil {
		return tasks.Task{}, err
	}
	if next.bundle != nil {
		cleanup.Expire(ctx, s, c.source, c.source.Workspace) // No worker on this machine will.
	}
	if r, err = c.handOver(ctx, s, r); err == nil {
		c.awaitCopy(ctx, s, r)
	}
	return r.View(), err
}

func validInstruction(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", fault.Invalid.Errorf("the instruction is empty; say what the squad should do")
	}
	if len(text) > tasks.MaxTextBytes {
		return "", fault.TooLarge.Errorf("the instruction is %d KiB and the limit is %d KiB; put the details in a file and name it",
			len(text)>>10, tasks.MaxTextBytes>>10)
	}
	return text, nil
}
