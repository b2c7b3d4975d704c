package pipeline

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"squadls/internal/shorten"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// A checkHistory is what an attempt has learnt from its checks so far.
type checkHistory struct {
	passed bool // on some version of the change
	// failures counts the checks that failed, and failedBefore says if the check
	// fails without the change too.
	failures     int
	failedBefore bool
}

// add notes a result, and reports whether the author should fix the change. A
// check that was failing anyway is worth one try.
func (h *checkHistory) add(check *agent.CheckResult) (needsFix bool) {
	if check == nil || check.Passed {
		h.passed = true
		return false
	}
	h.failures++
	h.failedBefore = check.FailedBefore
	return !check.FailedBefore || h.failures == 1
}

// check runs the project's check on a tree. It returns nil if the project has none that counts.
func (a Attempt) check(ctx context.Context, tooling workdir.Tooling, tree checkout.Tree, history checkHistory) (*agent.CheckResult, error) {
	return busyStage(ctx, a, "check", func() (*agent.CheckResult, error) {
		command := tooling.Check
		if command == "" {
			return nil, nil
		}
		if tooling.Doubt != "" {
			return nil, a.warnOfNoCheck(command, "it might test your code instead of this change: "+tooling.Doubt)
		}
		result, err := a.Folder.Check(ctx, command, tree)
		if errors.Is(err, workdir.ErrNotAllowed) {
			return nil, a.warnOfNoCheck(command, err.Error())
		}
		if err != nil {
			return nil, err
		}
		check := &agent.CheckResult{Command: command, Output: strings.TrimSpace(result.String()), Passed: result.OK()}
		switch {
		case check.Passed || history.passed: // What passed once was broken by the squad.
		case history.failures > 0:
			check.FailedBefore = history.failedBefore
		default:
			base, err := a.Folder.CheckBase(ctx, command, tree)
			if err != nil {
				return nil, err
			}
			check.FailedBefore = !base.OK()
		}
		record, err := a.Task.Update(func(r *tasks.Record) {
			if noteCheck(r, check); check.Passed {
				warnOfUntested(r, tooling.Tested)
			}
		})
		check.LeftOut = shorten.List(record.Result.LeftOut)
		return check, err
	})
}

func (a Attempt) warnOfNoCheck(command, reason string) error {
	_, err := a.Task.Update(func(r *tasks.Record) { r.Warn(tasks.CheckWarning, "the check (%s) was not run: %s", command, reason) })
	return err
}

// warnOfUntested names the changed files that lie outside the folders whose tests were run, but for prose.
func warnOfUntested(r *tasks.Record, tested []string) {
	var outside []string
	for _, f := range r.Result.Files {
		holds := func(folder string) bool { return strings.HasPrefix(f.Path, folder+"/") }
		if len(tested) > 0 && path.Ext(f.Path) != ".md" && !slices.ContainsFunc(tested, holds) {
			outside = append(outside, f.Path)
		}
	}
	r.WarnIf(len(outside) > 0, tasks.CheckWarning, "the check ran only the tests in %s, which may not cover %s; tasks.check sets another", shorten.List(tested), shorten.List(outside))
}

func noteCheck(r *tasks.Record, check *agent.CheckResult) {
	r.Result.Check = &tasks.Check{Command: check.Command, Passed: check.Passed, Output: check.Output}
	r.WarnIf(check.FailedBefore, tasks.CheckWarning, "the check (%s) fails with this change, and also without it", check.Command)
	if check.Passed {
		r.Log(tasks.CheckEvent, "", "passed")
	} else {
		r.Log(tasks.CheckEvent, "", "failed: "+check.Output)
	}
}
