package proof

import (
	"cmp"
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

// observed is what one or more runs of a version have shown. It never changes.
type observed struct {
	run Run // the better one
	// tests are in the order in which they were reported. One that passed in any run has passed.
	tests   []test
	index   map[testID]int
	suites  map[string]bool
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

func observe(run Run) *observed {
	r := &observed{run: run, index: map[testID]int{}, suites: map[string]bool{}, unbuilt: run.Report.Unbuilt}
	for _, t := range run.Report.Tests {
		r.add(t)
	}
	if run.Report.WentOn {
		r.unexplained = !run.Outcome.OK() || !r.hasRedTests()
		r.run.Outcome.ExitCode = cmp.Or(run.Outcome.ExitCode, 1) // as it would have been
	} else {
		r.unexplained = run.Outcome.TimedOut || !run.Outcome.OK() && !r.hasRedTests()
	}
	return r
}

func (r *observed) add(t test) {
	r.index[idOf(t)], r.suites[t.Suite] = len(r.tests), true
	r.tests = append(r.tests, t)
}

// with adds another run of the same version. A doubtful one counts for nothing.
func (r *observed) with(next *observed) *observed {
	switch {
	case r.isDoubtful():
		return next
	case next.isDoubtful(), next == r:
		return r
	}
	both := &observed{
		run: next.run, tests: slices.Clone(r.tests), index: maps.Clone(r.index), suites: maps.Clone(r.suites), unexplained: r.unexplained && next.unexplained,
		unbuilt: slices.DeleteFunc(slices.Clone(r.unbuilt), func(u testreport.Unbuilt) bool { return !next.lacks(u.Suite) }),
		flaky:   slices.Clone(r.flaky), unsteady: map[testID]bool{}, isRepeated: true,
	}
	if r.run.Outcome.OK() {
		both.run = r.run
	}
	switch {
	case next.run.Report.WentOn && !r.run.Report.WentOn: // It has come further.
		both.unbuilt, both.unexplained = next.unbuilt, next.unexplained
	case r.unexplained != next.unexplained:
		both.flaky = append(both.flaky, theCommand)
	}
	for _, t := range next.tests {
		_, isKnown := r.index[idOf(t)]
		switch earlier := r.status(t); {
		case earlier == "":
			both.add(t)
		case !isKnown: // It has failed outside its tests, which it had not.
			both.flaky = append(both.flaky, t)
		case earlier == failed && t.Status == passed, earlier == passed && t.Status == failed:
			both.flaky, both.tests[r.index[idOf(t)]].Status = append(both.flaky, t), passed
		}
	}
	for i, t := range both.tests {
		if t.Name == testreport.OutsideTests && t.Status == failed && next.status(t) == passed {
			both.flaky, both.tests[i].Status = append(both.flaky, t), passed
		}
		both.unsteady[idOf(t)] = r.omits(t) || next.omits(t)
	}
	return both
}

// status is empty for a test that was not reported.
func (r *observed) status(t test) testreport.Status {
	if i, found := r.index[idOf(t)]; found {
		return r.tests[i].Status
	}
	if t.Name == testreport.OutsideTests && r.suites[t.Suite] { // Only its failure is reported.
		return passed
	}
	return ""
}

// omits reports whether a test was not reported, though its suite was.
func (r *observed) omits(t test) bool { return r.status(t) == "" && r.suites[t.Suite] }

func (r *observed) having(status testreport.Status) []test {
	return filter(r.tests, func(t test) bool { return t.Status == status })
}

// lacks reports whether a suite did not compile or load.
func (r *observed) lacks(suite string) bool {
	return slices.ContainsFunc(r.unbuilt, func(u testreport.Unbuilt) bool { return u.Suite == suite || u.Suite == "" })
}

func (r *observed) hasRedTests() bool {
	return len(r.unbuilt) > 0 || slices.ContainsFunc(r.tests, func(t test) bool { return t.Status == failed })
}

func (r *observed) isGreen() bool { return !r.unexplained && !r.hasRedTests() }

// isItemised reports whether the command's tests can be told apart.
func (r *observed) isItemised() bool { return len(r.run.Report.Runners) > 0 }

// portInUse is what a test says whose port another run has taken.
var portInUse = lazy.Regexp(`(?i)address already in use|EADDRINUSE`)

// mayHaveClashed reports whether a run may have failed because another was going on.
func mayHaveClashed(run Run) bool {
	return portInUse().MatchString(run.Outcome.Output) || slices.ContainsFunc(run.Report.Tests, func(t test) bool { return portInUse().MatchString(t.Output) })
}

func (r *observed) isDoubtful() bool { return r.run.Doubtful && !r.isGreen() }

// failsAsOne reports whether the command's own failure can prove a change. Being slow does not.
func (r *observed) failsAsOne() bool { return r.unexplained && !r.run.Outcome.TimedOut }

func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
