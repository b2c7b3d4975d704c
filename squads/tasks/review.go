package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
	"squadls/tools"
)

const reviewTool = "submit_review"

// A verdict is a review, or the lack of one.
type verdict struct {
	Review
	Missing bool `json:"missing,omitzero"`
}

// A panel is all verdicts on one version of the diff.
type panel []verdict

// approves reports whether every veto holder approved.
func (p panel) approves() bool {
	return !slices.ContainsFunc(p, func(v verdict) bool { return v.Veto && !v.Approved })
}

// rejects reports whether some veto holder gave reasons against the change.
func (p panel) rejects() bool {
	return slices.ContainsFunc(p, func(v verdict) bool { return v.Veto && !v.Approved && !v.Missing })
}

func (p panel) objections() *agent.Objections {
	var objections agent.Objections
	for _, v := range p {
		if v.Missing || v.Approved && len(v.Findings) == 0 {
			continue
		}
		told := agent.Verdict{Reviewer: v.Reviewer, Blocking: v.Veto && !v.Approved, Comments: v.Comments}
		for _, f := range v.Findings {
			told.Findings = append(told.Findings, fmt.Sprintf("%s:%d: %s", f.Path, f.Line, f.Message))
		}
		objections.Verdicts = append(objections.Verdicts, told)
	}
	return &objections
}

// review has the diff judged, by all reviewers at once.
func (r *run) review(ctx context.Context, s site, round int, check *agent.CheckResult) (panel, error) {
	setup, err := r.setup()
	if err == nil && s.OwnChanges {
		err = r.takeSlot(ctx, s) // Such a task is still queued.
	}
	if err != nil {
		return nil, err
	}
	task, err := r.update(ctx, func(task *record) { task.proceed(Reviewing) })
	if err != nil {
		return nil, err
	}
	files, err := r.ledger.changes(ctx, r.Task)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("nothing is left of the change but files that the check generates")
	}
	submission := agent.Submission{Request: task.Request, Report: task.Summary, Check: check, OwnChanges: task.OwnChanges, LeftOut: few(task.LeftOut)}
	submission.Patch, submission.Cut = abridge(change.Patch(files))
	for _, f := range files {
		if submission.Files = append(submission.Files, change.Name(f.Path)); f.Binary() {
			submission.Binary = append(submission.Binary, change.Name(f.Path))
		}
	}

	reviewers := task.Roster.Reviewers(task.Authors, setup.PeerReviewers)
	if len(reviewers) == 0 && task.OwnChanges {
		reviewers = []squads.Agent{task.Starter}
	}
	all := iter.Mapper[squads.Agent, verdict]{MaxGoroutines: len(reviewers)}
	judge := func(reviewer *squads.Agent) verdict {
		id := fmt.Sprintf("%s/%d/review/%s", r.runKey, round, reviewer.Name)
		submitted, err := r.runStint(id, stint{
			Run: r.runKey, Site: s, Agent: *reviewer, Duty: agent.Reviewer, Conversation: id, Submission: &submission,
		})
		return verdictOf(*reviewer, submitted, err)
	}
	var verdicts panel
	r.aside(func() { verdicts = all.Map(reviewers, judge) })
	if err := r.life.Err(); err != nil {
		return nil, err // The verdicts that are missing are still to come.
	}

	task, err = r.update(ctx, func(task *record) { task.noteVerdicts(verdicts) })
	if err == nil && !verdicts.approves() && !verdicts.rejects() {
		err = task.overBudget(setup.Settings) // If that is why verdicts are missing, say so.
	}
	return verdicts, err
}

func (r *record) noteVerdicts(verdicts panel) {
	if len(r.Reviews) > 0 {
		return // The step is being run again, and has noted them.
	}
	for _, v := range verdicts {
		r.Reviews = append(r.Reviews, v.Review)
		switch {
		case v.Missing:
			r.log("review", v.Reviewer, v.Comments)
		case v.Approved:
			r.log("review", v.Reviewer, "approved: "+v.Comments)
		case v.Veto:
			r.log("review", v.Reviewer, "vetoed: "+v.Comments)
		default:
			r.log("review", v.Reviewer, "advised against: "+v.Comments)
		}
	}
	if !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.Veto }) {
		r.warn("unreviewed", "nobody with a veto reviewed this change: the squad has no lead and no QA")
	}
}

type reviewArgs struct {
	Approved bool      `json:"approved" jsonschema:"True if the change can be merged as it is."`
	Comments string    `json:"comments" jsonschema:"The reason for your verdict."`
	Findings []Finding `json:"findings,omitempty" jsonschema:"Each fault that you found."`
}

// submitReview only vets the verdict: its accepted arguments are the result of
// the reviewer's conversation.
var submitReview = tools.Define(tools.Spec{
	Name:        reviewTool,
	Description: "Give your verdict on the change. This ends your review.",
	Effect:      tools.Coordinate,
}, func(_ context.Context, args reviewArgs) (string, error) {
	if !args.Approved && strings.TrimSpace(args.Comments) == "" && len(args.Findings) == 0 {
		return "", errors.New("say why you reject the change, so that its author can mend it")
	}
	return "Review recorded.", nil
})

func verdictOf(reviewer squads.Agent, submitted string, err error) verdict {
	var args reviewArgs
	if err == nil {
		err = json.Unmarshal([]byte(submitted), &args)
	}
	if err != nil {
		args = reviewArgs{Comments: "no verdict: " + err.Error()}
	}
	return verdict{Missing: err != nil, Review: Review{
		Reviewer: reviewer.Name, Veto: reviewer.HoldsVeto(), Lead: reviewer.Lead, QA: reviewer.QA,
		Approved: args.Approved, Comments: args.Comments, Findings: append([]Finding{}, args.Findings...),
	}}
}
