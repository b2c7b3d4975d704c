package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
	"squadls/workspace/config"
)

var binary string

func TestMain(m *testing.M) {
	os.Exit(testbed.Run(m, &binary))
}

func load(t *testing.T, pattern string) []problem {
	t.Helper()
	problems, err := loadProblems("../../../testdata/eval", pattern)
	if err != nil {
		t.Fatal(err)
	}
	return problems
}

func TestGoProblems(t *testing.T) { checkProblems(t, "^go-") }

func checkProblems(t *testing.T, pattern string) {
	seen := map[runner]bool{}
	for _, p := range load(t, pattern) {
		t.Run(p.name, func(t *testing.T) {
			patches := map[string]bool{"": false, p.reference: true}
			if !seen[p.test] {
				seen[p.test], patches[earlyExit(p)] = true, false
			}
			for patch, want := range patches {
				passed, output, err := evaluation{binary: binary}.judge(t.Context(), p, patch)
				if err != nil || passed != want {
					t.Errorf("with the patch %q, passed = %v, want %v: %v\n%s", patch, passed, want, err, output)
				}
			}
		})
	}
}

// earlyExit returns a patch that ends the tests, with success, before any has run.
func earlyExit(p problem) string {
	name, text := "unittest.py", ""
	switch language, _, _ := strings.Cut(p.name, "-"); language {
	case "go":
		clause, _, _ := strings.Cut(p.hidden["hidden_test.go"], "\n")
		name, text = "exit.go", clause+`; import "os"; func init() { os.Exit(0) }`
	case "typescript":
		name = regexp.MustCompile(`"\./(\w+\.ts)"`).FindStringSubmatch(p.hidden["hidden.test.ts"])[1]
		return udiff.Unified("a/"+name, "b/"+name, p.project[name], "process.exit(0);\n"+p.project[name])
	}
	return udiff.Unified("/dev/null", "b/"+name, "", text+"\n")
}

func TestScoring(t *testing.T) {
	const (
		route = `squad_route {"agent": "Face", "task": "Do it"}`
		right = `file_edit {"path": "pages.go", "old": "total / size", "new": "(total + size - 1) / size"}`
		wrong = `file_edit {"path": "pages.go", "old": "total / size", "new": "total/size + 1"}` // The visible test passes.
		veto  = `!repeat submit_review {"approved": false, "comments": "No."}`
	)
	for name, c := range map[string]struct {
		team    team
		scripts map[string]string
		timeout time.Duration
		want    string // ended, solved and wrongly approved
	}{
		"solved":            {squad, map[string]string{"Hannibal": route, "Face": right}, time.Minute, `ready, proved +1/1 +0/1`},
		"wrongly approved":  {squad, map[string]string{"Hannibal": route, "Face": wrong}, time.Minute, `ready, proved +0/1 +1/1`},
		"caught in review":  {squad, map[string]string{"Hannibal": route, "Face": wrong, "*.review": veto}, time.Minute, `vetoed, proved +0/1 +0/1`},
		"wrongly vetoed":    {squad, map[string]string{"Hannibal": route, "Face": right, "*.review": veto}, time.Minute, `vetoed\*, proved +0/1 +0/1`},
		"alone, no review":  {solo, map[string]string{"*": wrong, "*.review": veto}, time.Minute, `ready, proved +0/1 +1/1`},
		"asks, and goes on": {solo, map[string]string{"*": `ask_user {"question": "Sure?"}` + "\n" + right}, time.Minute, `ready, proved +1/1 +0/1`},
		"leaves odd files":  {solo, map[string]string{"*": `shell {"command": "printf 'a\\0' > 'a[1].bin'; : > empty; ln -s empty link; chmod +x go.mod"}` + "\n" + right}, time.Minute, `ready, proved +1/1 +0/1`},
		"best of two":       {withAttempts([]team{solo}, 2)[1], map[string]string{"*": right}, time.Minute, `ready, proved +1/1 +0/1`},
		"out of time":       {solo, map[string]string{"*": "!hold for-ever"}, time.Nanosecond, `timed out +0/1 +0/1`},
	} {
		t.Run(name, func(t *testing.T) {
			model := useScripted(t, c.scripts)
			e := evaluation{binary: binary, model: "scripted/test", teams: []team{c.team}, timeout: c.timeout, turns: 30, transcripts: t.TempDir()}
			var table strings.Builder
			if err := e.run(t.Context(), &table, load(t, "go-pages")); err != nil {
				t.Fatal(err)
			}
			_, counts, _ := strings.Cut(c.want, " +")
			if !regexp.MustCompile(`(?s)go-pages +` + c.team.String() + ` +` + c.want + `.*total +\S+ +` + counts).MatchString(table.String()) {
				t.Errorf("want %s in:\n%s", c.want, &table)
			}
			if c.timeout == time.Minute {
				checkTokens(t, table.String(), model.Requests())
			}
			for _, request := range model.Requests() {
				if strings.Contains(request.Body, "TestHidden") {
					t.Errorf("%s saw the hidden tests", request.Script)
				}
			}
			kept, err := os.ReadFile(filepath.Join(e.transcripts, "go-pages."+c.team.String()+".txt"))
			if err != nil || c.timeout == time.Minute && !strings.Contains(string(kept), `file_edit {"path"`) {
				t.Errorf("the transcript lacks the edit: %v\n%s", err, kept)
			}
		})
	}
}

// checkTokens compares a table's total with the scripted model's own counts. Its replies are short.
func checkTokens(t *testing.T, table string, requests []scripted.Request) {
	fields := strings.Fields(table)
	output, err := strconv.Atoi(strings.ReplaceAll(fields[len(fields)-2], ",", ""))
	for _, request := range requests {
		output -= len(request.Body)/4 + 1
	}
	if err != nil || output < len(requests) || output > 40*len(requests) {
		t.Errorf("the total leaves %d tokens for %d replies: %v\n%s", output, len(requests), err, table)
	}
}

func TestAModelThatNeverAnswersGetsNoScore(t *testing.T) {
	useScripted(t, map[string]string{"*": "!status 401"})
	e := evaluation{binary: binary, model: "scripted/test", teams: []team{solo}, timeout: time.Minute, turns: 1}
	if err := e.run(t.Context(), io.Discard, load(t, "go-pages")); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("got the error %v, want the server's refusal", err)
	}
}

// useScripted makes a scripted model the provider of a user's own config.
func useScripted(t *testing.T, scripts map[string]string) *scripted.Server {
	model, err := scripted.Start(scripts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(model.Close)
	home := t.TempDir()
	t.Setenv("SQUADLS_HOME", home)
	if err := os.WriteFile(config.HomeFile(home), []byte(testbed.ScriptedConfig(model.URL())), 0o600); err != nil {
		t.Fatal(err)
	}
	return model
}
