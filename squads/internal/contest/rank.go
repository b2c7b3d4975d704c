package contest

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"

	"squadls/internal/shorten"
	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// rank drops the candidates that broke something, runs the tests of each of the rest
// on the others, and has the lead choose among those that come out level.
func (c *Contest) rank(ctx context.Context, tooling workdir.Tooling) (ranking []int, err error) {
	finished := slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool { return e.failure != nil })
	if len(finished) == 0 || ctx.Err() != nil || c.Agents.Task.Life.Err() != nil {
		return nil, cmp.Or(ctx.Err(), c.Agents.Task.Life.Err(), c.entries[0].failure)
	}
	sound := slices.DeleteFunc(slices.Clone(finished), func(e *entry) bool { return e.isBroken() || len(e.files) == 0 })
	cross(ctx, sound)
	if len(sound) == 0 { // The least broken goes back to its author.
		sound = []*entry{slices.MinFunc(finished, byDamage)}
	}
	slices.SortStableFunc(sound, byEvidence)
	sound = distinct(sound)

	level := slices.DeleteFunc(slices.Clone(sound), func(e *entry) bool { return byEvidence(e, sound[0]) != 0 })
	choice := c.judge(ctx, tooling, level)
	for _, e := range sound {
		if e.number == choice.Attempt {
			ranking = slices.Insert(ranking, 0, e.number)
		} else {
			ranking = append(ranking, e.number)
		}
	}
	_, err = c.Agents.Task.Update(func(r *tasks.Record) {
		for _, e := range finished {
			if r.Candidate(e.number).Verdict = e.evidence(); e.number == choice.Attempt {
				r.Candidate(e.number).Verdict += "; the lead prefers it: " + shorten.Sentence(choice.Reason)
			}
		}
	})
	return ranking, cmp.Or(err, ctx.Err())
}

// byEvidence puts first the candidate that has a proof, then the one that fewer others beat, and then the one that weakens fewer tests.
func byEvidence(a, b *entry) int { return slices.Compare(a.faults(), b.faults()) }

func (e *entry) faults() []int {
	p := tasks.Proof{Level: tasks.Unchecked}
	if e.result != nil {
		p = e.result.Proof
	}
	return []int{slices.Index([]tasks.Level{tasks.Proved, tasks.Checked, tasks.Unchecked, tasks.Disproved}, p.Level), e.beaten, len(p.ChangedTests)}
}

// byDamage compares candidates that have broken something, or changed nothing. Those come last, since they give nothing to mend.
func byDamage(a, b *entry) int {
	damage := func(e *entry) int {
		if !e.isBroken() {
			return math.MaxInt
		}
		return len(e.result.Proof.Broken)
	}
	return cmp.Compare(damage(a), damage(b))
}

// distinct keeps the first of the candidates that have one diff. A verdict on that holds for all.
func distinct(entries []*entry) (kept []*entry) {
	for _, e := range entries {
		if !slices.ContainsFunc(kept, func(other *entry) bool { return change.Same(e.files, other.files) }) {
			kept = append(kept, e)
		}
	}
	return kept
}

// judge returns no choice if there is none to make, or the lead makes none. The first is then as good as any.
func (c *Contest) judge(ctx context.Context, tooling workdir.Tooling, level []*entry) (choice runner.Choice) {
	if len(level) < 2 {
		return choice
	}
	task, brief := c.Agents.Task, c.Agents.Brief
	a := runner.Assignment{ID: task.Attempt.Run("choice"), Agent: brief.Starter, Role: runner.Judge, Tooling: tooling}
	if i := slices.IndexFunc(brief.Roster.Agents, func(a squads.Agent) bool { return a.Lead }); i >= 0 {
		a.Agent = brief.Roster.Agents[i]
	}
	for _, e := range level {
		a.Entries = append(a.Entries, agent.Entry{Number: e.number, Report: e.report.Text, Evidence: e.evidence(), Diff: runner.DiffOf(e.files)})
	}
	report, err := c.Agents.Run(ctx, a)
	if err == nil {
		err = json.Unmarshal([]byte(report.Text), &choice)
	}
	if err != nil && ctx.Err() == nil {
		task.Announce(func(r *tasks.Record) { r.Log(tasks.AttemptEvent, a.Agent.Name, "made no choice: "+err.Error()) })
	}
	return choice
}
