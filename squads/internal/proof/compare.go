package proof

import (
	"slices"

	"squadls/internal/lazy"
	"squadls/squads/internal/testreport"
)

// A comparison holds the results of each version. Those that were not run are nil.
type comparison struct {
	command string
	parts   parts

	goesOn bool
	moves  map[string]string // the suites whose tests are now in others

	base, change, newTests, usersTests, diffAlone *observed
}

// withUsersTests returns the results of the changed code with the tests as the user had them.
func (c comparison) withUsersTests() *observed {
	switch {
	case c.usersTests != nil:
		return c.usersTests
	case c.parts.isTestsAlone():
		return c.base
	}
	return c.change
}

// isClean reports whether there is nothing to hold against the change.
func (c comparison) isClean() bool {
	return c.change.isGreen() && len(c.missing())+len(c.rewritten()) == 0
}

// suites returns a test that stands for each suite that has not been built.
func suites(unbuilt []testreport.Unbuilt) (all []test) {
	for _, u := range unbuilt {
		all = append(all, test{Suite: u.Suite, Path: u.Path, Output: u.Output, Status: notBuilt})
	}
	return all
}

const notBuilt testreport.Status = "unbuilt"

func (c comparison) newlyUnbuilt() []test {
	return filter(suites(c.change.unbuilt), func(suite test) bool { return !c.base.lacks(suite.Suite) })
}

// broken returns what fails with the change, and did not without it.
func (c comparison) broken() []test {
	broken := append(c.newlyUnbuilt(), filter(c.change.having(failed), func(t test) bool { return c.base.status(t) != failed })...)
	switch lost := filter(c.missing(), func(t test) bool { return t.Status == passed }); {
	case c.change.unexplained && (!c.base.unexplained || len(lost) > 0):
		return append(broken, theCommand)
	case len(broken) == 0 && !c.change.run.Outcome.OK() && len(c.parts.edited) == 0:
		return lost // A test that failed anyway now takes others with it.
	}
	return broken
}

// stoppingRunner is one whose failure cannot be kept from the command, before a further stage.
var stoppingRunner = lazy.Regexp(`\b(?:gradlew?|ctest)\b.*(?:&&|;)`)

// isIncomparable reports whether the check fails on both sides in a way that could hide a new fault.
func (c comparison) isIncomparable() bool {
	hidesStages := !c.change.run.Outcome.OK() && stoppingRunner().MatchString(c.command)
	return c.change.unexplained || hidesStages || slices.ContainsFunc(c.change.unbuilt, func(u testreport.Unbuilt) bool {
		return u.Suite == "" || u.Path == "" || c.parts.touch(u.Path)
	})
}

func (c comparison) stillFailing() []test {
	still := append(
		filter(suites(c.change.unbuilt), func(suite test) bool { return c.base.lacks(suite.Suite) }),
		filter(c.change.having(failed), func(t test) bool { return c.base.status(t) == failed })...)
	if c.change.unexplained && c.base.unexplained {
		return append(still, theCommand)
	}
	return still
}

// missing returns the user's tests that no longer run. Those that do not load without the change are known from a run with it.
func (c comparison) missing() []test {
	later := filter(c.withUsersTests().tests, func(t test) bool { return c.base.lacks(t.Suite) })
	return filter(slices.Concat(c.base.tests, later), func(t test) bool {
		now := c.change.status(t)
		return t.Status != skipped && (now == "" && !c.base.unsteady[idOf(t)] || now == skipped)
	})
}

// mayBeRenamed reports whether a missing test has been seen only once. Its name may hold a time or a random number.
func (c comparison) mayBeRenamed() bool {
	return !c.base.isRepeated && slices.ContainsFunc(c.missing(), func(t test) bool {
		return c.change.omits(t) && (c.usersTests == nil || c.usersTests.status(t) == "")
	})
}

// rewritten returns the user's tests that fail as they wrote them, though the change's versions do not.
func (c comparison) rewritten() []test {
	theirs := c.withUsersTests()
	rewritten := append(
		filter(suites(theirs.unbuilt), func(suite test) bool { return !c.change.lacks(suite.Suite) }),
		filter(theirs.having(failed), func(t test) bool { return c.change.status(t) != failed && !c.change.omits(t) })...)
	if theirs.unexplained && !c.change.unexplained {
		return append(rewritten, theCommand)
	}
	return rewritten
}

// fixedSinceBase returns the user's own tests that the change makes pass.
func (c comparison) fixedSinceBase() []test {
	theirs := c.withUsersTests()
	if c.base.failsAsOne() && c.change.isGreen() && !theirs.unexplained {
		return []test{theCommand}
	}
	return filter(c.change.having(passed), func(t test) bool {
		before := c.base.status(t)
		return theirs.status(t) == passed && (before == failed || before == "" && c.base.lacks(t.Suite))
	})
}

// fixed returns the tests that need the change, and those of them that only do not compile or load without it.
func (c comparison) fixed() (all, unbuilt []test) {
	all = c.fixedSinceBase()
	unbuilt = filter(all, func(t test) bool { return t != theCommand && c.base.status(t) != failed })
	without := c.newTests
	switch {
	case without == nil:
	case !c.change.isItemised():
		if without.failsAsOne() && c.base.isGreen() && c.change.isGreen() && c.parts.hasTest() {
			all = []test{theCommand}
		}
	default:
		// A check may compile the tests, or check their types, before it starts their runner.
		stoppedEarly := without.failsAsOne() && len(without.tests) == 0 && !c.base.unexplained
		for _, t := range c.change.having(passed) {
			isNewAndUnrun := without.status(t) == "" && c.base.status(t) == ""
			crash := test{Suite: t.Suite, Name: testreport.OutsideTests}
			switch {
			case without.status(t) == failed, isNewAndUnrun && without.status(crash) == failed && c.base.status(crash) != failed:
				all = append(all, t)
			case isNewAndUnrun && (without.lacks(t.Suite) || stoppedEarly):
				all, unbuilt = append(all, t), append(unbuilt, t)
			}
		}
	}
	flaky := idsOf(c.flaky())
	counts := func(t test) bool { return !flaky[idOf(t)] && c.passesWithDiffAlone(t) }
	return filter(all, counts), filter(unbuilt, counts)
}

func (c comparison) passesWithDiffAlone(t test) bool {
	r := c.diffAlone
	return r == nil || r.isDoubtful() || r.status(t) == passed || t == theCommand && r.isGreen()
}

func (c comparison) flaky() (flaky []test) {
	for _, r := range []*observed{c.base, c.change, c.newTests, c.usersTests} {
		if r != nil {
			flaky = append(flaky, r.flaky...)
		}
	}
	return flaky
}

func idsOf(tests []test) map[testID]bool {
	ids := map[testID]bool{}
	for _, t := range tests {
		ids[idOf(t)] = true
	}
	return ids
}
