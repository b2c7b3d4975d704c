package testreport

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
)

// An event is a line that a hook in Python or Node.js writes. Such a hook is told each result by
// the runner itself, so the project's own reporters stay as they are.
type event struct {
	Runner string
	// File is absolute, and is the suite.
	File, Name string
	// Status is that of a test, or "started", "ended" or "unbuilt". A failure with no name is outside any test.
	Status, Output string
}

var hookedRunners = []string{"pytest", "unittest", "jest", "vitest", "node:test", "mocha"}

func readEvents(found *results, file io.Reader) {
	running, repeats := map[testID]Test{}, map[testID]int{}
	hasFreeNames := false // Two tests of a file can have the same.
	for line := range lines(file) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		if slices.Contains(hookedRunners, e.Runner) {
			found.runners[e.Runner], hasFreeNames = true, e.Runner != "pytest" && e.Runner != "unittest"
		}
		path := found.workspace.name(e.File)
		suite := path
		if path == "" && e.File != "" {
			suite = filepath.Base(e.File) // The folder of an installed package differs between copies.
		}
		test := Test{Suite: suite, Name: cmp.Or(e.Name, OutsideTests), Status: Status(e.Status), Path: path, Output: e.Output}
		id := testID{test.Suite, test.Name}
		switch {
		case e.Status == "unbuilt":
			found.addUnbuilt(Unbuilt{Suite: suite, Path: path, Output: e.Output})
		case e.Status == "started" && len(running) < maxTests:
			running[id] = test
		default:
			delete(running, id)
			if hasFreeNames && e.Name != "" && weight[test.Status] > 0 && len(repeats) < maxTests {
				if repeats[id]++; repeats[id] > 1 {
					test.Name += fmt.Sprint(" #", repeats[id])
				}
			}
			found.add(test)
		}
	}
	for _, test := range running {
		test.Status, test.Output = Failed, endedEarly
		found.add(test)
	}
}
