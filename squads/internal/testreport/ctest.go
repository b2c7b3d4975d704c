package testreport

import (
	"cmp"
	"path/filepath"
	"strings"

	"squadls/internal/lazy"
)

var (
	ctestResult  = lazy.Regexp(`^ *(?:\d+/\d+)? +Test +#\d+: (.+?) \.* *(?: Passed|\*\*\*(.+?)) +[\d.]+ sec$`)
	ctestEnd     = lazy.Regexp(`^(?:\d+% tests passed|No tests were found|Total Tests: )`)
	ctestStart   = lazy.Regexp(`^ +Start +\d+: `)
	cmakeFailure = lazy.Regexp(`^FAILED: .*CMakeFiles/\S+\.dir/|\*\*\* \[.*CMakeFiles/\S+\.dir/.*(?:\.o|\.obj)\] Error \d+$`)
)

// ctestOutput reads CTest's text, since "make test" starts it by its own path and no variable asks it for a report.
// The suite is the build folder.
type ctestOutput struct {
	suite string
	// depth counts the runs that have started and not ended. Any but the first is printed by a test.
	depth int
	// failed is the test whose output may follow.
	failed *Test
	output excerpt
}

// readLine reports whether a line is within a run of CTest.
func (c *ctestOutput) readLine(found *results, line string) bool {
	if dir, ok := strings.CutPrefix(line, "Test project "); ok && filepath.IsAbs(dir) {
		if c.depth++; c.depth == 1 {
			found.runners["ctest"] = true
			c.suite = cmp.Or(found.workspace.name(dir), "ctest")
		}
		return true
	}
	if c.depth == 0 {
		return false
	}
	if ctestEnd().MatchString(line) {
		c.depth--
	}
	if match := ctestResult().FindStringSubmatch(line); match != nil && c.depth == 1 {
		c.flush(found)
		c.readResult(found, match[1], match[2])
	} else if c.depth == 0 || c.depth == 1 && ctestStart().MatchString(line) {
		c.flush(found)
	} else if c.failed != nil {
		c.output.add(line + "\n")
	}
	return true
}

func (c *ctestOutput) readResult(found *results, name, problem string) {
	test := Test{Suite: c.suite, Name: name, Status: Passed}
	switch problem {
	case "":
		found.add(test)
	case "Skipped", "Not Run (Disabled)":
		test.Status = Skipped
		found.add(test)
	default:
		test.Status, c.failed, c.output = Failed, &test, excerpt{}
		c.output.add(problem + "\n")
	}
}

func (c *ctestOutput) flush(found *results) {
	if c.failed != nil {
		c.failed.Output = c.output.String()
		found.add(*c.failed)
		c.failed = nil
	}
}

func isCMakeUnbuilt(line string) bool {
	return strings.Contains(line, "CMakeFiles/") && cmakeFailure().MatchString(line)
}
