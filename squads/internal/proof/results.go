package proof

import (
	"maps"
	"slices"

	"squadls/internal/lazy"
	"squadls/squads/internal/testreport"
)

type test = testreport.Test

const (
	passed  = testreport.Passed
	failed  = testreport.Failed
	skipped = testreport.Skipped
)

// results are what one or more runs of a version have shown. They never change.
type results struct {
	run Run // the better one
	// tests are in the order in which they were reported. One that passed in any run has passed.
	tests   []test
	index   map[testID]int
	unbuilt []testreport.Unbuilt
	// unexplained is set if the command failed for something other than its tests, such as a linter or a timeout.
	unexplained bool

	flaky      []test
	unsteady   map[testID]bool // the tests that only some of the runs had
	isRecalled bool
	isRepeated bool
}

type testID struct{ suite, name string }

func idOf(t test) testID { return testID{t.Suite, t.Name} }

// theCommand stands for all of the check that is not reported test by test.
var theCommand test

func resultsOf(run Run) *results {
	r := &results{run: run, index: map[testID]int{}, unbuilt: run.Report.Unbuilt}
	for _, t := range run.Report.Tests {
		r.add(t)
	}
	r.unexplained = run.Outcome.TimedOut || !run.Outcome.OK() && len(r.unbuilt)+len(r.having(failed)) == 0
	return r
}

func (r *results) add(t test) {
	r.index[idOf(t)], r.tests = len(r.tests), append(r.tests, t)
}

// with adds another run of the same version. A doubtful one counts for nothing.
func (r *results) with(next *results) *results {
	switch {
	case r.isDoubtful():
		return next
	case next.isDoubtful():
		return r
	}
	both := &results{
		run: next.run, tests: slices.Clone(r.tests), index: maps.Clone(r.index), unexplained: r.unexplained && next.unexplained,
		unbuilt: slices.DeleteFunc(slices.Clone(r.unbuilt), func(u testreport.Unbuilt) bool { return !next.lacks(u.Suite) }),
		flaky:   slices.Clone(r.flaky), unsteady: map[testID]bool{}, isRepeated: true,
	}
	if r.run.Outcome.OK() {
		both.run = r.run
	}
	if r.unexplained != next.unexplained {
		both.flaky = append(both.flaky, theCommand)
	}
	for _, t := range next.tests {
		switch earlier := r.status(t); {
		case earlier == "":
			both.add(t)
		case earlier == failed && t.Status == passed, earlier == passed && t.Status == failed:
			both.flaky, both.tests[r.index[idOf(t)]].Status = append(both.flaky, t), passed
		}
	}
	for _, t := range both.tests {
		both.unsteady[idOf(t)] = r.omits(t) || next.omits(t)
	}
	return both
}

// status is empty for a test that was not reported.
func (r *results) status(t test) testreport.Status {
	if i, found := r.index[idOf(t)]; found {
		return r.tests[i].Status
	}
	return ""
}

// omits reports whether a test was not reported, though nothing kept it from being.
func (r *results) omits(t test) bool { return r.status(t) == "" && !r.unexplained && !r.lacks(t.Suite) }

func (r *results) having(status testreport.Status) []test {
	return filter(r.tests, func(t test) bool { return t.Status == status })
}

// lacks reports whether a suite did not compile or load.
func (r *results) lacks(suite string) bool {
	return slices.ContainsFunc(r.unbuilt, func(u testreport.Unbuilt) bool { return u.Suite == suite || u.Suite == "" })
}

func (r *results) isGreen() bool {
	return !r.unexplained && len(r.unbuilt)+len(r.having(failed)) == 0
}

// isItemised reports whether the command's tests can be told apart.
func (r *results) isItemised() bool { return len(r.run.Report.Runners) > 0 }

// portInUse is what a test says whose port another run has taken.
var portInUse = lazy.Regexp(`(?i)address already in use|EADDRINUSE`)

// mayHaveClashed reports whether a run may have failed because another was going on.
func mayHaveClashed(run Run) bool {
	return portInUse().MatchString(run.Outcome.Output) || slices.ContainsFunc(run.Report.Tests, func(t test) bool { return portInUse().MatchString(t.Output) })
}

func (r *results) isDoubtful() bool { return r.run.Doubtful && !r.isGreen() }

// failsAsOne reports whether the command's own failure can prove a change. Being slow does not.
func (r *results) failsAsOne() bool { return r.unexplained && !r.run.Outcome.TimedOut }

func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
