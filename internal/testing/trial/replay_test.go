package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"squadls/internal/sandbox"
	"squadls/internal/testing/need"
	"squadls/squads/tasks"
)

// history has one fix that its test shows, between commits that the rule passes over.
const history = `commit() { git add --all; git -c user.name=Test -c user.email=test@example.invalid commit --quiet --message="$1"; }
source() { printf 'package sum\n\nfunc Sum(a, b int) int { return %s }\n' "$1" > sum.go; }
expect() { printf '\nfunc Test%s(t *testing.T) {\n\tif Sum(%s) != %s {\n\t\tt.Fail()\n\t}\n}\n' "$@" >> sum_test.go; }
git init --quiet --initial-branch=main
echo 'module sum' > go.mod
printf 'package sum\n\nimport "testing"\n' > sum_test.go
source 'a'; expect Zero '1, 0' 1; commit 'Start'
source 'a + b'; expect Two '1, 1' 2; commit 'Fix the sum'
source 'b + a'; expect Three '1, 2' 3; commit 'Fix nothing that a test shows'
source 'a + b'; commit 'Fix the order'`

func TestReplay(t *testing.T) {
	t.Parallel()
	if err := sandbox.Holds(); err != nil {
		need.Lacking(t, err)
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	o := options{binary: binary, home: t.TempDir(), timeout: 5 * time.Minute}
	p := project{
		name: "sum", base: t.TempDir(), Dir: "sum", Stack: "Go", Fixes: 1, Test: "go test",
		Env: map[string]string{"GOCACHE": strings.TrimSpace(string(cache))},
	}
	d, err := o.developerOf(p)
	if err == nil {
		err = os.Mkdir(d.dir, 0o750)
	}
	if err == nil {
		err = d.run(t.Context(), history)
	}
	if err != nil {
		t.Fatal(err)
	}

	var out strings.Builder
	err = o.replayAll(t.Context(), &out, []project{p})
	if err != nil || !strings.Contains(out.String(), "test skipped") || !strings.Contains(out.String(), "| Go | 1 | 1 | 1 | 0 | 0 | 3 | 0 | 0 |") {
		t.Errorf("got %v and\n%s", err, &out)
	}
	if chosen, err := os.ReadFile(filepath.Join(p.base, "sum.fixes.json")); !strings.Contains(string(chosen), "Fix the sum") {
		t.Errorf("it chose %s, %v", chosen, err)
	}
	if head, err := d.head(t.Context()); head != "main" {
		t.Errorf("the clone is left at %q, %v", head, err)
	}
}

func TestRustTestsAreSplitFromTheirSource(t *testing.T) {
	const module = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {}\n"
	c := commit{
		before: files{"src/lib.rs": "old\n" + module + "    #[test]\n    fn z() {}\n}\n"},
		after:  files{"src/lib.rs": "new\n" + module + "    #[test]\n    fn b() {}\n    #[test]\n    fn z() {}\n}\n"},
	}
	for want, got := range map[string]files{
		"new\n" + module + "    #[test]\n    fn z() {}\n}\n":                                            c.withoutTest(),
		"old\n" + module + "    #[test]\n    fn b() {}\n    #[test]\n    fn z() {}\n}\n":                c.withoutFix(),
		"old\n" + module + "    #[test]\n    #[ignore]\n    fn b() {}\n    #[test]\n    fn z() {}\n}\n": c.withTestsSkipped(),
	} {
		if got["src/lib.rs"] != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTargetsForProof(t *testing.T) {
	judged := func(v variant, state tasks.State, level tasks.Level) replay {
		return replay{variant: v, outcome: outcome{Task: tasks.Task{State: state, Proof: &tasks.Proof{Level: level}}}}
	}
	for name, c := range map[string]struct {
		replay
		right bool
	}{
		"whole, and proved but vetoed": {judged(variant{name: whole}, tasks.Vetoed, tasks.Proved), true},
		"whole, and only checked":      {judged(variant{name: whole}, tasks.Ready, tasks.Checked), false},
		"bad, and proved":              {judged(variant{}, tasks.Vetoed, tasks.Proved), false},
		"ready while nothing fails":    {judged(variant{}, tasks.Ready, tasks.Checked), true},
		"ready while a test fails":     {judged(variant{failing: true}, tasks.Ready, tasks.Checked), false},
	} {
		if miss, short := c.miss(), (replays{c.replay}).shortfall(); (miss == nil) != c.right || (short == nil) != c.right {
			t.Errorf("%s: got %v and %v", name, miss, short)
		}
	}
}
