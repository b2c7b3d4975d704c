package testreport

import (
	"bytes"
	"encoding/json"
	"io"
	"path"
	"path/filepath"
	"strings"

	"squadls/internal/lazy"
)

// A goEvent is a line of "go test -json"; see "go doc test2json" and "go help buildjson".
type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

// A goRun reads what hooks/go/go writes: a line for each module, the events, and a line with the exit status.
type goRun struct {
	*results
	modules  map[string]string // folders by module path
	builds   map[string]*excerpt
	packages map[string]*goPackage // those that have not ended
	hasBegun bool
}

type goPackage struct {
	name, folder string
	output       excerpt
	running      map[string]*goTest
	hasFailure   bool
}

type goTest struct {
	output   excerpt
	isPaused bool
}

// goUnbuilt matches a line that Go before 1.24 prints as text among the events.
var goUnbuilt = lazy.Regexp(`^FAIL\s+(\S+) \[(?:build|setup) failed\]`)

var goStatuses = map[string]Status{"pass": Passed, "fail": Failed, "skip": Skipped}

func readGo(found *results, file io.Reader) {
	found.runners["go test"] = true
	run := goRun{results: found, modules: map[string]string{}, builds: map[string]*excerpt{}, packages: map[string]*goPackage{}}
	for line := range lines(file) {
		var event goEvent
		if !bytes.HasPrefix(line, []byte("{")) {
			run.readText(string(line))
		} else if json.Unmarshal(line, &event) == nil {
			run.readEvent(event)
		}
	}
	for _, killed := range run.packages {
		run.failRunning(killed)
	}
}

func (r *goRun) readText(line string) {
	if module, ok := strings.CutPrefix(line, "module "); ok {
		name, dir, _ := strings.Cut(module, " ")
		r.modules[name] = r.workspace.name(filepath.Clean(dir))
	} else if match := goUnbuilt().FindStringSubmatch(line); match != nil {
		r.hasBegun = true
		r.addUnbuilt(Unbuilt{Suite: match[1], Path: r.folderOf(match[1])})
	} else if strings.HasPrefix(line, "exit ") && line != "exit 0" && !r.hasBegun {
		r.addUnbuilt(Unbuilt{}) // As when go.mod is broken.
	}
}

func (r *goRun) readEvent(event goEvent) {
	if event.Action == "build-output" && len(r.builds) < maxFiles {
		if r.builds[event.ImportPath] == nil {
			r.builds[event.ImportPath] = &excerpt{}
		}
		r.builds[event.ImportPath].add(event.Output)
	}
	if event.Package == "" || len(r.packages) > maxFiles {
		return
	}
	r.hasBegun = true
	pkg := r.packages[event.Package]
	if pkg == nil {
		pkg = &goPackage{name: event.Package, folder: r.folderOf(event.Package), running: map[string]*goTest{}}
		r.packages[pkg.name] = pkg
	}
	switch {
	case event.Test != "":
		r.readTestEvent(pkg, event)
	case event.Action == "output":
		pkg.output.add(event.Output)
	case goStatuses[event.Action] != "":
		if event.Action == "fail" {
			r.failPackage(pkg, event.FailedBuild)
		}
		delete(r.packages, pkg.name)
	}
}

func (r *goRun) readTestEvent(pkg *goPackage, event goEvent) {
	test := pkg.running[event.Test]
	switch status := goStatuses[event.Action]; {
	case event.Action == "run" && len(pkg.running) < maxTests:
		pkg.running[event.Test] = &goTest{}
	case test == nil:
		pkg.output.add(event.Output)
	case event.Action == "pause", event.Action == "cont":
		test.isPaused = event.Action == "pause"
	case event.Action == "output" && !strings.HasPrefix(event.Output, "=== "):
		test.output.add(event.Output)
	case status != "":
		r.end(pkg, event.Test, status)
	}
}

func (r *goRun) end(pkg *goPackage, name string, status Status) {
	r.add(Test{Suite: pkg.name, Name: name, Status: status, Path: pkg.folder, Output: pkg.running[name].output.String()})
	pkg.hasFailure = pkg.hasFailure || status == Failed
	delete(pkg.running, name)
}

// failRunning is for a process that has ended early. A test that was waiting for its turn has no result.
func (r *goRun) failRunning(pkg *goPackage) {
	for name, test := range pkg.running {
		if !test.isPaused {
			r.end(pkg, name, Failed)
		}
	}
}

func (r *goRun) failPackage(pkg *goPackage, failedBuild string) {
	output := pkg.output.String()
	if failedBuild != "" || goUnbuilt().MatchString(output) {
		if build := r.builds[failedBuild]; build != nil {
			output = build.String()
		}
		r.addUnbuilt(Unbuilt{Suite: pkg.name, Path: pkg.folder, Output: output})
		return
	}
	if r.failRunning(pkg); !pkg.hasFailure {
		r.add(Test{Suite: pkg.name, Name: OutsideTests, Status: Failed, Path: pkg.folder, Output: output})
	}
}

func (r *goRun) folderOf(pkg string) string {
	if len(pkg) > maxName {
		return ""
	}
	for module := pkg; module != "." && module != "/"; module = path.Dir(module) {
		if dir := r.modules[module]; dir != "" {
			if folder := path.Join(dir, strings.TrimPrefix(pkg, module)); filepath.IsLocal(folder) {
				return folder
			}
		}
	}
	return ""
}
