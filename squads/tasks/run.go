package tasks

import (
	"slices"
)

// A Run is an agent at work.
type Run struct {
	Agent string `json:"agent"`
	// Attempt is the number of the attempt that it works on, while there are several.
	Attempt int `json:"attempt,omitzero"`
	// Activity is its line of progress, which names it.
	Activity string `json:"activity"`
}

// An ActiveRun is a [Run] as it is stored.
type ActiveRun struct {
	ID RunID `json:"id"`
	// InBranch is set if its folder lasts only as long as the worker.
	InBranch bool `json:"inBranch,omitzero"`
	Run
}

// ShowRun sets the activity of an agent run, and so the task's.
func (r *Record) ShowRun(run ActiveRun) {
	r.Show(run.Activity)
	runs := &r.Attempt.Runs
	run.Attempt, run.Activity = r.actor, r.label(run.Activity)
	if i := slices.IndexFunc(*runs, func(other ActiveRun) bool { return other.ID == run.ID }); i >= 0 {
		(*runs)[i] = run
	} else {
		*runs = append(*runs, run)
	}
}

// EndRun takes an agent run's line of progress away.
func (r *Record) EndRun(id RunID) {
	r.Attempt.Runs = slices.DeleteFunc(r.Attempt.Runs, func(run ActiveRun) bool { return run.ID == id })
	if others := r.atWork(); len(others) > 0 && r.State != Waiting {
		r.Activity = others[0].Activity
	}
}

// AbandonRuns forgets the runs under one that will not go on, which a worker that died may have left, and what they wait for.
func (r *Record) AbandonRuns(under RunID) {
	r.Attempt.Runs = slices.DeleteFunc(r.Attempt.Runs, func(run ActiveRun) bool { return run.ID.IsUnder(under) })
	r.ForgetPauses(string(under) + "/")
}

func (t Task) progress() (lines []string) {
	for _, run := range t.Runs {
		lines = append(lines, run.Activity)
	}
	if len(lines) < 2 {
		lines = nil
	}
	if t.Activity != "" && !slices.Contains(lines, t.Activity) && (lines == nil || t.State == Waiting) {
		return slices.Insert(lines, 0, t.Activity)
	}
	return lines
}

// atWork returns the runs that do not merely wait for others that they have started.
func (r Record) atWork() (runs []Run) {
	for _, run := range r.Attempt.Runs {
		if !slices.ContainsFunc(r.Attempt.Runs, func(other ActiveRun) bool { return other.ID.IsUnder(run.ID) }) {
			runs = append(runs, run.Run)
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Attempt - b.Attempt })
	return runs
}
