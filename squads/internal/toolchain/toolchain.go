// Package toolchain makes a checkout buildable with no settings. It works out
// the project's commands and copies in the dependencies that the user has installed.
package toolchain

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/lazy"
)

// A Plan holds shell commands to run in the checkout. Either may be empty.
type Plan struct {
	Setup string // installs dependencies
	Check string // runs the tests
}

// Prepare copies into dir, the counterpart of workspace in a checkout, what the user
// has installed, and returns the commands that the project calls for. Calling
// it again is harmless.
func Prepare(workspace, dir string) (Plan, error) {
	return plan(newProject(workspace, dir))
}

// Check returns the command that tests the project in dir, if any. It writes nothing.
func Check(dir string) string {
	found, _ := plan(newProject(dir, dir)) // Only copying can fail, and nothing is copied onto itself.
	return found.Check
}

func plan(p project) (Plan, error) {
	var setups, checks []string
	for _, detect := range []func(project) (Plan, error){planGo, planRust, planNode, planPython} {
		plan, err := detect(p)
		if err != nil {
			return Plan{}, fmt.Errorf("cannot copy the installed dependencies of %s to the task: %w", p.userTop, err)
		}
		setups, checks = append(setups, plan.Setup), append(checks, plan.Check)
	}
	return Plan{Setup: chain(setups), Check: cmp.Or(makeCheck(p.dir), chain(checks))}, nil
}

// Env adapts env for commands that run in dir. It holds before and after setup.
func Env(dir string, env []string) []string {
	p := newProject(dir, dir)
	venv := filepath.Join(cmp.Or(p.nearest(".venv"), p.nearest("uv.lock"), dir), ".venv")
	paths := []string{filepath.Join(venv, "bin")}
	for _, level := range p.levels {
		paths = append(paths, filepath.Join(level, "node_modules", ".bin"))
	}
	// Test runners would wait for changes, and Python trusts bytecode that is
	// as old, to the second, as the file that an agent has just edited.
	added := []string{"CI=true", "PYTHONDONTWRITEBYTECODE=1"}
	if exists(venv) {
		added = append(added, "VIRTUAL_ENV="+venv)
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		isPath := strings.EqualFold(name, "PATH")
		if isPath && value != "" {
			paths = append(paths, value)
		}
		// With the user's VIRTUAL_ENV, installers would write there.
		return isPath || name == "VIRTUAL_ENV" || name == "PYTHONDONTWRITEBYTECODE"
	})
	return append(append(env, added...), "PATH="+strings.Join(paths, string(os.PathListSeparator)))
}

func planGo(p project) (Plan, error) {
	switch {
	case exists(p.dir, "go.mod"), p.nearest("go.mod") != "" && p.holds("*.go"):
		return Plan{Check: "go test ./..."}, nil
	case exists(p.dir, "go.work"):
		return Plan{Check: "go test $(go list -m -f '{{.Path}}/...')"}, nil
	default:
		return Plan{}, nil
	}
}

func planRust(p project) (Plan, error) {
	if exists(p.dir, "Cargo.toml") {
		return Plan{Check: "cargo test"}, nil
	}
	return Plan{}, nil
}

// makeRule matches the targets of a rule, and no assignment.
var makeRule = lazy.Regexp(`(?m)^([^\s#:=][^#:=\n]*)::?(?:[^:=]|$)`)

// makeCheck returns the Makefile's own way to test, which stands for every toolchain.
func makeCheck(dir string) string {
	var targets []string
	makefile := cmp.Or(read(dir, "GNUmakefile"), read(dir, "makefile"), read(dir, "Makefile"))
	for _, rule := range makeRule().FindAllStringSubmatch(makefile, -1) {
		targets = append(targets, strings.Fields(rule[1])...)
	}
	for _, target := range []string{"test", "check"} {
		if slices.Contains(targets, target) {
			return "make " + target
		}
	}
	return ""
}

func chain(commands []string) string {
	return strings.Join(slices.DeleteFunc(commands, func(command string) bool { return command == "" }), " && ")
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// read returns a file's text without its BOM, or nothing if it cannot be read.
func read(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return string(bytes.TrimPrefix(data, []byte("\ufeff")))
}
