package proof

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"squadls/squads/internal/change"
	"squadls/squads/internal/testreport"
	"squadls/squads/tasks"
)

// A script says what each run of each version reports, and its last run repeats. A run is words:
// a test that passes, -fails or ~skips; !suite, which does not compile; exit, for a failure of the
// command alone; plain, for no runner; doubtful; hangs; and crash, outside any test. && starts a later stage, and suite:name names a suite.
type script struct {
	base, change, newTests, usersTests, recalled string
	diffAlone                                    string // the change's, if empty

	mu         sync.Mutex
	counts     map[VersionKind]int
	remembered bool
}

func (s *script) Run(ctx context.Context, v Version) (Run, error) { return s.RunAside(ctx, v) }

func (s *script) RunAside(ctx context.Context, v Version) (Run, error) {
	s.mu.Lock()
	runs := strings.Split(map[VersionKind]string{Base: s.base, Change: s.change, NewTests: s.newTests, UsersTests: s.usersTests, DiffAlone: cmp.Or(s.diffAlone, s.change)}[v.Kind], "|")
	s.counts[v.Kind]++
	words, rest, hasStages := strings.Cut(runs[min(s.counts[v.Kind], len(runs))-1], "&&")
	run := runOf(words)
	if wentOn := v.GoesOn && !run.Outcome.OK(); hasStages && (wentOn || run.Outcome.OK()) {
		run = runOf(words + rest)
		run.Report.WentOn, run.Outcome.ExitCode = wentOn, strings.Count(rest, "exit")
	}
	s.mu.Unlock()
	if run.Outcome.TimedOut {
		ctx, cancel := v.Bound(ctx)
		defer cancel()
		<-ctx.Done()
	}
	return run, nil
}

func (s *script) Recall() (Run, bool) { return runOf(s.recalled), s.recalled != "" }
func (s *script) Remember(Run)        { s.remembered = true }

func runOf(words string) (r Run) {
	r.Report.Runners = []string{"runner"}
	for word := range strings.FieldsSeq(words) {
		switch status := map[byte]testreport.Status{'-': failed, '~': skipped}[word[0]]; {
		case word == "plain":
			r.Report.Runners = nil
		case word == "doubtful":
			r.Doubtful = true
		case word == "crash":
			r.Outcome.ExitCode, r.Report.Tests = 1, append(r.Report.Tests, test{Suite: "src", Name: testreport.OutsideTests, Status: failed})
		case word == "hangs":
			r.Outcome.TimedOut = true
		case word == "exit":
			r.Outcome.ExitCode = 1
		case word[0] == '!':
			r.Outcome.ExitCode, r.Report.Unbuilt = 1, append(r.Report.Unbuilt, testreport.Unbuilt{Suite: word[1:], Path: word[1:]})
		default:
			suite, name, hasSuite := strings.Cut(strings.TrimLeft(word, "-~"), ":")
			if !hasSuite {
				suite, name = "src", suite
			}
			r.Report.Tests = append(r.Report.Tests, test{Suite: suite, Name: name, Status: cmp.Or(status, passed)})
			if status == failed {
				r.Outcome.ExitCode = 1
			}
		}
	}
	return r
}

func text(s string) change.Version { return change.Version{Mode: change.Regular, Data: []byte(s)} }

var (
	code     = change.File{Path: "src/a.go", Before: text("old\n"), After: text("new\n")}
	newFile  = change.File{Path: "src/b_test.go", After: text("N\n")}
	editFile = change.File{Path: "src/a_test.go", Before: text("A B\n"), After: text("A B N\n")}
)

func (s *script) prove(t rapid.TB, files ...change.File) Result {
	s.counts = map[VersionKind]int{}
	p := New(context.Background(), s, "check")
	p.limit.least = 0
	defer p.Close()
	result, err := p.Prove(context.Background(), files)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return result
}

