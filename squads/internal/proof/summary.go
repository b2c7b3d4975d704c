package proof

import (
	"fmt"
	"slices"
	"strings"

	"squadls/squads/internal/testreport"
	"squadls/squads/tasks"
)

func (c comparison) sayBroken(broken []test, name func([]test) []string) string {
	if !slices.ContainsFunc(broken, func(t test) bool { return t.Status != failed || c.base.status(t) == passed }) {
		return subject(name(broken), "fails", "fail") + " with this change"
	}
	return "this change breaks " + some(name(broken))
}

func sayFixed(fixed, unbuilt []string, others int) string {
	isUnbuilt := map[string]bool{}
	for _, name := range unbuilt {
		isUnbuilt[name] = true
	}
	var clauses []string
	if asserted := filter(fixed, func(name string) bool { return !isUnbuilt[name] }); len(asserted) > 0 {
		clauses = append(clauses, subject(asserted, "fails without this change and passes", "fail without this change and pass")+" with it")
	}
	if len(unbuilt) > 0 {
		clauses = append(clauses, subject(unbuilt, "does not compile or load without this change, and passes", "do not compile or load without this change, and pass")+" with it")
	}
	if others > 0 {
		clauses = append(clauses, count(others, "other still passes", "others still pass"))
	}
	return strings.Join(clauses, "; ")
}

func (c comparison) sayChecked() string {
	if !c.change.isItemised() {
		return fmt.Sprintf("the check (%s) passes, which does not tell this change from your code", c.command)
	}
	return count(len(filter(c.change.having(passed), func(t test) bool { return t.Name != testreport.OutsideTests })), "test passes", "tests pass") + ", and none needs this change"
}

// sayRest returns the clauses that can follow at any level.
func sayRest(p tasks.Proof) (text string) {
	for _, clause := range []struct {
		names     []string
		one, many string
	}{
		{p.ChangedTests, "was deleted, skipped or rewritten", "were deleted, skipped or rewritten"},
		{p.StillFailing, "still fails, as without it", "still fail, as without it"},
		{p.Flaky, "is flaky", "are flaky"},
	} {
		if len(clause.names) > 0 {
			text += "; " + subject(clause.names, clause.one, clause.many)
		}
	}
	return text
}

func subject(names []string, one, many string) string {
	if len(names) == 1 {
		return names[0] + " " + one
	}
	return some(names) + " " + many
}

// some names few enough for one line.
func some(names []string) string {
	const maxShown = 3
	switch last := len(names) - 1; {
	case last == 0:
		return names[0]
	case last < maxShown:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxShown-1], ", "), len(names)-maxShown+1)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
