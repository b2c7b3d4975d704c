// Package toolchain works out how a project is built and tested, and what a copy of it
// needs so that the tests run on the copy's code.
//
// To add a stack, write a type that implements [stack] and list it in [stacks].
package toolchain

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/internal/walk"
)

// A stack is one way to build and test, such as Go or Maven.
type stack interface {
	layout() layout
	// detect returns what the project in a folder calls for, if it is of this stack. It is asked
	// about the workspace, and about each subfolder that has one of its manifests.
	detect(f folder) part
	prepare(c Copy, plan Plan) error
	adapt(c Copy, env *environment)
}

// stacks are in the order in which their checks run.
var stacks = []stack{golang{}, rust{}, node{}, python{}, maven{}, gradle{}, cmake{}, recipes{}}

// A layout names a stack's files, wherever in a project they lie.
type layout struct {
	manifests []string // mark a project's folder
	lockfiles []string // are copied even if git ignores them
	installed string   // the folder of dependencies, if it always has that name
}

// asIs is embedded by a stack that works in a copy as it does anywhere.
type asIs struct{}

func (asIs) prepare(Copy, Plan) error { return nil }
func (asIs) adapt(Copy, *environment) {}

// A Project is a repository to look at.
type Project struct {
	Top, Dir string // real paths: the repository's top, and the workspace in it
	// Files are those that git tracks or would offer to, by their sorted paths from Top, with slashes.
	Files []string
	// Ignored are the ignored files, and the wholly ignored folders with a final slash, likewise. Usual litter
	// (node_modules/, .venv/, *.egg-info/, __pycache__/, Cargo's target/) is here even if git does not ignore it.
	Ignored []string
	// Included are the ignored files that the user has copied anyway, sorted.
	Included []string
	Env      []string // the user's
}

// A Plan says how to test a copy of a project. It is stored as JSON with the task.
type Plan struct {
	Setup, Check string // shell commands to run in Dir's counterpart; either may be empty
	// Install, if any, makes the installed packages agree with manifests that have been edited; see [Dependencies].
	Install string `json:",omitzero"`
	// Tested holds the folders whose tests Check runs, by path from Dir.
	Tested []string
	// SetupRunsScripts says that Setup runs the project's own code, so that any file may be an input.
	SetupRunsScripts bool
	// Rebuild, if any, must run before a check that the user has configured; see [Plan.Guard].
	Rebuild string
	// Build, if any, is the part of Check whose output is worth keeping. It runs tests only where their results are kept too.
	Build string
	// Compiles says that a first check in a folder is much slower than the next. It then pays to run
	// Build, or Check if there is none, once on the user's code, and to keep what that writes.
	Compiles bool
	// Inputs are the manifests and lockfiles, by path from Top. While they stay the same, Setup and Build need not run again.
	Inputs []string
	// Reasons say what was detected and why, a short line each, for people.
	Reasons []string
	// Doubt, if any, is why the check might test the user's code and not the task's, and what would fix that.
	Doubt string
	Needs Needs
	// Python holds the environments that [Prepare] leads to the copy's code. Callers only pass it on.
	Python []PythonEnv
}

// Needs is what the build uses beyond Files. The caller copies it, keeps it out of the diff, and leaves protected files out.
type Needs struct {
	// Ignored holds files, and folders with a final slash, by path from Top, to copy as they are:
	// lockfiles, generated sources, built packages.
	Ignored []string
	// Installed holds folders of dependencies, by path from Top with no final slash: node_modules, .venv. In the copy,
	// links that lead into the project or a copied sibling must lead to their copies. So must paths in text files that
	// lie outside packages, or in .bin or bin: scripts, .pth files, editable finders.
	Installed []string
	// Siblings are absolute paths of folders and files outside Top that the build names by a relative path, or through
	// an editable install. Each belongs in the same place relative to the copy of Top, read-only.
	Siblings []string
	// Read holds absolute folders that commands read where they are: a sibling that is named by its
	// absolute path, a Python environment outside the project.
	Read []string
}

// A Copy is a task's copy of a project.
type Copy struct {
	Top, Dir string
	UserTop  string // the Project.Top that it copies
	// Siblings maps each copied sibling to its copy.
	Siblings map[string]string
	// Home is a folder of this task's own, outside Top, at a stable path, that commands
	// can read and write. It is empty when [Prepare] is called.
	Home      string
	PnpmStore string   // where commands have pnpm's store; empty if they have the user's
	Env       []string // the user's
}

// Detect returns the plan for a project. It writes nothing and runs nothing.
func Detect(p Project) Plan {
	s := newSurvey(p)
	return s.plan(s.parts())
}

// SiblingNeeds returns what a project needs in order to be another's dependency. No task can change it, so all that is built of it is right.
func SiblingNeeds(p Project) Needs {
	s := newSurvey(p)
	needs := s.plan(s.parts()).Needs
	needs.add(Needs{Ignored: readPackage(s.dir).output()})
	return needs
}

// Check returns the command that tests the project in dir, if any.
func Check(dir string) string {
	const maxFiles = 50_000
	dir = paths.Real(dir)
	var files []string
	for name, entry := range walk.Descendants(os.DirFS(dir), ".") {
		if len(files) == maxFiles {
			break
		}
		if !entry.IsDir() {
			files = append(files, name)
		}
	}
	// The manifests at the top must not be among those that were cut off.
	for name, entry := range walk.Children(os.DirFS(dir), ".") {
		if len(files) >= maxFiles && !entry.IsDir() {
			files = append(files, name)
		}
	}
	return Detect(Project{Top: dir, Dir: dir, Files: sortedSet(files), Env: os.Environ()}).Check
}

// Guard sets the plan's Rebuild and Doubt for a check that the user has configured.
func (plan *Plan) Guard(p Project, check string) {
	if plan.Doubt = ""; p.isNamedIn(check) {
		plan.Doubt = fmt.Sprintf("the check names your own folder, %s; use paths relative to the project in tasks.check", p.Top)
	}
	s := newSurvey(p)
	var rebuilds []string
	for _, part := range s.parts() {
		switch plan.Doubt = cmp.Or(plan.Doubt, part.Doubt); {
		case part.stale == "", builds(check), part.checkRebuilds && strings.Contains(check, part.Check):
		case part.rebuild == "":
			plan.Doubt = cmp.Or(plan.Doubt, part.staleDoubt())
		default:
			rebuilds = append(rebuilds, s.dir.run(part.folder, chain(part.enter, part.rebuild)))
		}
	}
	plan.Rebuild = chain(unique(rebuilds)...)
}

// Prepare adapts a copy once its Needs are there, before any command.
func Prepare(c Copy, plan Plan) error {
	for _, stack := range stacks {
		if err := stack.prepare(c, plan); err != nil {
			return fmt.Errorf("cannot prepare the copy of %s: %w", c.UserTop, err)
		}
	}
	return nil
}

// Env adapts the environment of a command that runs in a copy. It holds before and after setup.
func Env(c Copy, env []string) []string {
	e := environment(slices.Clone(env))
	e.leadTo(c)
	e.set("CI", "true") // Test runners would wait for changes.
	for _, stack := range stacks {
		stack.adapt(c, &e)
	}
	return e
}