func TestProve(t *testing.T) {
	both, rewritten := []change.File{code, newFile}, []change.File{code, editFile}
	for name, c := range map[string]struct {
		*script
		files []change.File
		want  string
	}{
		"a new test":                  {&script{base: "A B", change: "A B N", newTests: "A B -N"}, both, "proved: N fails without this change and passes with it; 2 others still pass"},
		"types are checked first":     {&script{base: "A", change: "A N", newTests: "plain exit"}, both, "proved: N does not compile or load without this change, and passes with it; 1 other still passes"},
		"a test that came first":      {&script{base: "!src", change: "A"}, nil, "proved: A does not compile or load without this change, and passes with it"},
		"a new test that fails":       {&script{base: "A", change: "A -N", newTests: "A -N"}, both, "failed: N fails with this change"},
		"a linter after red tests":    {&script{base: "A -B", change: "A B exit"}, nil, "failed: this change breaks check"},
		"a linter that was red":       {&script{base: "A exit", change: "A exit"}, nil, "failed: the check (check) fails with this change and without it, in a way that cannot be compared"},
		"another suite is unbuilt":    {&script{base: "A !other", change: "A !other"}, nil, "checked: 1 test passes, and none needs this change; the build of other still fails, as without it"},
		"this suite is unbuilt":       {&script{base: "A !src", change: "A !src"}, nil, "failed: the check (check) fails with this change and without it, in a way that cannot be compared"},
		"a red test ends the run":     {&script{base: "-A B", change: "-A"}, nil, "failed: this change breaks B; A still fails, as without it"},
		"flaky on the base":           {&script{base: "-A B|A B", change: "A B"}, nil, "checked: 2 tests pass, and none needs this change; A is flaky"},
		"flaky beside new tests":      {&script{base: "X", change: "X N", newTests: "-X N|X N"}, both, "checked: 2 tests pass, and none needs this change; X is flaky"},
		"a new test hangs":            {&script{base: "A", change: "A N", newTests: "A -N hangs"}, both, "proved: N fails without this change and passes with it; 1 other still passes"},
		"the base is only slow":       {&script{base: "plain hangs", change: "A"}, nil, "checked: 1 test passes, and none needs this change"},
		"a stage behind a red test":   {&script{base: "-A B && C", change: "-A B && -C"}, nil, "failed: this change breaks C; A still fails, as without it"},
		"a linter behind one":         {&script{base: "-A B &&", change: "-A B && exit"}, nil, "failed: this change breaks check; A still fails, as without it"},
		"a red test behind one":       {&script{base: "-A && -C", change: "A -C &&"}, nil, "proved: A fails without this change and passes with it; C still fails, as without it"},
		"one of the first tests goes": {&script{base: "!src", change: "A", newTests: "!src", usersTests: "A -B"}, rewritten, "proved: A does not compile or load without this change, and passes with it; B was deleted, skipped or rewritten"},
		"only the folder is fixed":    {&script{base: "-A B", change: "A B", diffAlone: "-A B"}, nil, "checked: 2 tests pass, and none needs this change"},
		"tests are moved":             {&script{base: "old:A", change: "new:A", newTests: "!new", usersTests: "old:A"}, rewritten, "checked: 1 test passes, and none needs this change"},
		"a red test is moved":         {&script{base: "-A B", change: "new:B -new:A", newTests: "new:B -new:A", usersTests: "-A B"}, rewritten, "checked: 1 test passes, and none needs this change; A still fails, as without it"},
		"a new test crashes":          {&script{base: "A", change: "A N", newTests: "A crash"}, both, "proved: N fails without this change and passes with it; 1 other still passes"},
		"a crash is mended":           {&script{base: "A crash", change: "A"}, nil, "checked: 1 test passes, and none needs this change"},
		"a crash by chance":           {&script{base: "A", change: "A crash|A"}, nil, "checked: 1 test passes, and none needs this change; (outside any test) is flaky"},
		"a random name":               {&script{base: "A r1|A r2", change: "A r3"}, nil, "checked: 2 tests pass, and none needs this change"},
		"a random name, and a red":    {&script{base: "-A r1|-A r2", change: "-A r3"}, nil, "checked: 1 test passes, and none needs this change; A still fails, as without it"},
		"skipped by the code":         {&script{base: "A B", change: "A ~B"}, nil, "checked: 1 test passes, and none needs this change; B was deleted, skipped or rewritten"},
		"the runner is gone":          {&script{base: "A", change: "plain", newTests: "plain", usersTests: "A"}, rewritten, "unchecked: the check (check) ran no test; A was deleted, skipped or rewritten"},
		"a rename":                    {&script{base: "A", change: "A", newTests: "!src", usersTests: "!src"}, rewritten, "checked: 1 test passes, and none needs this change; a test in src was deleted, skipped or rewritten"},
		"a red test is rewritten":     {&script{base: "-A", change: "A", newTests: "A", usersTests: "-A"}, rewritten, "checked: 1 test passes, and none needs this change; A was deleted, skipped or rewritten"},
		"a new dependency":            {&script{base: "A", change: "A N", newTests: "!src doubtful|A N", usersTests: "!src doubtful|A"}, rewritten, "checked: 2 tests pass, and none needs this change"},
		"a base without consent":      {&script{base: "-A doubtful|A", change: "-A"}, nil, "failed: this change breaks A"},
		"the machine has changed":     {&script{recalled: "A B", base: "A -B", change: "A -B"}, nil, "checked: 1 test passes, and none needs this change; B still fails, as without it"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.files == nil {
				c.files = []change.File{code}
			}
			if got := c.prove(t, c.files...).Proof; got.String() != c.want {
				t.Errorf("got  %s\nwant %s", &got, c.want)
			}
		})
	}
}

