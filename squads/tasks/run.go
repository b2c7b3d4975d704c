package tasks

import (
	"context"
	"log/slog"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
)

func (w *worker) taskWorkflow(workflow dbos.Context, key runKey) (State, error) {
	f := flow{w.run(key), workflow}
	defer f.slot.yield()
	state, cause := f.carryOut()
	if workflow.Err() != nil {
		return "", workflow.Err() // The worker is stopping, and the next one goes on.
	}
	return lastStep(f, "finish", func(ctx context.Context) (State, error) {
		return f.finish(context.WithoutCancel(ctx), state, cause)
	})
}

// carryOut is the life of a task, from its checkout to a state that awaits a person.
func (f flow) carryOut() (State, error) {
	s, err := step(f, "checkout", f.checkOut)
	if err != nil {
		return "", err
	}
	s = f.here(s)
	if s.Conversation {
		return step(f, "reply", func(ctx context.Context) (State, error) { return f.reply(ctx, s) })
	}
	if s.OwnChanges {
		return f.judge(s)
	}
	if s.Tooling, err = step(f, "setup", func(ctx context.Context) (tooling, error) { return f.setUp(ctx, s) }); err != nil {
		return "", err
	}

	var checks checkHistory
	var objections *agent.Objections
	for round := 0; ; round++ {
		canRevise := round < s.MaxRevisions
		result, err := step(f, "work", func(ctx context.Context) (checkout.Tree, error) { return f.work(ctx, s, round, objections) })
		if err != nil || result == s.Start {
			return Done, err
		}

		check, err := step(f, "check", func(ctx context.Context) (*agent.CheckResult, error) { return f.check(ctx, s, result, checks) })
		if err != nil {
			return "", err
		}
		switch mend := checks.add(check); {
		case mend && canRevise:
			objections = &agent.Objections{Check: check}
			continue
		case mend && !check.FailedBefore:
			return Vetoed, nil
		}

		verdicts, err := step(f, "review", func(ctx context.Context) (panel, error) { return f.review(ctx, s, round, check) })
		switch {
		case err != nil:
			return "", err
		case verdicts.approves():
			return Ready, nil
		case !verdicts.rejects() || !canRevise:
			return Vetoed, nil // A missing verdict gives the author nothing to mend.
		}
		objections = verdicts.objections()
	}
}

// finish stores how the run ended.
func (r *run) finish(ctx context.Context, state State, cause error) (State, error) {
	current, err := r.record(ctx)
	if err != nil || current.Run != r.Number || !current.State.Active() {
		return current.State, err // The step is being run again, and has been done.
	}
	if current.OwnChanges || len(current.Files) == 0 && !current.Uncollected && (cause == nil || current.Stopping) {
		removeFolder(r.folder())
	}
	current, err = r.transact(ctx, func(q store.Queries, task *record) error {
		switch {
		case task.Stopping:
			task.enter(Cancelled)
		case cause != nil:
			task.fail(cause)
		case state == Done && len(task.Files) == 0 && !task.Conversation:
			task.warn("no_changes", "no files changed")
			task.enter(Done)
		default:
			task.enter(state)
		}
		task.Stopping = false
		return q.Detach(ctx, r.Task, travelPrefix)
	})
	if err == nil && r.name != "" {
		slog.Info("finished a task", "worker", r.name, "task", r.Task, "state", current.State)
	}
	return current.State, err
}
