// Package testreport reads the result of each test that a command runs, however deep in
// a script or a Makefile its runner is started.
package testreport

// A Report is what the test runners of one command have said.
type Report struct {
	// Runners names those that were seen, such as "go test", even if they found no test.
	Runners []string `json:"runners,omitzero"`
	// Tests has each suite and name once.
	Tests   []Test    `json:"tests,omitzero"`
	Unbuilt []Unbuilt `json:"unbuilt,omitzero"`
	// WentOn is set if a runner has kept its failures from the command, which then failed for something else, if at all.
	WentOn bool `json:"wentOn,omitzero"`
}

// A Test is the result of one test. Its suite and name are the same in every copy of a project, and when its lines move.
type Test struct {
	// Suite is what is built or loaded as one: a package, a file, a crate's target or a class.
	Suite string `json:"suite"`
	// Name is what its author calls it, such as TestRetry/503.
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Path is its file or, failing that, its folder, from the workspace and with slashes. It may be unknown.
	Path string `json:"path,omitzero"`
	// Output is an excerpt of why it failed.
	Output string `json:"output,omitzero"`
}

// A Status is how a test ended.
type Status string

// The statuses of a test.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// An Unbuilt is a suite whose tests could not run, since it does not compile or load.
type Unbuilt struct {
	// Suite is empty if the runner stopped before it came to any.
	Suite  string `json:"suite"`
	Path   string `json:"path,omitzero"`
	Output string `json:"output,omitzero"`
}
