package worker

import (
	"context"
	"errors"
	"log/slog"

	"squadls/internal/nudge"
	"squadls/squads"
	"squadls/squads/internal/contest"
	"squadls/squads/internal/durable"
	"squadls/squads/internal/pipeline"
	"squadls/squads/internal/proof"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// carryOut is the life of an attempt, from its work folder to a state that awaits a person.
// Each worker that takes the attempt up calls it anew.
func (w *worker) carryOut(id tasks.AttemptID, journal durable.Journal) error {
	w.mu.Lock()
	attempt := w.running(id)
	w.mu.Unlock()
	task := w.claim(id)
	task.News = func() <-chan struct{} { return w.newsOf(attempt) }
	record, err := task.Get()
	if err != nil || record.AttemptID() != id || !record.State.Active() {
		return err // The last worker had finished it.
	}
	// The folder comes before the wait for a slot, since the user moves on.
	uncounted := w.slots.Slot(nil)
	done := uncounted.Busy()
	folder, cause := w.folders.Acquire(attempt.ctx, task, uncounted, func() []string { return w.envOf(attempt) })
	var state tasks.State
	if done(); cause == nil {
		state, cause = w.runPipeline(attempt.ctx, task, record.Kind, folder, journal)
	}
	if task.Lost(cause) {
		folder.Release(true, func() {})
		return cause
	}
	isStale := w.name == "" && w.markStale(task)
	if folder.Release(cause != nil, func() { err = finish(task, state, cause) }); isStale {
		nudge.Send(w.mayBeStale)
	}
	return err
}

func (w *worker) runPipeline(ctx context.Context, task *taskstore.Claim, kind tasks.Kind, folder *workdir.Folder, journal durable.Journal) (tasks.State, error) {
	brief, err := runner.BriefField.Get(w.life, task.Read(), task.Task())
	if err != nil {
		return "", err
	}
	slot := w.slotFor(kind, folder)
	defer slot.Release()
	folder.Slot = slot
	agents := runner.Runner{
		Task: task, Brief: brief, Folder: folder, Slot: slot, Version: w.source.Version,
		Squads: squads.Registry{
			Home: w.source.Home, Workspace: w.source.Workspace, Task: task.Task(),
			Open: func(context.Context) (*store.Store, error) { return w.store.DB, nil },
		},
	}
	candidates := &contest.Contest{Agents: agents}
	defer candidates.Close()
	return pipeline.Run(ctx, pipeline.Attempt{
		ID: task.Attempt, Kind: kind, Brief: brief, Journal: journal, Task: task, Folder: folder, Agents: agents, Contest: candidates, Slot: slot,
		Prover: func(ctx context.Context, command string) pipeline.Prover {
			return proof.New(ctx, folder.Tester(command), command)
		},
	})
}

// slotFor lets a conversation straight through: a person is waiting for it.
func (w *worker) slotFor(kind tasks.Kind, folder *workdir.Folder) *slots.Slot {
	if kind == tasks.Conversation {
		return w.slots.Slot(nil)
	}
	return w.slots.Slot(func() int {
		now, _ := folder.Settings() // The step reports a broken config.
		return now.Tasks.Parallel
	})
}

func (w *worker) envOf(attempt *running) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if attempt.env != nil {
		return attempt.env
	}
	return w.env
}

func (w *worker) newsOf(attempt *running) <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	return attempt.news
}

// finish stores how an attempt ended.
func finish(task *taskstore.Claim, state tasks.State, cause error) error {
	record, err := task.Transact(func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		switch {
		case r.AttemptID() != task.Attempt || !r.State.Active():
			return nil
		case r.Attempt.Stopping:
			r.Enter(tasks.Cancelled)
		case cause != nil:
			r.Fail(cause)
		default:
			r.WarnIf(state == tasks.Done && len(r.Result.Files) == 0 && r.Kind != tasks.Conversation, tasks.NoChangesWarning, "no files changed")
			r.Enter(state)
		}
		return errors.Join(q.EndAgentRuns(ctx, r.ID), workdir.RemoteFields.Delete(ctx, q, r.ID))
	})
	if err == nil && task.Worker != "" {
		slog.Info("finished a task", "worker", task.Worker, "task", record.ID, "state", record.State)
	}
	return err
}
