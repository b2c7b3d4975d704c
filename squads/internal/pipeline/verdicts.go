package pipeline

import (
	"encoding/json"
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
}

func verdictOf(reviewer squads.Agent, report runner.Report, err error) verdict {
	var given runner.Verdict
	if err == nil {
		err = json.Unmarshal([]byte(report.Text), &given)
	}
	if err != nil {
		given = runner.Verdict{Comments: "no verdict: " + err.Error()}
	}
	return verdict{Missing: err != nil, Review: tasks.Review{
		Reviewer: reviewer.Name, Veto: reviewer.HoldsVeto(), Lead: reviewer.Lead, QA: reviewer.QA,
		Approved: given.Approved, Comments: given.Comments, Findings: append([]tasks.Finding{}, given.Findings...),
	}}
}

// verdicts are all those on one version of the diff.
type verdicts []verdict

// approve reports whether every veto holder approved.
func (all verdicts) approve() bool {
	return !slices.ContainsFunc(all, func(v verdict) bool { return v.Review.Blocks() })
}

// reject reports whether some veto holder gave reasons against the change.
func (all verdicts) reject() bool {
	return slices.ContainsFunc(all, func(v verdict) bool { return v.Review.Blocks() && !v.Missing })
}

func (all verdicts) objections() *agent.Objections {
	var objections agent.Objections
	for _, v := range all {
		if v.Missing || v.Review.Approved && len(v.Review.Findings) == 0 {
			continue
		}
		told := agent.Verdict{Reviewer: v.Review.Reviewer, Blocking: v.Review.Blocks(), Comments: v.Review.Comments}
		for _, finding := range v.Review.Findings {
			told.Findings = append(told.Findings, finding.String())
		}
		objections.Verdicts = append(objections.Verdicts, told)
	}
	return &objections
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
	if !slices.ContainsFunc(all, func(v verdict) bool { return v.Review.Veto }) {
		r.Warn(tasks.UnreviewedWarning, "nobody with a veto reviewed this change: the squad has no lead and no QA")
	}
}
