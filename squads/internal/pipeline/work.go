package pipeline

import (
	"cmp"
	"context"
	"strings"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/runner"
	"squadls/squads/tasks"
)

// work has the squad make the change, or meet objections to it, and returns what the folder then holds.
func (a Attempt) work(ctx context.Context, r *rounds, round int, objections *agent.Objections) (checkout.Tree, error) {
	if r.candidate != 0 {
		return a.take(ctx, r)
	}
	return stage(a, "work", func() (checkout.Tree, error) {
		record, err := a.Task.Update(func(r *tasks.Record) {
			r.Proceed(tasks.Running)
			r.ForgetVerdicts()
		})
		if err != nil {
			return "", err
		}
		if r.Tooling.CanProve() {
			r.prover.Start()
		}
		if a.Brief.Taken && round == 0 {
			if tree, err := a.Folder.CaptureOpening(); tree != "" || err != nil {
				return tree, err
			}
		}
		// Only the lead knows whose part an objection is about, if several wrote it.
		next := a.Brief.Starter
		if authors := record.Result.Authors; objections != nil && len(authors) == 1 {
			now, _ := a.Folder.Settings() // The run reports a broken config.
			if author, err := a.Brief.Member(now.Skills, authors[0]); err == nil {
				next = author
			}
		}
		report, err := a.report(ctx, runner.Assignment{ID: a.ID.Run(round), Agent: next, Role: runner.WorkingRole(next), Tooling: r.Tooling, Objections: objections})
		return report.Tree, err
	})
}

// converse is all that there is to a conversation.
func (a Attempt) converse(ctx context.Context) error {
	if _, err := a.Task.Update(func(r *tasks.Record) { r.Proceed(tasks.Running) }); err != nil {
		return err
	}
	return a.untilClosed(func(n int) error {
		id := a.ID.Run("reply")
		if n > 0 {
			id = a.ID.Run(n)
		}
		_, err := a.report(ctx, runner.Assignment{ID: id, Agent: a.Brief.Starter, Role: runner.Orchestrator})
		return err
	})
}

// report runs an agent whose report is the task's summary.
func (a Attempt) report(ctx context.Context, assignment runner.Assignment) (runner.Report, error) {
	report, err := a.Agents.Run(ctx, assignment)
	if err == nil {
		_, err = a.Task.Update(func(r *tasks.Record) {
			r.Heed(report.Heard)
			switch o := assignment.Objections; {
			case o == nil || !o.LacksTest:
				r.Result.Summary = report.Text
			case !strings.HasSuffix(r.Result.Summary, report.Text): // It only answers a question.
				r.Result.Summary += "\n\n" + report.Text
			}
		})
	}
	return report, cmp.Or(err, ctx.Err())
}
