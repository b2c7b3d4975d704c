package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"squadls/internal/sandbox"
	"squadls/internal/testing/need"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

var binary string

func TestMain(m *testing.M) {
	os.Exit(testbed.Run(m, &binary))
}

// sample has a test that needs only a shell. Its Makefile's recipe is what squadls finds.
const sample = `stack = "Make"
dir = "project"
test = "sh test.sh"
harmless = { file = "sum.sh", old = "limit=0", new = "limit={n}" }
harmful = { file = "sum.sh", old = "sum=3", new = "sum=4" }
dependency = { command = "echo six > needs.txt", files = ["needs.txt"] }
-- project/Makefile --
test:
	@sh test.sh
-- project/sum.sh --
limit=0
sum=3
-- project/test.sh --
. ./sum.sh
[ $sum = 3 ]
`

func loadSample(t *testing.T, old, changed string) ([]project, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "sample.txtar"), []byte(strings.Replace(sample, old, changed, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	return loadProjects(dir, nil)
}

func TestTrial(t *testing.T) {
	if _, err := exec.LookPath("make"); err != nil {
		need.Lacking(t, err)
	}
	if err := sandbox.Holds(); err != nil {
		need.Lacking(t, err)
	}
	for name, c := range map[string]struct {
		old, changed, want string
		right              bool
	}{
		"all is well":          {want: "| sample | Make | `make test` | passed | caught | added |", right: true},
		"a weak check":         {old: "@sh test.sh", changed: "@true", want: "harmful change: the check passed"},
		"a broken check":       {old: "@sh test.sh", changed: "@false", want: "first task: the check failed"},
		"no harm":              {old: `"sum=4"`, changed: `"sum=3 "`, want: "own tests pass with the harmful edit"},
		"a stale description":  {old: `old = "sum=3"`, changed: `old = "sum=5"`, want: "0 times, not once"},
		"a command that fails": {old: "> needs.txt", changed: "> needs.txt; false", want: "the engineer's call failed"},
		"more than a manifest": {old: "> needs.txt", changed: "| tee needs.txt other.txt", want: "the diff has other files"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			projects, err := loadSample(t, c.old, c.changed)
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			err = options{binary: binary, add: true, rounds: 1, timeout: time.Minute}.tryAll(t.Context(), &out, projects)
			if (err == nil) != c.right || !strings.Contains(out.String(), c.want) {
				t.Errorf("want %q, and success to be %v; got %v and\n%s", c.want, c.right, err, &out)
			}
		})
	}
}

func TestAQuestionIsDeniedAndReported(t *testing.T) {
	t.Parallel()
	projects, err := loadSample(t, "", "")
	if err != nil {
		t.Fatal(err)
	}
	tr := trial{options: options{binary: binary, timeout: time.Minute}, project: projects[0]}
	defer tr.cleanUp()
	if err := errors.Join(tr.setUp(t.Context()), tr.startSquad(t.Context())); err != nil {
		t.Fatal(err)
	}
	o, err := tr.squad.delegate(t.Context(), "ask_user", map[string]any{"question": "May I?"})
	if err != nil {
		t.Fatal(err)
	}
	if err := o.passed(); err == nil || !strings.Contains(err.Error(), "May I?") {
		t.Errorf("got %v, want the question", err)
	}
}

func TestBadDescriptionsAreRefused(t *testing.T) {
	for old, want := range map[string]string{"dependency": "unknown keys", "{n}": "needs {n}"} {
		if _, err := loadSample(t, old, "other"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("without %s: got %v, want %q", old, err, want)
		}
	}
}

func TestStacksAreWellDescribed(t *testing.T) {
	if _, err := loadProjects("../../../testdata/stacks", nil); err != nil {
		t.Error(err)
	}
}

func TestACheckThatFailsAnywayCatchesNothing(t *testing.T) {
	o := outcome{Task: tasks.Task{State: tasks.Vetoed, Files: []tasks.File{{Path: "a"}}, Check: &tasks.Check{}}}
	if err := o.caught("a"); err != nil {
		t.Error(err)
	}
	o.Warnings = []tasks.Warning{{Kind: tasks.CheckWarning}}
	if o.caught("a") == nil {
		t.Error("it counts as caught")
	}
}

func TestTheTargetIsHeldAgainstMedians(t *testing.T) {
	own := []time.Duration{time.Hour, time.Second, 2 * time.Second}
	for warm, want := range map[time.Duration]string{4000 * time.Millisecond: "| 2.0× | yes |", 4001 * time.Millisecond: "| 2.0× | **no** |"} {
		if row := (result{own: own, warm: []time.Duration{warm}}).row(project{}); !strings.Contains(row, want) {
			t.Errorf("got %s, want %s", row, want)
		}
	}
}
