package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"squadls/internal/shorten"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proof"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// checked is what the tests have shown of one version of the change.
type checked struct {
	Tree   checkout.Tree      `json:"tree"`
	Result *agent.CheckResult `json:"result"`
	Proof  *tasks.Proof       `json:"proof"`
	Next   step               `json:"next"`
}

// A step is what follows a check.
type step string

const (
	fix     step = "fix"
	addTest step = "add test"
	giveUp  step = "give up"
	review  step = "review"
)

// check proves a tree.
func (a Attempt) check(ctx context.Context, r *rounds, tree checkout.Tree) (checked, error) {
	tooling, earlier := r.Tooling, r.past.checks
	return busyStage(ctx, a, "check", func() (c checked, err error) {
		isRepeat := len(earlier) > 0 && earlier[len(earlier)-1].Tree == tree
		if isRepeat && earlier[len(earlier)-1].Next == addTest { // The author has said why there is none.
			c = earlier[len(earlier)-1]
			c.Next = review
			_, err = a.Task.Update(c.note)
			return c, err
		}
		result, command, err := a.prove(ctx, r, tree)
		if err != nil {
			return c, err
		}
		c = checked{Tree: tree, Proof: &result.Proof, Result: checkResult(command, result), Next: review}
		record, err := a.Task.Update(func(r *tasks.Record) {
			c.note(r)
			c.log(r)
			if c.Proof.Is(tasks.Proved, tasks.Checked) {
				warnOfUntested(r, tooling.Tested)
			}
		})
		c.Result.LeftOut = shorten.List(record.Result.LeftOut)
		wasAsked := slices.ContainsFunc(earlier, func(c checked) bool { return c.Next == addTest })
		switch {
		case c.Proof.Is(tasks.Disproved) && isRepeat && earlier[len(earlier)-1].Next == fix:
			c.Next = giveUp
		case c.Proof.Is(tasks.Disproved):
			c.Next = fix
		case result.LacksTest && !wasAsked && !agent.IsRefactoring(record.Result.Summary, a.Brief.Request):
			c.Next = addTest
		}
		return c, err
	})
}

// prove returns no command if none was run.
func (a Attempt) prove(ctx context.Context, r *rounds, tree checkout.Tree) (result proof.Result, command string, err error) {
	tooling := r.Tooling
	notRun := func(reason string) (proof.Result, string, error) {
		return proof.Result{Proof: proof.NotRun(reason)}, "", nil
	}
	switch {
	case r.proved[tree] != nil:
		result, r.proved = *r.proved[tree], nil
		return result, tooling.Check, nil
	case tooling.Check == "":
		return notRun("the project has no check; to set one, " + workdir.HowToSetCheck)
	case tooling.Doubt != "":
		return notRun(fmt.Sprintf("the check (%s) might test your code instead of this change: %s", tooling.Check, tooling.Doubt))
	}
	files, err := a.Folder.Diff(ctx)
	if err == nil {
		result, err = r.prover.Prove(ctx, files)
	}
	if errors.Is(err, workdir.ErrNotAllowed) {
		return notRun(fmt.Sprintf("the check (%s) was not run: %v", tooling.Check, err))
	}
	return result, tooling.Check, err
}

func checkResult(command string, r proof.Result) *agent.CheckResult {
	result := &agent.CheckResult{
		Proof: r.Proof.String(), Failures: r.Failures, BaseFailures: r.BaseFailures,
		ChangedTests: shorten.List(r.Proof.ChangedTests), ChangedFiles: r.Proof.ChangedFiles,
	}
	if command != "" {
		result.Command, result.Output, result.Passed = command, strings.TrimSpace(r.Outcome.String()), r.Outcome.OK()
	}
	return result
}

func (c checked) note(r *tasks.Record) {
	if r.Result.Proof = c.Proof; c.Result.Command != "" {
		r.Result.Check = &tasks.Check{Command: c.Result.Command, Passed: c.Result.Passed, Output: c.Result.Output}
	}
}

func (c checked) log(r *tasks.Record) {
	switch {
	case c.Result.Passed:
		r.Log(tasks.CheckEvent, "", "passed")
	case c.Result.Command != "":
		r.Log(tasks.CheckEvent, "", "failed: "+c.Result.Output)
	}
	r.Log(tasks.ProofEvent, "", c.Proof.String())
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
