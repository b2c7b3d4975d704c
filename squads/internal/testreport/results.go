package testreport

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/digest"
	"squadls/internal/lazy"
)

const (
	maxTests = 500_000
	maxName  = 500 // bytes of a name or a suite
)

// OutsideTests names the failure of a suite that is not that of any of its tests.
const OutsideTests = "(outside any test)"

const endedEarly = "The process ended while this test was running."

// results merges what all runs of all runners have said.
type results struct {
	workspace folder
	runners   map[string]bool
	tests     map[testID]Test
	unbuilt   map[[2]string]Unbuilt // by suite and path
}

type testID struct{ suite, name string }

func newResults(workspace folder) *results {
	return &results{workspace, map[string]bool{}, map[testID]Test{}, map[[2]string]Unbuilt{}}
}

// weight decides between results of the same name.
var weight = map[Status]int{Skipped: 1, Passed: 2, Failed: 3}

func (r *results) add(test Test) {
	test.Suite, test.Name = r.stable(test.Suite), r.stable(test.Name)
	id := testID{test.Suite, test.Name}
	known, isKnown := r.tests[id]
	if weight[test.Status] <= weight[known.Status] || !isKnown && len(r.tests) >= maxTests {
		return
	}
	if test.Status != Failed {
		test.Output = ""
	}
	test.Output = excerptOf(test.Output)
	r.tests[id] = test
}

func (r *results) addUnbuilt(suite Unbuilt) {
	suite.Suite, suite.Output = r.stable(suite.Suite), excerptOf(suite.Output)
	id := [2]string{suite.Suite, suite.Path}
	if r.unbuilt[id].Output == "" && len(r.unbuilt) < maxTests {
		r.unbuilt[id] = suite
	}
}

// address is part of how Python shows an object.
var address = lazy.Regexp(` at 0x[0-9a-f]+`)

// stable takes the workspace's path out of a name, as that of a test for each file of a folder has it, and bounds it.
func (r *results) stable(name string) string {
	for _, top := range []string{r.workspace.real, r.workspace.path} {
		name = strings.ReplaceAll(name, top+string(filepath.Separator), "")
	}
	if strings.Contains(name, " at 0x") {
		name = address().ReplaceAllString(name, "")
	}
	if len(name) > maxName {
		name = name[:maxName] + "…" + digest.Of(name)[:8]
	}
	return strings.ToValidUTF8(name, "")
}

func (r *results) report() Report {
	return Report{
		Runners: slices.Sorted(maps.Keys(r.runners)),
		Tests: slices.SortedFunc(maps.Values(r.tests), func(a, b Test) int {
			return cmp.Or(strings.Compare(a.Suite, b.Suite), strings.Compare(a.Name, b.Name))
		}),
		Unbuilt: slices.SortedFunc(maps.Values(r.unbuilt), func(a, b Unbuilt) int {
			return cmp.Or(strings.Compare(a.Suite, b.Suite), strings.Compare(a.Path, b.Path))
		}),
	}
}
