// Package runner takes one agent from its assignment to its report, whether a model
// or an external agent plays it. Its stored messages are its journal: a run that is
// started again under its id goes on after the last of them.
package runner

import (
	"cmp"
	"context"
	"errors"

	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// A Runner runs the agents of one attempt, in one folder.
type Runner struct {
	Task    *taskstore.Claim
	Brief   Brief
	Folder  *workdir.Folder
	Slot    *slots.Slot
	Squads  squads.Registry
	Version string // of squadls
}

// An Assignment starts an agent run.
type Assignment struct {
	ID      tasks.RunID
	Agent   squads.Agent
	Role    *Role
	Tooling workdir.Tooling

	// At most one of these says what the run is for, beyond the request.
	Route      *agent.Route
	Objections *agent.Objections
	Submission *agent.Submission
	Entries    []agent.Entry
}

// A Report is how an agent run ended.
type Report struct {
	// Text is the agent's last words, or the arguments of the call that ends a run in its role.
	Text string
	// Tree is what the folder holds afterwards, if the role is one that works on the change.
	Tree checkout.Tree
	// Verdict is that on a submission.
	Verdict Verdict
	// Heard counts the developer's messages that the agent had been given.
	Heard int
}

// Run carries out an assignment. However that ends, what the agent has changed is stored.
func (r Runner) Run(ctx context.Context, a Assignment) (Report, error) {
	c, record, err := begin(r.Task, a)
	if err != nil {
		return Report{}, err
	}
	if a.Role.access == forks {
		r.Folder = r.Folder.Fork()
		defer r.Folder.Close()
	}
	return r.run(ctx, a, record, c, nil)
}

// A handIn is what follows an agent's report. If it returns false, it has told the agent why it must go on.
type handIn func(ctx context.Context, c *conversation, report string) (bool, error)

func (r Runner) run(ctx context.Context, a Assignment, record tasks.Record, c *conversation, merge handIn) (report Report, err error) {
	if r.Brief, err = r.Brief.current(r.Task, record); err != nil {
		return report, err
	}
	r.Squads.Notify()
	if a.Role == Specialist {
		a.Agent.Tier = cmp.Or(record.ModelFor(c.run.Candidate), a.Agent.Tier)
	}
	if a.Role == Reviewer {
		now, _ := r.Folder.Settings() // Asking the model will say what is wrong.
		a.Agent.Tier = cmp.Or(now.Models.Tiers.Review, a.Agent.Tier)
	}
	turns := r.turns(a, c)
	if err = r.assign(ctx, a, record, c, turns.tools); c.run.Failure != "" {
		err = routeError{errors.New(c.run.Failure)}
	}
	for isOver := false; err == nil && !isOver; {
		report.Text, err = agent.Work(ctx, turns, c.sinceAssignment(), a.Role.endsWith)
		turns.tools.own.jobs.Stop() // Nothing may change the folder from here on.
		if isOver = merge == nil; err == nil && !isOver {
			isOver, err = merge(ctx, c, report.Text)
		}
	}
	err = cmp.Or(err, turns.model.dismissExternal(ctx))
	if report.Heard = c.run.Heard; err == nil && a.Submission != nil {
		report.Verdict, err = verdictIn(report.Text, c.sinceAssignment())
	}
	if r.Task.Lost(err) {
		return report, errors.Join(err, r.Task.Life.Err()) // The next worker goes on.
	}

	defer r.Slot.Busy()()
	var author string
	if a.Role.access == writes {
		author = a.Agent.Name
	}
	if err != nil && merge != nil { // Once the run has ended, nobody would look for its branch.
		return report, errors.Join(err, r.Folder.Salvage(author), r.Folder.MergeWhatFits(ctx), r.end(ctx, a, turns, err))
	}
	if endErr := r.end(ctx, a, turns, err); endErr != nil {
		return report, cmp.Or(err, endErr)
	}
	switch {
	case !a.Role.works || merge != nil:
	case err != nil:
		err = errors.Join(err, r.Folder.Salvage(author), r.SalvageBranches(ctx, a.ID))
	default:
		report.Tree, err = r.Folder.Capture(author)
	}
	return report, err
}

// end sets the agent's status from how its run went. Being cancelled, or
// let down by a specialist, is not a failure of its own.
func (r Runner) end(ctx context.Context, a Assignment, t *turns, cause error) error {
	if err := t.model.external.undoWrites(); err != nil && cause == nil {
		return err
	}
	record, err := t.conversation.end()
	if err != nil || record.Squad == "" {
		return err
	}
	var failure *squads.Failure
	if _, routed := errors.AsType[routeError](cause); cause != nil && !routed && ctx.Err() == nil && !record.Attempt.Stopping {
		failure = &squads.Failure{Task: record.ID, Message: cause.Error()}
	}
	return r.Squads.Report(r.Task.Life, record.Squad, a.Agent.Name, failure)
}
