package contest

import (
	"context"
	"errors"
	"slices"
	"strings"

	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proof"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// Take puts a candidate's work into the attempt's folder, in place of any that has been vetoed.
// It returns its proof too, if this worker has one that still stands.
func (c *Contest) Take(ctx context.Context, number int) (tree checkout.Tree, result *proof.Result, err error) {
	defer c.Close()
	task := c.Agents.Task
	_, err = task.Transact(func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		if r.Proceed(tasks.Running); r.Chosen == number {
			return nil // An earlier worker has come this far.
		}
		if err := SetAside(ctx, q, r, tasks.Vetoed, "was vetoed: "+strings.Join(r.View().Objections(), "; ")); err != nil {
			return err
		}
		r.Choose(r.Candidate(number))
		r.Heed(r.Candidate(number).Heard)
		return nil
	})
	if err != nil {
		return "", nil, err
	}
	var branch *workdir.Folder
	if number > len(c.entries) {
		if branch, err = c.Agents.Folder.Branch(task, tasks.CandidateID(number)); err != nil {
			return "", nil, err
		}
	} else if e := c.entries[number-1]; e.isBroken() { // It may only have clashed with the others' tests, so it is checked alone.
		branch = e.agents.Folder
	} else {
		branch, result = e.agents.Folder, e.result
	}
	tree, err = branch.Promote(ctx)
	return tree, result, err
}

// salvage takes the best candidate that has any work. With none, a revision holds the contest anew.
func (c *Contest) salvage(ctx context.Context) error {
	begun := slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool { return len(e.files) == 0 })
	if len(begun) == 0 {
		_, err := c.Agents.Task.Transact(func(ctx context.Context, q store.Queries, r *tasks.Record) (err error) {
			for _, e := range c.entries {
				err = errors.Join(err, workdir.WorkField(tasks.CandidateID(e.number)).Delete(ctx, q, r.ID))
			}
			return err
		})
		return err
	}
	best := slices.MinFunc(begun, byEvidence)
	best.note(func(c *tasks.StoredCandidate) { c.Verdict = "it had come furthest when the task stopped" })
	_, _, err := c.Take(ctx, best.number)
	return err
}

// SetAside stores the task's diff as the work of the chosen candidate, if there is one, before another takes its place.
func SetAside(ctx context.Context, q store.Queries, r *tasks.Record, state tasks.State, verdict string) error {
	if r.Candidate(r.Chosen) == nil {
		return nil
	}
	files, err := proposal.Files(ctx, q, r.ID)
	if err != nil {
		return err
	}
	r.SetAside(state, verdict)
	return workdir.WorkField(tasks.CandidateID(r.Chosen)).Put(ctx, q, r.ID, &workdir.Work{Own: files, Authors: r.Result.Authors, LeftOut: r.Result.LeftOut})
}

// Work returns what has been stored of a candidate that is not the chosen one.
func Work(ctx context.Context, q store.Queries, task string, number int) (workdir.Work, error) {
	work, err := workdir.WorkField(tasks.CandidateID(number)).Get(ctx, q, task)
	if work == nil {
		return workdir.Work{}, err
	}
	return *work, err
}

// Swap is the edit by which the developer takes another candidate, with its work. The next attempt checks and reviews that.
func Swap(number int, work workdir.Work) taskstore.Edit {
	setDiff := proposal.Set(work.Diff())
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		state := r.State
		if state == tasks.Ready {
			state = tasks.Done
		}
		if err := SetAside(ctx, q, r, state, "was set aside by you"); err != nil {
			return err
		}
		candidate := r.Candidate(number)
		candidate.Verdict = "you took it"
		r.Choose(candidate)
		r.Result.Authors, r.Steering.Heeded = work.Authors, r.Steering.Sent // Reviewers hold it against all that was asked.
		return setDiff(ctx, q, r)
	}
}
