package client

import (
	"cmp"
	"context"
	"fmt"

	"squadls/internal/fault"
	"squadls/squads/internal/contest"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// candidatesFor returns those of a new task, which are none if it is tried once on the squad's own models.
func candidatesFor(ctx context.Context, now settings.Snapshot, brief runner.Brief, attempts int) (all []tasks.StoredCandidate, err error) {
	if attempts = cmp.Or(attempts, now.Tasks.Attempts); attempts < 1 || attempts > settings.MaxAttempts {
		return nil, fault.Invalid.Errorf("a task has 1 to %d attempts, not %d", settings.MaxAttempts, attempts)
	}
	if attempts == 1 {
		return nil, nil
	}
	tier, models := "medium", now.Tasks.AttemptModels
	if !brief.Starter.Lead {
		tier = brief.Starter.Tier
	}
	own, _ := now.Model(tier) // It is checked with the squad's, and a fleet may have another.
	for i := range attempts {
		c := tasks.StoredCandidate{Candidate: tasks.Candidate{Number: i + 1, Model: own.Ref, State: tasks.Queued}, HasOwnModel: len(models) > 0}
		if c.HasOwnModel {
			c.Model = models[i%len(models)]
			if err := now.CheckModel(c.Model, settings.Env(ctx)); err != nil && now.Tasks.Queue == "" {
				return nil, fmt.Errorf("tasks.attempt_models: %w", err)
			}
		}
		all = append(all, c)
	}
	return all, nil
}

// AttemptDiff returns what one of a task's attempts has changed or, with no number, the task itself.
func (c *Client) AttemptDiff(ctx context.Context, id string, number int) (tasks.Diff, error) {
	s, r, err := c.find(ctx, id)
	if err == nil && number != 0 {
		_, err = r.FindCandidate(number)
	}
	switch {
	case err != nil:
		return tasks.Diff{}, err
	case number == 0 || number == r.Chosen:
		return proposal.Diff(ctx, s.DB.Read(), r)
	}
	work, err := contest.Work(ctx, s.DB.Read(), r.ID, number)
	return proposal.DiffOf(work.Diff()), err
}

// Take makes another of a stopped task's attempts its change. That is checked and
// reviewed on top of the project as it is now, and the one before can be taken again.
func (c *Client) Take(ctx context.Context, id string, number int, editor tasks.Editor) (tasks.Task, error) {
	request := tasks.Request{Instruction: fmt.Sprintf("I have chosen attempt %d. Go on from that one.", number), Editor: editor}
	return c.restart(ctx, id, request, func(s taskstore.Store, r tasks.Record) (before, after taskstore.Edit, _ error) {
		candidate, err := r.FindCandidate(number)
		switch {
		case err != nil:
			return nil, nil, err
		case number == r.Chosen:
			return nil, nil, fault.WrongState.Errorf("attempt %d is already the change of task %s", number, r.ID)
		case candidate.Files == 0:
			return nil, nil, fault.WrongState.Errorf("attempt %d of task %s changed nothing, so there is nothing to take", number, r.ID)
		case r.HasAccepted():
			return nil, nil, fault.WrongState.Errorf("a part of task %s is accepted; revert that before you take another attempt", r.ID)
		case r.Result.Uncollected:
			return nil, nil, fault.WrongState.Errorf("task %s has work that is not in its diff; revise it before you take another attempt", r.ID)
		}
		work, err := contest.Work(ctx, s.DB.Read(), r.ID, number)
		return contest.Swap(number, work), taskstore.Set(func(r *tasks.Record) { r.LeaveOut(work.LeftOut) }), err
	})
}
