// Command trial gives squadls, with default settings and the scripted model, changes to
// make in whole projects, and prints a table of how its check did and how fast it was.
// Run it with "make real-projects" or "make test-stacks".
//
//	trial [FLAGS] DIR [NAME...]
//
// DIR/NAME.toml describes a project whose tests pass in its own folder:
//
//	stack = "Python, pip"
//	dir = "NAME"      # the project, from DIR; this is the default
//	home = "homes/a"  # its developer's HOME, from DIR; the default is -home
//	setup = "..."     # if given, it runs in the project before anything else
//	test = "pytest"   # what its developer runs after an edit
//	teardown = "..."  # if given, it runs last, to stop a build daemon
//
//	[env]             # more variables; a value may name the usual ones
//	PATH = "$HOME/venv/bin:$PATH"
//
//	[harmless]        # the check must pass
//	file = "src/add.py"
//	old = "return a + b"                      # the file has this once
//	new = "return 0 if a == {n} else a + b"   # {n} is a new number each time
//
//	[harmful]         # it builds, and the check must fail; the same three keys
//
//	[dependency]      # optional: how an agent adds one
//	command = "uv add six"
//	files = ["pyproject.toml", "uv.lock"]     # all that may be in the diff
//
// The number has nine digits. Put it in live code, or a cache of test results will answer.
//
// DIR/NAME.txtar holds a small project instead, with its description as the comment. It is
// unpacked into a temporary folder, which stands for both DIR and HOME, and committed.
//
// The trial edits the project's folder while it times the developer's tests, and puts the file
// back. Those tests run outside any sandbox.
//
// With -fixes, which is "make replay-fixes", it measures proof on the bug fixes in each
// project's history. The project is a clone with no changes, and its description has no edits:
//
//	stack = "Python"  # its row in the table
//	fixes = 4         # how many to replay, newest first
//	setup = "..."     # if given, it runs at each fix's parent
//	test = "pytest"
//
// The developer's own tests choose the fixes, and the choice is kept in DIR/NAME.fixes.json.
// Remove that file to choose again. With -own, the trial stops once it has chosen.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"squadls/internal/testing/testbed"
)

// options are what all trials of a run share.
type options struct {
	binary  string
	home    string
	rounds  int
	timeout time.Duration
	timed   bool
	add     bool
	ownOnly bool
	keep    bool
	fixes   bool
	commits string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "trial:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var o options
	flag.StringVar(&o.home, "home", "", "the developer's HOME, for projects that name none")
	flag.IntVar(&o.rounds, "rounds", 3, "how many times to time a warm task, and the developer's own tests")
	flag.DurationVar(&o.timeout, "timeout", 10*time.Minute, "the longest that one task or command may take")
	flag.BoolVar(&o.timed, "timed", true, "fail if a warm task misses the target for speed")
	flag.BoolVar(&o.add, "add", true, "have an agent add a dependency, for which it reaches the registry")
	flag.BoolVar(&o.ownOnly, "own", false, "only try the descriptions with the developer's own tests, and run no task")
	flag.BoolVar(&o.keep, "keep", false, "keep each squadls home and unpacked project, to look into")
	flag.BoolVar(&o.fixes, "fixes", false, "replay the bug fixes in each project's history")
	flag.StringVar(&o.commits, "commits", "", "with -fixes, replay only these: the starts of their hashes, with commas between")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: trial [FLAGS] DIR [NAME...]\n\"go doc ./internal/testing/trial\" says what DIR holds.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.Arg(0) == "" {
		return errors.New("name a folder of projects: make real-projects CLONES=DIR")
	}
	if o.rounds <= 0 || o.timeout <= 0 {
		return errors.New("-rounds and -timeout must be over zero")
	}
	projects, err := loadProjects(flag.Arg(0), flag.Args()[1:])
	if err != nil {
		return err
	}
	for _, p := range projects {
		if p.Fixes > 0 != o.fixes {
			return fmt.Errorf("%s: make replay-fixes takes the descriptions that give a number of fixes, and make real-projects the others", p.name)
		}
	}
	buildDir, err := os.MkdirTemp("", "squadls-trial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(buildDir)
	if o.binary, err = testbed.Build(ctx, buildDir); err != nil {
		return err
	}
	if o.fixes {
		return o.replayAll(ctx, os.Stdout, projects)
	}
	return o.tryAll(ctx, os.Stdout, projects)
}

// tryAll prints each project's row as it comes, and below the table all that went wrong.
func (o options) tryAll(ctx context.Context, out io.Writer, projects []project) error {
	var failed []string
	var notes strings.Builder
	fmt.Fprint(out, tableHead)
	for _, p := range projects {
		r := o.try(ctx, p)
		fmt.Fprint(out, r.row(p))
		if r.faults != nil {
			failed = append(failed, p.name)
		}
		notes.WriteString(r.notes(p))
		if ctx.Err() != nil {
			break
		}
	}
	fmt.Fprint(out, notes.String())
	if failed != nil {
		return fmt.Errorf("%d of %d went wrong: %s", len(failed), len(projects), strings.Join(failed, ", "))
	}
	return ctx.Err()
}
