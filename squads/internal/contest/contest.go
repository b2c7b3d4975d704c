// Package contest tries a task several times at once, each in a branch of the work folder, and ranks the candidates by evidence.
package contest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"squadls/internal/shorten"
	"squadls/squads/internal/change"
	"squadls/squads/internal/proof"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// A Contest holds the candidates of one attempt. It must be closed.
type Contest struct {
	// Agents runs in the attempt's own folder.
	Agents runner.Runner

	entries []*entry // none if an earlier worker has held the contest
}

// An entry is a candidate, with what this worker has of it.
type entry struct {
	number int
	agents runner.Runner // in its branch
	prover *proof.Prover

	report  runner.Report
	failure error
	files   []change.File
	result  *proof.Result // nil if no check was run
	// crossings say how it fares with the tests of the others, by their numbers. beaten counts those that come out better.
	crossings map[int]proof.Crossing
	beaten    int
}

// Hold has the candidates made and tested, and returns the numbers of those that are worth a review, the best first.
// If that is cut short, the work of one becomes the task's, so that a revision can go on from it.
func (c *Contest) Hold(ctx context.Context, tooling workdir.Tooling) (ranking []int, err error) {
	record, err := c.Agents.Task.Get()
	if err != nil {
		return nil, err
	}
	for _, candidate := range record.Candidates {
		e := &entry{number: candidate.Number, agents: c.Agents}
		e.agents.Task = c.Agents.Task.As(e.number)
		if e.agents.Folder, err = c.Agents.Folder.Branch(e.agents.Task, tasks.CandidateID(e.number)); err != nil {
			return nil, err
		}
		c.entries = append(c.entries, e)
	}
	if tooling.CanProve() {
		base := proof.New(ctx, c.Agents.Folder.Tester(tooling.Check), tooling.Check)
		defer base.Close()
		base.Start()
		for _, e := range c.entries {
			e.prover = base.For(e.agents.Folder.Tester(tooling.Check))
		}
	}
	atOnce(c.entries, func(e *entry) { e.try(ctx, tooling) })
	for _, e := range c.entries {
		if e.result != nil && e.result.MayHaveClashed() { // Now it has the machine to itself.
			e.prover = proof.New(ctx, e.agents.Folder.Tester(tooling.Check), tooling.Check)
			e.judge(ctx)
			e.prover.Close()
		}
	}
	if ranking, err = c.rank(ctx, tooling); err != nil && !c.Agents.Task.Lost(err) {
		err = errors.Join(err, c.salvage(ctx))
	}
	return ranking, err
}

func atOnce(entries []*entry, do func(*entry)) {
	iter.Iterator[*entry]{MaxGoroutines: len(entries)}.ForEach(entries, func(e **entry) { do(*e) })
}

// try makes and proves a candidate. Its failure is its own: the others go on.
func (e *entry) try(ctx context.Context, tooling workdir.Tooling) {
	task, folder, starter := e.agents.Task, e.agents.Folder, e.agents.Brief.Starter
	e.note(func(c *tasks.StoredCandidate) { c.State = tasks.Running })
	id := task.Attempt.Run("attempt").Child(e.number)
	if e.failure = folder.Separate(ctx); e.failure == nil {
		e.report, e.failure = e.agents.Run(ctx, runner.Assignment{ID: id, Agent: starter, Role: runner.WorkingRole(starter), Tooling: tooling})
	} else if !task.Lost(e.failure) {
		e.failure = errors.Join(e.failure, e.agents.SalvageBranches(ctx, id))
	}
	e.judge(ctx)
}

// judge proves what a candidate has come to, and notes that in the task's record.
func (e *entry) judge(ctx context.Context) {
	folder := e.agents.Folder
	if e.result = nil; e.failure == nil && e.prover != nil && folder.HasStoredWork() {
		e.failure = e.prove(ctx)
	}
	e.files, _ = folder.Diff(ctx) // A branch has it at hand.
	summary := proposal.Summarize(e.files)
	e.note(func(c *tasks.StoredCandidate) {
		c.Measure(summary)
		c.State, c.Summary, c.Heard, c.Proof, c.Verdict = tasks.Done, e.report.Text, e.report.Heard, nil, ""
		if e.result != nil {
			c.Proof = &e.result.Proof
		}
		switch {
		case e.failure != nil && ctx.Err() != nil:
			c.State = tasks.Cancelled
		case e.failure != nil:
			c.State, c.Verdict = tasks.Failed, e.failure.Error()
		case e.isBroken():
			c.State = tasks.Vetoed
		}
	})
}

func (e *entry) prove(ctx context.Context) error {
	defer e.agents.Slot.Busy()()
	files, err := e.agents.Folder.Diff(ctx)
	if err = cmp.Or(err, e.agents.Slot.Take(ctx)); err != nil {
		return err
	}
	result, err := e.prover.Prove(ctx, files)
	if err == nil {
		e.result = &result
		e.agents.Task.Announce(func(r *tasks.Record) { r.Log(tasks.ProofEvent, "", result.Proof.String()) })
	}
	if errors.Is(err, workdir.ErrNotAllowed) {
		return nil
	}
	return err
}

func (e *entry) isBroken() bool { return e.result != nil && e.result.Proof.Is(tasks.Disproved) }

// evidence says what the tests show of a candidate.
func (e *entry) evidence() string {
	switch {
	case len(e.files) == 0:
		return "it changes nothing"
	case e.result == nil:
		return "no test ran"
	}
	clauses := []string{e.result.Proof.String()}
	for _, other := range slices.Sorted(maps.Keys(e.crossings)) {
		switch crossing := e.crossings[other]; {
		case len(crossing.Failed) > 0:
			clauses = append(clauses, fmt.Sprintf("fails %s of attempt %d", shorten.List(crossing.Failed), other))
		case crossing.Ran:
			clauses = append(clauses, fmt.Sprint("passes the tests of attempt ", other))
		default:
			clauses = append(clauses, fmt.Sprintf("the tests of attempt %d do not compile or load with it", other))
		}
	}
	return strings.Join(clauses, "; ")
}

func (e *entry) note(edit func(*tasks.StoredCandidate)) {
	e.agents.Task.Announce(func(r *tasks.Record) { edit(r.Candidate(e.number)) })
}

// Close gives the candidates' folders back.
func (c *Contest) Close() {
	for _, e := range c.entries {
		e.agents.Folder.Close()
	}
	c.entries = nil
}
