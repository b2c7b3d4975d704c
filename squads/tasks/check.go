package tasks

import (
	"context"
	"errors"
	"strings"

	"squadls/internal/process"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
)

// A checkHistory is what a run has learnt from its checks so far.
type checkHistory struct {
	passed bool // on some version of the change
	// failures counts the checks that failed, and failedBefore says if the check
	// fails without the change too.
	failures     int
	failedBefore bool
}

// add notes a result, and reports whether the author should mend the change. A
// check that was failing anyway is worth one attempt.
func (h *checkHistory) add(check *agent.CheckResult) (mend bool) {
	if check == nil || check.Passed {
		h.passed = true
		return false
	}
	h.failures++
	h.failedBefore = check.FailedBefore
	return !check.FailedBefore || h.failures == 1
}

// check runs the project's check on a tree. It returns nil if the
// project has none.
func (r *run) check(ctx context.Context, s site, tree checkout.Tree, history checkHistory) (*agent.CheckResult, error) {
	if s.Tooling.Check == "" {
		return nil, nil
	}
	if err := r.takeSlot(ctx, s); err != nil {
		return nil, err
	}
	result, err := r.checkChange(ctx, s, tree)
	if err != nil {
		return nil, err
	}
	check := &agent.CheckResult{Command: s.Tooling.Check, Output: strings.TrimSpace(result.String()), Passed: result.OK()}
	switch {
	case check.Passed || history.passed: // What passed once was broken by the squad.
	case history.failures > 0:
		check.FailedBefore = history.failedBefore
	default:
		passed, err := r.checkBase(ctx, s, tree)
		if err != nil {
			return nil, err
		}
		check.FailedBefore = !passed
	}
	_, err = r.update(ctx, func(task *record) {
		check.LeftOut = few(task.LeftOut)
		task.Check = &Check{Command: check.Command, Passed: check.Passed, Output: check.Output}
		task.unwarn("check")
		if check.FailedBefore {
			task.warn("check", "the check (%s) fails with this change, and also without it", check.Command)
		}
		if check.Passed {
			task.log("check", "", "passed")
		} else {
			task.log("check", "", "failed: "+check.Output)
		}
	})
	return check, err
}

// checkBase runs the check without the change, and puts the change back.
func (r *run) checkBase(ctx context.Context, s site, tree checkout.Tree) (passed bool, err error) {
	var result process.Outcome
	if err = s.Checkout.Rewind(ctx); err == nil {
		result, err = r.execute(ctx, s, "check", s.Tooling.Check, " (without the change)")
	}
	return result.OK(), errors.Join(err, s.Checkout.Restore(context.WithoutCancel(ctx), tree))
}

// checkChange runs the check on a tree, and keeps what it generates out of the change.
func (r *run) checkChange(ctx context.Context, s site, tree checkout.Tree) (result process.Outcome, err error) {
	// A worker that died during a check may have left anything there.
	if err := s.Checkout.Restore(ctx, tree); err != nil {
		return result, err
	}
	generated, listErr := s.Checkout.Generated(ctx, tree, func() { result, err = r.execute(ctx, s, "check", s.Tooling.Check, "") })
	err = errors.Join(err, listErr, s.Checkout.Restore(context.WithoutCancel(ctx), tree))
	if err != nil || len(generated) == 0 {
		return result, err
	}
	// An agent ran the check before, so its output had become part of the change.
	if _, err := r.capture(ctx, s, ""); err != nil {
		return result, err
	}
	for i := range generated {
		generated[i] += " (the check writes it)"
	}
	_, err = r.update(ctx, func(task *record) { task.leaveOut(generated) })
	return result, err
}