func TestTheUsualChangeRunsEachVersionOnce(t *testing.T) {
	s := &script{recalled: "A B", change: "A B N", newTests: "A B -N", usersTests: "A B"}
	if s.prove(t, code, editFile); fmt.Sprint(s.counts) != fmt.Sprint(map[VersionKind]int{Change: 1, NewTests: 1, UsersTests: 1}) {
		t.Errorf("it ran %v", s.counts)
	}
}

func TestOnlyAGreenBaseIsRemembered(t *testing.T) {
	for base, want := range map[string]bool{"A": true, "-A": false, "A exit": false} {
		s := &script{base: base, change: "A"}
		if s.prove(t, code); s.remembered != want {
			t.Errorf("%s: remembered is %t", base, s.remembered)
		}
	}
}

// Whatever the other runs say, a test that passed and no longer does is never let through unseen, and a proof has a witness.
func TestNothingIsLostInSilence(t *testing.T) {
	run := rapid.Custom(func(t *rapid.T) (words string) {
		for _, name := range []string{"A", "B", "N"} {
			words += rapid.SampledFrom([]string{"", " " + name, " " + name, " -" + name, " ~" + name}).Draw(t, name)
		}
		return words + rapid.SampledFrom([]string{"", "", "", " exit", " !other"}).Draw(t, "rest")
	})
	rapid.Check(t, func(t *rapid.T) {
		s := &script{base: run.Draw(t, "base"), change: run.Draw(t, "change"), newTests: run.Draw(t, "new"), usersTests: run.Draw(t, "users")}
		p := s.prove(t, rapid.SliceOfNDistinct(rapid.SampledFrom([]change.File{code, newFile, editFile}), 1, 3, func(f change.File) string { return f.Path }).Draw(t, "files")...).Proof
		has := func(run, word string) bool { return slices.Contains(strings.Fields(run), word) }
		for _, name := range []string{"A", "B", "N"} {
			isHeld := p.Is(tasks.Disproved) || slices.Contains(p.ChangedTests, name) && len(p.ChangedFiles) > 0
			if has(s.base, name) && !has(s.change, name) && !isHeld || has(s.change, "-"+name) && !has(s.base, "-"+name) && !p.Is(tasks.Disproved) {
				t.Fatalf("%s is let through: %s", name, &p)
			}
			if slices.Contains(p.Fixed, name) && (!has(s.change, name) || !has(s.base, "-"+name) && has(s.newTests, name)) {
				t.Fatalf("%s is no witness: %s", name, &p)
			}
		}
	})
}
