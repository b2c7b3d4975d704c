package tasks

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"squadls/internal/fault"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
	"squadls/tools"
)

// A Request asks a squad for a change.
type Request struct {
	Instruction string
	Selection   *Selection
	// Squad defaults to the project's oldest, and Agent to its lead.
	Squad, Agent string
	// ToolNames, if not nil, narrows the tools that agents get.
	ToolNames []string
	// Tools are lent to the task: this client runs them, until it is closed.
	Tools []tools.Tool
	// Editor is the one that asks, if any.
	Editor Editor
}

const maxInstructionBytes = 256 << 10

// Delegate stores a task, and returns once the project has been copied for it.
func (c *Client) Delegate(ctx context.Context, request Request) (Task, error) {
	return c.startSquad(ctx, request, Task{})
}

func (c *Client) startSquad(ctx context.Context, request Request, task Task) (Task, error) {
	if _, err := validInstruction(request.Instruction); err != nil {
		return Task{}, err // No default squad is made for that.
	}
	squad, err := c.Squads().ForTask(ctx, request.Squad)
	if err != nil {
		return Task{}, err
	}
	task.Squad, task.Warnings = squad.Slug, squad.Warnings
	return c.start(ctx, request, record{Task: task, Roster: squad, Starter: squad.Starter()})
}

// start stores a new task, of which r says who works on it.
func (c *Client) start(ctx context.Context, request Request, r record) (Task, error) {
	instruction, err := validInstruction(request.Instruction)
	if err != nil {
		return Task{}, err
	}
	workspace := r.Roster.ProjectPath
	if !utf8.ValidString(workspace) {
		return Task{}, fault.Invalid.Errorf("the path %s is not UTF-8; rename its folder", change.Name(workspace))
	}
	setup, err := c.options.Current(workspace)
	if err != nil {
		return Task{}, err
	}
	l, err := c.ledger(ctx)
	if err != nil {
		return Task{}, err
	}
	if _, err := c.reconcile(ctx, l, workspace); err != nil {
		return Task{}, err
	}
	r.Root, r.Run, r.ToolNames = workspace, 1, request.ToolNames
	var in input
	excerpt, unread, err := c.gather(ctx, &in, r, setup, request)
	if r.warnOfUnread(unread); err == nil && !r.Conversation {
		r.Place, err = checkout.Locate(ctx, workspace)
	}
	if err != nil {
		return Task{}, err
	}
	r.Instruction, r.Request = instruction, agent.Request{Instruction: instruction, Excerpt: excerpt}
	r.Created = time.Now()
	r.Started = r.Created
	if excerpt != nil {
		r.Location = &Location{Path: excerpt.Path, Line: excerpt.Line, EndLine: excerpt.EndLine}
	}
	r.enter(Queued)

	if request.Agent != "" {
		if r.Starter, err = member(r.Roster, setup.Skills, request.Agent); err != nil {
			return Task{}, err
		}
	}
	if err := r.canRun(ctx, setup, request); err != nil {
		return Task{}, err
	}
	r.Request.Pages = linkedPages(setup.Wiki, instruction, request.Selection)
	cargo, err := l.pack(ctx, r, setup, &in, request)
	if err != nil {
		return Task{}, err
	}
	if l.Pool != nil {
		r.Scope = l.Scope(workspace)
	}
	// Ids are unique across scopes, so those of new tasks are chosen one at a time.
	err = l.WriteIn(ctx, r.scope(), func(q store.Queries) (err error) {
		if err := q.LockIDs(ctx); err != nil {
			return err
		}
		if r.ID, err = freeID(ctx, q); err != nil {
			return err
		}
		if err := errors.Join(c.lend(ctx, l, &r, request.Tools), r.dispatch(ctx, q, cargo)); err != nil {
			return err
		}
		if err := l.save(ctx, q, &r); err != nil {
			return err
		}
		return errors.Join(q.Attach(ctx, r.ID, originAttachment, request.Selection), attachRun(ctx, q, r.ID, in, cargo))
	})
	if err != nil {
		return Task{}, err
	}
	if l.ring(r); cargo != nil {
		c.tidy(ctx, l) // No worker on this machine will.
	}
	task, err := c.handOver(ctx, l, r)
	c.awaitCopy(ctx, task)
	return task, err
}

// awaitCopy keeps the user from going on, say to another branch, until a queued
// task has the project as it is now. If it gives up, the worker refuses such a copy.
func (c *Client) awaitCopy(ctx context.Context, task Task) {
	if task.State != Queued || task.Queue != "" || task.Conversation {
		return
	}
	pending := func(r record) bool { return r.ID != task.ID || r.State == Queued && r.Copied < r.Run }
	if l, r, err := c.find(ctx, task.ID); err == nil && pending(r) {
		w := watch{client: c, ledger: l, workspace: r.Root, seen: r.Version, active: map[string]bool{r.ID: true}}
		_ = w.run(ctx, func(r record, _ []Event) bool { return pending(r) }) // Whoever follows the task is told.
	}
}

// attachRun stores what a run starts from.
func attachRun(ctx context.Context, q store.Queries, id string, in input, cargo *shipment) error {
	if err := q.Attach(ctx, id, inputAttachment, in); err != nil || cargo == nil {
		return err
	}
	return q.Attach(ctx, id, shipmentAttachment, cargo)
}

// handOver gives a queued task to the worker. If there can be none, the task
// fails, so that it does not look busy for ever.
func (c *Client) handOver(ctx context.Context, l ledger, r record) (Task, error) {
	// The task is stored: a caller who gives up now must not strand it.
	ctx = context.WithoutCancel(ctx)
	cause := c.wake(ctx, l, r, r.ID)
	if cause == nil || r.Queue != "" { // A fleet also looks by itself.
		return r.public(), nil
	}
	r, err := l.update(ctx, r.ID, func(r *record) { r.fail(cause) })
	return r.public(), err
}

func validInstruction(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", fault.Invalid.Errorf("the instruction is empty; say what the squad should do")
	}
	if len(text) > maxInstructionBytes {
		return "", fault.TooLarge.Errorf("the instruction is %d KiB and the limit is %d KiB; put the details in a file and name it",
			len(text)>>10, maxInstructionBytes>>10)
	}
	return text, nil
}

// canRun finds what would fail the task, while the user is still there to mend it.
func (r record) canRun(ctx context.Context, setup Setup, request Request) error {
	for _, member := range append(slices.Clone(r.Roster.Agents), r.Starter) {
		if _, _, err := setup.model(member.Tier, environ(ctx)); err != nil && !r.travels(setup) {
			return err
		}
	}
	return r.checkTools(ctx, setup, request)
}

// freeID returns an id that is short enough to type and cannot be misread.
func freeID(ctx context.Context, q store.Queries) (string, error) {
	const alphabet = "23456789bcdfghjkmnpqrstvwxz" // no vowels, so no words
	for length := 4; ; length++ {
		id := make([]byte, length)
		for i := range id {
			id[i] = alphabet[rand.IntN(len(alphabet))]
		}
		if _, taken, err := store.Task[struct{}](ctx, q, string(id)); !taken {
			return string(id), err
		}
	}
}
