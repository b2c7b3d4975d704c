package tasks

import (
	"context"
	"errors"
	"strings"
	"time"

	"squadls/internal/process"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
)

const (
	commandTimeout = 20 * time.Minute
	maxCheckOutput = 12_000 // characters
)

// setUp starts the run and installs the project's dependencies. A failure is
// returned as text: agents can still do much without them.
func (r *run) setUp(ctx context.Context, s site) (failure string, err error) {
	if _, err := r.update(ctx, func(task *record) { task.enter(Running) }); err != nil {
		return "", err
	}
	if r.Number > 1 {
		// The diff is now against the user's present files.
		if _, err := r.capture(ctx, s, ""); err != nil {
			return "", err
		}
	}
	if s.Plan.Setup == "" {
		return "", nil
	}
	result, err := r.execute(ctx, s, "setup", s.Plan.Setup, "")
	if err := errors.Join(err, s.Checkout.Disown(ctx, s.Opening)); err != nil || result.OK() {
		return "", err
	}
	_, err = r.update(ctx, func(task *record) {
		task.log("setup", "", "failed: "+result.String())
		task.warn("setup", "setup (%s) failed, so the check may too; the log has its output, and tasks.setup sets another command", s.Plan.Setup)
	})
	return result.String(), err
}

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
	if s.Plan.Check == "" {
		return nil, nil
	}
	result, err := r.executeOn(ctx, s, tree, tree, "")
	if err != nil {
		return nil, err
	}
	check := &agent.CheckResult{Command: s.Plan.Check, Output: strings.TrimSpace(result.String()), Passed: result.OK()}
	switch {
	case check.Passed || history.passed: // What passed once was broken by the squad.
	case history.failures > 0:
		check.FailedBefore = history.failedBefore
	default:
		base, err := r.executeOn(ctx, s, s.Checkout.Base, tree, " (without the change)")
		if err != nil {
			return nil, err
		}
		check.FailedBefore = !base.OK()
	}
	_, err = r.update(ctx, func(task *record) {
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

// executeOn runs the check on one tree and then leaves the checkout holding
// another, without whatever the check generated.
func (r *run) executeOn(ctx context.Context, s site, tree, afterwards checkout.Tree, note string) (process.Outcome, error) {
	if err := s.Checkout.Restore(ctx, tree); err != nil {
		return process.Outcome{}, err
	}
	result, err := r.execute(ctx, s, "check", s.Plan.Check, note)
	return result, errors.Join(err, s.Checkout.Restore(context.WithoutCancel(ctx), afterwards))
}

func (r *run) execute(ctx context.Context, s site, kind, script, note string) (process.Outcome, error) {
	setup, err := r.options.Current()
	if err != nil {
		return process.Outcome{}, err
	}
	_, err = r.update(ctx, func(task *record) {
		task.Activity = kind + ": " + script + note
		task.log(kind, "", script+note)
	})
	if err != nil {
		return process.Outcome{}, err
	}
	return process.Run(ctx, process.Command{
		Script: script, Dir: s.Checkout.Dir, Env: r.commandEnv(s, setup),
		Timeout: commandTimeout, MaxOutput: maxCheckOutput,
	})
}
