package proof

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"squadls/internal/shorten"
	"squadls/squads/internal/change"
	"squadls/squads/tasks"
)

// NotRun returns the proof of a change on which no check was run, and says why.
func NotRun(reason string) tasks.Proof {
	return tasks.Proof{Level: tasks.Unchecked, Reason: "no test ran, since " + reason}
}

func (c comparison) result() Result {
	broken, changed := c.broken(), c.changedTests()
	fixed, unbuilt := c.fixed()
	r := Result{comparison: c, Outcome: c.change.run.Outcome, Inconclusive: c.change.isDoubtful(), BaseFailures: c.explain(append(suites(c.base.unbuilt), c.base.having(failed)...))}
	r.Proof.Origins = map[string]tasks.Origin{}
	p, name := &r.Proof, c.namer(r.Proof.Origins)
	p.StillFailing, p.Flaky = name(c.stillFailing()), name(c.flaky())
	switch {
	case len(broken) > 0:
		p.Level, p.Broken, r.Failures = tasks.Disproved, name(broken), c.explain(broken)
		p.Reason = c.sayBroken(broken, name)
		// New tests cannot load where the code that they test does not.
		r.Inconclusive = r.Inconclusive || len(c.base.unbuilt) > 0 && c.countOthers(nil) == len(c.base.having(passed))
	case c.isIncomparable():
		p.Level, r.Inconclusive = tasks.Disproved, true
		p.Reason = fmt.Sprintf("the check (%s) fails with this change and without it, in a way that cannot be compared", c.command)
		return r.bounded()
	case c.ranNoTest():
		p.Level, p.Reason = tasks.Unchecked, fmt.Sprintf("the check (%s) ran no test", c.command)
	case c.change.isItemised() && len(c.change.having(passed)) == 0:
		p.Level, p.Reason = tasks.Unchecked, "no test passes"
	case len(fixed) > 0:
		p.Level, p.Fixed, p.Unbuilt = tasks.Proved, name(fixed), name(unbuilt)
		r.fixed = fixed
		p.Reason = sayFixed(p.Fixed, p.Unbuilt, c.countOthers(fixed))
	default:
		p.Level, p.Reason = tasks.Checked, c.sayChecked()
		r.LacksTest = c.change.isItemised() && c.parts.altersCode()
	}
	if len(broken) == 0 {
		p.ChangedTests, p.ChangedFiles, r.Failures = name(changed), c.filesOf(changed), c.explain(c.rewritten())
	}
	p.Reason += sayRest(*p)
	return r.bounded()
}

// bounded keeps a task's record small.
func (r Result) bounded() Result {
	const maxNames = 200
	p := &r.Proof
	listed := map[string]bool{}
	for _, list := range []*[]string{&p.Fixed, &p.Unbuilt, &p.Broken, &p.StillFailing, &p.Flaky, &p.ChangedTests} {
		*list = (*list)[:min(len(*list), maxNames)]
		for _, name := range *list {
			listed[name] = true
		}
	}
	maps.DeleteFunc(p.Origins, func(name string, _ tasks.Origin) bool { return !listed[name] })
	return r
}

// ranNoTest is also true if the check no longer starts the runner that it did.
func (c comparison) ranNoTest() bool {
	return (c.change.isItemised() || c.base.isItemised()) && len(c.change.tests) == len(c.change.having(skipped))
}

func (c comparison) countOthers(fixed []test) int {
	isFixed := idsOf(fixed)
	return len(filter(c.change.having(passed), func(t test) bool { return !isFixed[idOf(t)] && c.base.status(t) == passed }))
}

// changedTests returns those that were deleted, skipped or rewritten. Where tests cannot be told apart, a file stands for its own.
func (c comparison) changedTests() []test {
	changed := append(c.missing(), c.rewritten()...)
	for i, t := range changed {
		if t.Status == notBuilt {
			changed[i].Name = strings.TrimSuffix("a test in "+t.Suite, " in ")
		}
	}
	for _, f := range c.parts.edited {
		if f.After.Mode == change.Absent && !c.base.isItemised() {
			changed = append(changed, test{Name: change.Name(f.Path), Path: f.Path})
		}
	}
	return changed
}

// filesOf returns the files whose change did that to some tests. Where that is not known, it names all that could have.
func (c comparison) filesOf(changed []test) (names []string) {
	const maxLookups = 1000
	seen := map[string]bool{}
	for i, t := range changed {
		var files []change.File
		if i < maxLookups {
			files = c.parts.holding(t)
		}
		if len(files) == 0 && !seen[""] {
			seen[""], files = true, c.parts.suspects()
		}
		for _, f := range files {
			if !seen[f.Path] {
				seen[f.Path], names = true, append(names, change.Name(f.Path))
			}
		}
	}
	slices.Sort(names)
	return names
}

// namer returns a function that names tests, each once, and notes their origins. A name that several suites have comes after its suite's.
func (c comparison) namer(origins map[string]tasks.Origin) func([]test) []string {
	suiteOf, isShared := map[string]string{}, map[string]bool{}
	for _, t := range slices.Concat(c.base.tests, c.change.tests) {
		if suite, known := suiteOf[t.Name]; known && suite != t.Suite {
			isShared[t.Name] = true
		}
		suiteOf[t.Name] = t.Suite
	}
	return func(tests []test) (names []string) {
		seen := map[string]bool{}
		for _, t := range tests {
			name := c.nameOf(t)
			if isShared[t.Name] {
				name = t.Suite + ": " + name
			}
			if name = shorten.Sentence(name); !seen[name] {
				seen[name], names = true, append(names, name)
				origins[name] = originOf(t, name)
			}
		}
		return names
	}
}

func originOf(t test, shownAs string) tasks.Origin {
	if t.Name == shownAs {
		return tasks.Origin{Path: t.Path}
	}
	return tasks.Origin{Path: t.Path, Name: shorten.Sentence(t.Name)}
}

func (c comparison) nameOf(t test) string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Status == notBuilt && t.Suite == "":
		return "the build"
	case t.Status == notBuilt:
		return "the build of " + t.Suite
	}
	return c.command
}

// explain returns what the first of some failures printed.
func (c comparison) explain(failures []test) string {
	const maxShown = 10
	var text strings.Builder
	failures = filter(failures, func(t test) bool { return strings.TrimSpace(t.Output) != "" })
	for _, t := range failures[:min(len(failures), maxShown)] {
		fmt.Fprintf(&text, "%s:\n%s\n\n", c.nameOf(t), strings.TrimSpace(t.Output))
	}
	return strings.TrimSpace(text.String())
}
