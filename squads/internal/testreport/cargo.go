package testreport

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

var (
	cargoTarget  = lazy.Regexp(`^ +Running (?:unittests )?(.+\.rs) \(.*\)$`)
	cargoStart   = lazy.Regexp(`^running \d+ tests?$`)
	cargoTest    = lazy.Regexp(`^test (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. (.*)`)
	cargoDocTest = lazy.Regexp(`^(.+?) - (.*?) ?\(line (\d+)\)$`)
	cargoCapture = lazy.Regexp(`^---- (.+) stdout ----$`)
	cargoFailure = lazy.Regexp(`error: (?:doc)?test failed`)
)

// A cargoRun reads what hooks/cargo/cargo writes: the manifest's folder, and then cargo's text, which is all that stable Rust has.
type cargoRun struct {
	*results
	dir         string
	sources     map[string]string // paths from our workspace, by those from cargo's
	diagnostics excerpt
	suite       *cargoSuite
}

// A cargoSuite is a target, or the doc tests of a crate.
type cargoSuite struct {
	source string // empty for doc tests
	tests  map[string]*cargoResult
	output excerpt
	// depth counts the runs that have started and not ended. Any but the first is printed by a test.
	depth                        int
	isSummingUp, hasInnerFailure bool
	// pending is a test whose line has no result yet, and captured the one whose output is being shown.
	pending, captured *cargoResult
}

type cargoResult struct {
	status Status
	output excerpt
}

func readCargo(found *results, file io.Reader) {
	found.runners["cargo test"] = true
	run := cargoRun{results: found, sources: map[string]string{}}
	for line := range lines(file) {
		if run.dir == "" {
			run.dir = string(line)
		} else {
			run.readLine(string(line))
		}
	}
	run.endSuite(false)
}

func (r *cargoRun) readLine(line string) {
	if r.suite != nil && r.suite.isCargosVerdict(line) {
		r.suite.readLine(line)
		r.endSuite(true)
		return
	}
	if r.suite == nil || r.suite.depth == 0 {
		if match := cargoTarget().FindStringSubmatch(line); match != nil {
			r.endSuite(false)
			r.suite = &cargoSuite{source: match[1], tests: map[string]*cargoResult{}}
		} else if strings.HasPrefix(line, "   Doc-tests ") {
			r.endSuite(false)
			r.suite = &cargoSuite{tests: map[string]*cargoResult{}}
		}
	}
	if r.suite != nil {
		r.suite.readLine(line)
	} else if r.diagnostics.head != nil || strings.HasPrefix(line, "error") {
		r.diagnostics.add(line + "\n")
		if strings.HasPrefix(line, "error: could not compile") || strings.HasPrefix(line, "error: failed to ") {
			r.addUnbuilt(Unbuilt{Output: r.diagnostics.String()})
		}
	}
}

// isCargosVerdict reports whether a line says that this suite has failed, and not one that a test has run.
func (s *cargoSuite) isCargosVerdict(line string) bool {
	if s.isSummingUp || !strings.Contains(line, "error: ") || !cargoFailure().MatchString(line) {
		return false
	}
	isOurs := s.depth == 0 || s.depth == 1 && !s.hasInnerFailure
	s.depth, s.hasInnerFailure = min(s.depth, 1), false
	return isOurs
}

func (s *cargoSuite) readLine(line string) {
	switch {
	case strings.HasPrefix(line, "running ") && cargoStart().MatchString(line):
		s.depth++
	case strings.HasPrefix(line, "test result: ") && s.depth > 0:
		s.hasInnerFailure = s.depth > 1 && strings.Contains(line, "FAILED")
		if s.depth--; s.depth == 0 {
			s.isSummingUp, s.pending, s.captured = false, nil, nil
		}
	case s.depth != 1:
		s.output.add(line + "\n")
	case line == "failures:" || line == "successes:":
		s.isSummingUp, s.captured = true, nil
	case !s.isSummingUp:
		s.readResult(line)
	case cargoCapture().MatchString(line):
		s.captured = s.tests[cargoCapture().FindStringSubmatch(line)[1]]
	case s.captured != nil:
		s.captured.output.add(line + "\n")
	}
}

// readResult allows for tests that print between their name and their result, as with one thread and --nocapture.
func (s *cargoSuite) readResult(line string) {
	if match := cargoTest().FindStringSubmatch(line); match != nil && len(s.tests) < maxTests {
		s.pending, line = &cargoResult{}, match[2]
		s.tests[match[1]] = s.pending
	}
	switch {
	case s.pending != nil && strings.HasSuffix(line, "FAILED"):
		s.pending.status, s.pending = Failed, nil
	case s.pending != nil && strings.HasSuffix(line, "ok"):
		s.pending.status = Passed // It stays pending, since the test may have printed that itself.
	case s.pending != nil && s.pending.status == "" && strings.HasPrefix(line, "ignored"):
		s.pending.status, s.pending = Skipped, nil
	default:
		s.output.add(line + "\n")
	}
}

func (r *cargoRun) endSuite(hasFailed bool) {
	s := r.suite
	if s == nil {
		return
	}
	r.suite = nil
	var examples []cargoExample
	for name, result := range s.tests {
		test := Test{Name: name, Status: result.status, Output: result.output.String()}
		if test.Status == "" && s.depth > 0 {
			test.Status, test.Output = Failed, s.output.String()
		}
		hasFailed = hasFailed && test.Status != Failed
		if s.source != "" {
			test.Suite, test.Path = r.locate(s.source)
			r.add(test)
		} else if match := cargoDocTest().FindStringSubmatch(name); match != nil {
			line, _ := strconv.Atoi(match[3])
			test.Suite, test.Path = r.locate(match[1])
			test.Suite, test.Name = test.Suite+" (doc)", cmp.Or(match[2], filepath.Base(match[1]))
			examples = append(examples, cargoExample{test, line})
		}
	}
	r.addExamples(examples)

	suite, path := r.locate(cmp.Or(s.source, "(doc)"))
	if hasFailed {
		r.add(Test{Suite: suite, Name: OutsideTests, Status: Failed, Path: path, Output: s.output.String()})
	}
}

type cargoExample struct {
	Test
	line int
}

// addExamples numbers the doc tests of each item in place of their lines.
func (r *cargoRun) addExamples(examples []cargoExample) {
	slices.SortFunc(examples, func(a, b cargoExample) int { return cmp.Compare(a.line, b.line) })
	counts := map[testID]int{}
	for _, example := range examples {
		id := testID{example.Suite, example.Name}
		if counts[id]++; counts[id] > 1 {
			example.Name += fmt.Sprintf(" #%d", counts[id])
		}
		r.add(example.Test)
	}
}

// locate finds a source file, which is named from the root of cargo's workspace: the run's folder, or one above it.
func (r *cargoRun) locate(source string) (suite, path string) {
	path, known := r.sources[source]
	for dir := r.dir; !known && path == "" && r.workspace.name(dir) != "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if name := r.workspace.name(paths.From(dir, source)); r.workspace.has(name) {
			path = name
		}
	}
	r.sources[source] = path
	return cmp.Or(path, source), path
}
