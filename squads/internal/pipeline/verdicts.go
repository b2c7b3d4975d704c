package pipeline

import (
	"reflect"
	"slices"

	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/runner"
	"squadls/squads/tasks"
)

// A verdict is a review, or the lack of one.
type verdict struct {
	Review  tasks.Review `json:"review"`
	Missing bool         `json:"missing,omitzero"`
	heard   int          // of the developer's messages
}

func verdictOf(reviewer squads.Agent, report runner.Report, record tasks.Record, err error) verdict {
	if err != nil {
		report = runner.Report{Verdict: runner.Verdict{Comments: "no verdict: " + err.Error()}, Heard: record.Messages()}
	}
	var changedFiles []string
	if proof := record.Result.Proof; proof != nil {
		changedFiles = proof.ChangedFiles
	}
	return verdict{Missing: err != nil, Review: report.Verdict.Review(reviewer, changedFiles), heard: report.Heard}
}

// verdicts are all those on one version of the diff.
type verdicts []verdict

// outcome is for verdicts that give the author nothing to fix.
func (all verdicts) outcome(c checked) tasks.State {
	result := tasks.Result{Proof: c.Proof}
	for _, v := range all {
		result.Reviews = append(result.Reviews, v.Review)
	}
	return result.Outcome()
}

// lackOne reports whether some veto holder gave no verdict.
func (all verdicts) lackOne() bool {
	return slices.ContainsFunc(all, func(v verdict) bool { return v.Review.Veto && v.Missing })
}

// reject reports whether some veto holder gave reasons against the change.
func (all verdicts) reject() bool {
	return slices.ContainsFunc(all, func(v verdict) bool { return v.Review.Veto && !v.Review.Approved && !v.Missing })
}

func (all verdicts) objections() *agent.Objections {
	var objections agent.Objections
	for _, v := range all {
		if told := all.of(v.Review.Reviewer); told != nil {
			objections.Verdicts = append(objections.Verdicts, *told)
		}
	}
	return &objections
}

// of returns a reviewer's verdict, if it had any fault to find.
func (all verdicts) of(reviewer string) *agent.Verdict {
	i := slices.IndexFunc(all, func(v verdict) bool { return v.Review.Reviewer == reviewer && !v.Missing })
	if i < 0 || all[i].Review.Approved && len(all[i].Review.Findings) == 0 {
		return nil
	}
	review := all[i].Review
	told := &agent.Verdict{Reviewer: reviewer, Blocking: review.Veto && !review.Approved, Comments: review.Comments}
	for _, finding := range review.Findings {
		told.Findings = append(told.Findings, finding.String())
	}
	return told
}

// note puts the verdicts in the task's record. If the stage is being run again, it may have logged them.
func (all verdicts) note(r *tasks.Record) {
	logged := r.Result.Reviews
	r.Result.Reviews = nil
	for _, v := range all {
		r.Result.Reviews = append(r.Result.Reviews, v.Review)
		switch {
		case slices.ContainsFunc(logged, func(earlier tasks.Review) bool { return reflect.DeepEqual(earlier, v.Review) }):
		case v.Missing:
			r.Log(tasks.ReviewEvent, v.Review.Reviewer, v.Review.Comments)
		default:
			r.Log(tasks.ReviewEvent, v.Review.Reviewer, v.Review.String())
		}
	}
	if r.Kind == tasks.OwnChanges {
		r.Heed(slices.MinFunc(all, func(a, b verdict) int { return a.heard - b.heard }).heard)
	}
	if !slices.ContainsFunc(all, func(v verdict) bool { return v.Review.Veto }) {
		r.Warn(tasks.UnreviewedWarning, "nobody with a veto reviewed this change: the squad has no lead and no QA")
	}
}
