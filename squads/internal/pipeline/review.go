package pipeline

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"squadls/internal/shorten"
	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// review has the diff judged, by all reviewers at once. A message from the developer calls for
// a revision first, and so ends it with nil.
func (a Attempt) review(ctx context.Context, round int, tooling workdir.Tooling, past history) (verdicts, error) {
	return stage(a, "review", func() (verdicts, error) {
		now, err := a.Folder.Settings()
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		record, err := a.Task.Update(func(r *tasks.Record) { r.Proceed(tasks.Reviewing) })
		if err != nil {
			return nil, err
		}
		files, err := a.Folder.Diff(ctx)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, errors.New("nothing is left of the change but files that the check generates")
		}
		submission := submit(record, files, past.checks)

		reviewers := a.Brief.Roster.Reviewers(record.Result.Authors, now.Tasks.PeerReviewers)
		if len(reviewers) == 0 && a.Kind == tasks.OwnChanges {
			reviewers = []squads.Agent{a.Brief.Starter}
		}
		var all verdicts
		id := a.ID.Run(round).Child("review")
		judge := func(ctx context.Context) {
			all = iter.Mapper[squads.Agent, verdict]{MaxGoroutines: len(reviewers)}.Map(reviewers, func(reviewer *squads.Agent) verdict {
				own := *submission
				own.Earlier = past.verdicts.of(reviewer.Name)
				report, err := a.Agents.Run(ctx, runner.Assignment{
					ID: id.Child(reviewer.Name), Agent: *reviewer, Role: runner.Reviewer, Tooling: tooling, Submission: &own,
				})
				return verdictOf(*reviewer, report, record, err)
			})
		}
		if a.Kind == tasks.OwnChanges { // There is no author, so the message is for the reviewers.
			judge(ctx)
		} else if record.IsSteered() || a.unlessSteered(ctx, judge) {
			_, err = a.Task.Update(func(r *tasks.Record) { r.AbandonRuns(id) })
			return nil, cmp.Or(err, ctx.Err())
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}

		record, err = a.Task.Update(all.note)
		if err == nil && all.lackOne() && !all.reject() {
			err = record.Attempt.Spent.Within(now.Tasks.MaxTurns, now.Tasks.MaxTokens) // If that is why verdicts are missing, say so.
		}
		return all, err
	})
}

func submit(record tasks.Record, files []change.File, checks []checked) *agent.Submission {
	work, output := record.Result.DivideLeftOut()
	s := &agent.Submission{
		Report: record.Result.Summary, OwnChanges: record.Kind == tasks.OwnChanges,
		Diff: runner.DiffOf(files), LeftOut: shorten.List(work), Output: shorten.List(output),
	}
	for _, c := range checks {
		if s.Check = c.Result; c.Next == fix {
			s.FailedChecks = append(s.FailedChecks, strings.TrimSpace(c.Result.Proof+"\n"+cmp.Or(c.Result.Failures, c.Result.Output)))
		}
	}
	return s
}

// reviewOwnChanges has the user's uncommitted work judged.
func (a Attempt) reviewOwnChanges(ctx context.Context) error {
	changed, err := busyStage(ctx, a, "compare", func() (bool, error) { return a.Folder.CaptureOwn(ctx) })
	if err != nil || !changed {
		return err
	}
	return a.untilClosed(func(round int) error {
		_, err := a.review(ctx, round, workdir.Tooling{}, history{})
		return err
	})
}
