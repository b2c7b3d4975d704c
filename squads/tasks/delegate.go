package tasks

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"squadls/internal/fault"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/store"
)

// A Request asks a squad for a change.
type Request struct {
	Instruction string
	Selection   *Selection
	// Squad defaults to the project's oldest, and Agent to its lead.
	Squad, Agent string
	// ToolNames, if not nil, narrows the tools that agents get.
	ToolNames []string
	// Buffers holds the text of open files by absolute path.
	Buffers map[string]string
}

// A Revision asks for a new version of a task that has stopped.
type Revision struct {
	Text string
	// Selection is the comment that Text was written in, if any.
	Selection *Selection
	Buffers   map[string]string
}

const maxInstructionBytes = 256 << 10

// Delegate stores a task and returns once a worker has it.
func (c *Client) Delegate(ctx context.Context, request Request) (Task, error) {
	return c.start(ctx, request, false)
}

func (c *Client) start(ctx context.Context, request Request, ownChanges bool) (Task, error) {
	instruction, err := validInstruction(request.Instruction)
	if err != nil {
		return Task{}, err
	}
	squad, err := c.Squads().ForTask(ctx, request.Squad)
	if err != nil {
		return Task{}, err
	}
	workspace := squad.ProjectPath
	var in input
	in.addBuffers(workspace, request.Buffers)
	excerpt, err := in.addSelection(workspace, request.Selection)
	if err != nil {
		return Task{}, err
	}
	now := time.Now()
	r := record{
		Task:   Task{Instruction: instruction, Created: now, Started: now, Squad: squad.Slug, Warnings: squad.Warnings, OwnChanges: ownChanges},
		Roster: squad, Starter: squad.Starter(),
		Root: workspace, Run: 1, ToolNames: request.ToolNames,
		Request: agent.Request{Instruction: instruction, Excerpt: excerpt},
	}
	if excerpt != nil {
		r.Location = &Location{Path: excerpt.Path, Line: excerpt.Line, EndLine: excerpt.EndLine}
	}
	r.enter(Queued)

	setup, err := c.options.Current(workspace)
	if err != nil {
		return Task{}, err
	}
	if request.Agent != "" {
		if r.Starter, err = member(squad, setup.Skills, request.Agent); err != nil {
			return Task{}, err
		}
	}
	if err := r.canRun(setup); err != nil {
		return Task{}, err
	}
	r.Request.Pages = linkedPages(setup.Wiki, instruction, request.Selection)
	l, err := c.ledger(ctx)
	if err != nil {
		return Task{}, err
	}
	err = l.Write(ctx, func(q store.Queries) (err error) {
		if r.ID, err = freeID(ctx, q); err != nil {
			return err
		}
		if err := save(ctx, q, &r); err != nil {
			return err
		}
		return errors.Join(q.Attach(ctx, r.ID, originAttachment, request.Selection), q.Attach(ctx, r.ID, inputAttachment, in))
	})
	if err != nil {
		return Task{}, err
	}
	l.station(workspace).ring()
	return c.handOver(ctx, l, r)
}

// Revise runs a stopped task again, with its conversations and a fresh budget,
// on top of the project as it is now.
func (c *Client) Revise(ctx context.Context, id string, revision Revision) (Task, error) {
	text, err := validInstruction(revision.Text)
	if err != nil {
		return Task{}, err
	}
	return c.decide(ctx, id, func(l ledger, r record) (Task, error) {
		setup, err := c.options.Current(r.Root)
		if err != nil {
			return Task{}, err
		}
		if !r.State.Undecided() {
			return Task{}, r.cannot("revise")
		}
		if err := r.canRun(setup); err != nil {
			return Task{}, err
		}
		in, err := store.Attachment[input](ctx, l.Read(), r.ID, inputAttachment)
		if err != nil {
			return Task{}, err
		}
		in.addBuffers(r.Root, revision.Buffers)
		excerpt, err := in.addSelection(r.Root, revision.Selection)
		if err != nil {
			return Task{}, err
		}
		followUp := agent.FollowUp{Text: text, Excerpt: excerpt, Pages: linkedPages(setup.Wiki, text, revision.Selection)}
		r, err = l.transact(ctx, r.ID, func(q store.Queries, r *record) error {
			r.Request.Revisions = append(r.Request.Revisions, followUp)
			r.Run++
			r.Started, r.Spent, r.Error, r.Warnings, r.LeftOut = time.Now(), spending{}, "", r.Roster.Coverage(), nil
			r.forgetVerdicts()
			r.log("revision", "", text)
			r.enter(Queued)
			return q.Attach(ctx, r.ID, inputAttachment, in)
		})
		if err != nil {
			return Task{}, err
		}
		return c.handOver(ctx, l, r)
	})
}

// handOver gives a queued task to the worker. If there can be none, the task
// fails, so that it does not look busy for ever.
func (c *Client) handOver(ctx context.Context, l ledger, r record) (Task, error) {
	// The task is stored: a caller who gives up now must not strand it.
	ctx = context.WithoutCancel(ctx)
	cause := c.wake(ctx, r.Root, r.ID)
	if cause == nil {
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
func (r record) canRun(setup Setup) error {
	for _, member := range append(slices.Clone(r.Roster.Agents), r.Starter) {
		if _, _, err := setup.model(member.Tier, os.Environ()); err != nil {
			return err
		}
	}
	for _, name := range r.ToolNames {
		if _, ok := setup.Tools.Lookup(name); !ok && !slices.Contains(roleTools, name) {
			return fault.Invalid.Errorf(`toolNames has %q, which is not a tool (see "squadls tool list")`, name)
		}
	}
	return nil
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
