package e2e

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
)

// TestScenarios plays the stories in testdata/scenarios, whose README gives the format.
func TestScenarios(t *testing.T) {
	playScenarios(t, nil)
}

// playScenarios gives each story a Postgres database, unless newDatabase is nil.
func playScenarios(t *testing.T, newDatabase func() (url string, err error)) {
	play(t, "../../../testdata/scenarios", newDatabase, func(*scenario) []string { return nil })
}

func play(t *testing.T, dir string, newDatabase func() (string, error), moreEnv func(*scenario) []string) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                dir,
		RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			err := setUpScenario(env, newDatabase)
			if err == nil {
				env.Vars = append(env.Vars, moreEnv(env.Values[scenarioKey{}].(*scenario))...)
			}
			return err
		},
		Condition: func(name string) (bool, error) {
			if name != "sqlite" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return newDatabase == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"squadls":   command((*scenario).squadls),
			"delegate":  command((*scenario).delegate),
			"await":     command((*scenario).await),
			"waits":     command((*scenario).waits),
			"shows":     command((*scenario).shows),
			"newest":    command((*scenario).newest),
			"held":      command((*scenario).held),
			"release":   command((*scenario).release),
			"sent":      command((*scenario).sent),
			"requests":  command((*scenario).requests),
			"counted":   command((*scenario).counted),
			"remember":  command((*scenario).remember),
			"untouched": command((*scenario).untouched),
			"appears":   command((*scenario).appears),
			"crash":     command((*scenario).crash),
			"follow":    command((*scenario).follow),
			"gone":      command((*scenario).gone),
			"image":     command((*scenario).image),
			"configure": command((*scenario).configure),
		},
	})
}

const scenarioPatience = 60 * time.Second

type scenario struct {
	bed        *testbed.Bed
	model      *scripted.Server
	remembered map[string]string
}

type scenarioKey struct{}

func command(run func(*scenario, *testscript.TestScript, bool, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		run(ts.Value(scenarioKey{}).(*scenario), ts, negated, args)
	}
}

func setUpScenario(env *testscript.Env, newDatabase func() (string, error)) (err error) {
	s := &scenario{}
	archive, err := testbed.ReadFiles(env.WorkDir)
	if err != nil {
		return err
	}
	if s.model, err = scripted.Start(below("model/", archive)); err != nil {
		return err
	}
	env.Defer(s.model.Close)
	if s.bed, err = testbed.New(context.Background(), binary, below("project/", archive)); err != nil {
		return err
	}
	env.Defer(func() {
		if err := s.bed.Close(); err != nil {
			env.T().Fatal(err)
		}
	})
	if newDatabase != nil {
		url, err := newDatabase()
		if err != nil {
			return err
		}
		s.bed.Env = append(s.bed.Env, "SQUADLS_DATABASE_URL="+url)
	}
	env.Values[scenarioKey{}] = s
	env.Cd = s.bed.Project
	env.Vars = append(slices.Clone(s.bed.Env), "WORK="+env.WorkDir, "BED="+s.bed.Dir, "SQUADLS="+binary, "AGENT="+os.Args[0],
		"OPENAI_URL="+s.model.URL(), "ANTHROPIC_URL="+s.model.AnthropicURL())
	if s.remembered, err = fingerprint(s.bed.Project); err != nil {
		return err
	}
	return s.bed.Configure(testbed.ScriptedConfig(s.model.URL()) + archive["config.toml"])
}

func below(folder string, archive map[string]string) map[string]string {
	files := map[string]string{}
	for path, text := range archive {
		if name, ok := strings.CutPrefix(path, folder); ok {
			files[name] = text
		}
	}
	return files
}

func (s *scenario) squadls(ts *testscript.TestScript, negated bool, args []string) {
	if err := ts.Exec(binary, args...); (err != nil) != negated {
		ts.Fatalf("squadls ended with: %v", err)
	}
}

func (s *scenario) delegate(ts *testscript.TestScript, _ bool, args []string) {
	s.squadls(ts, false, append([]string{"delegate", "--detach"}, args...))
	ts.Setenv("ID", strings.TrimSpace(ts.ReadFile("stdout")))
}

func (s *scenario) await(ts *testscript.TestScript, _ bool, args []string) {
	id := ts.Getenv("ID")
	s.squadls(ts, false, []string{"task", "log", id, "--follow"})
	s.squadls(ts, false, []string{"task", "show", id, "--json"})
	var task struct{ State string }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &task))
	if task.State != args[0] {
		ts.Fatalf("the task is %s, want %s", task.State, args[0])
	}
	s.squadls(ts, false, []string{"task", "show", id})
}

func (s *scenario) waits(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, "the task waits with "+args[0], func() bool {
		s.squadls(ts, false, []string{"task", "show", ts.Getenv("ID")})
		shown := ts.ReadFile("stdout")
		if regexp.MustCompile(`^Task \w+ is (failed|done|ready|vetoed)`).MatchString(shown) {
			ts.Fatalf("the task has stopped")
		}
		return strings.Contains(shown, " is waiting") && regexp.MustCompile(args[0]).MatchString(shown)
	})
}

func (s *scenario) shows(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, "the task shows "+args[0], func() bool {
		s.squadls(ts, false, []string{"task", "show", ts.Getenv("ID")})
		return regexp.MustCompile(args[0]).MatchString(ts.ReadFile("stdout"))
	})
}

func (s *scenario) newest(ts *testscript.TestScript, _ bool, _ []string) {
	s.squadls(ts, false, []string{"task", "list"})
	ts.Setenv("ID", strings.Fields(ts.ReadFile("stdout"))[0])
}

func (s *scenario) held(ts *testscript.TestScript, _ bool, args []string) {
	ctx, cancel := context.WithTimeout(context.Background(), scenarioPatience)
	defer cancel()
	count, err := strconv.Atoi(append(args, "1")[1])
	ts.Check(err)
	ts.Check(s.model.AwaitSeveralHeld(ctx, args[0], count))
}

func (s *scenario) release(_ *testscript.TestScript, _ bool, args []string) { s.model.Release(args[0]) }

func (s *scenario) follow(*testscript.TestScript, bool, []string) { s.model.FollowConversations(0) }

func (s *scenario) requestsOf(script string) (requests []scripted.Request) {
	for _, request := range s.model.Requests() {
		if request.Script == script {
			requests = append(requests, request)
		}
	}
	return requests
}

func (s *scenario) sent(ts *testscript.TestScript, negated bool, args []string) {
	requests := s.requestsOf(args[0])
	if len(requests) == 0 {
		ts.Fatalf("%s sent no request", args[0])
	}
	last := requests[len(requests)-1]
	if text := fmt.Sprint(last.Path, " ", last.Header, "\n", last.Body); regexp.MustCompile(args[1]).MatchString(text) == negated {
		ts.Fatalf("matching %q gave %v in:\n%s", args[1], negated, text)
	}
}

func (s *scenario) requests(ts *testscript.TestScript, _ bool, args []string) {
	if got := strconv.Itoa(len(s.requestsOf(args[0]))); got != args[1] {
		ts.Fatalf("%s sent %s requests, want %s", args[0], got, args[1])
	}
}

func (s *scenario) counted(ts *testscript.TestScript, _ bool, args []string) {
	s.squadls(ts, false, []string{"task", "show", ts.Getenv("ID"), "--json"})
	var task struct {
		Usage struct {
			Agents []struct {
				Agent       string
				InputTokens int
			}
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &task))
	got, want := 0, 0
	for _, use := range task.Usage.Agents {
		if use.Agent == args[0] {
			got += use.InputTokens
		}
	}
	for _, request := range slices.Concat(s.requestsOf(args[0]), s.requestsOf(args[0]+".review")) {
		want += request.InputTokens
	}
	if want == 0 || max(got-want, want-got) > want/100 {
		ts.Fatalf("%s is charged %d tokens in, and sent %d", args[0], got, want)
	}
}

func (s *scenario) configure(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(s.bed.Configure(os.Expand(ts.ReadFile(args[0]), ts.Getenv)))
}

func (s *scenario) remember(ts *testscript.TestScript, _ bool, _ []string) {
	var err error
	s.remembered, err = fingerprint(s.bed.Project)
	ts.Check(err)
}

func (s *scenario) untouched(ts *testscript.TestScript, _ bool, _ []string) {
	now, err := fingerprint(s.bed.Project)
	ts.Check(err)
	names := maps.Clone(now)
	maps.Copy(names, s.remembered)
	for name := range names {
		if now[name] != s.remembered[name] {
			ts.Fatalf("%s was %q and is %q", name, s.remembered[name], now[name])
		}
	}
}

// fingerprint describes everything in a folder, .git included.
func fingerprint(dir string) (map[string]string, error) {
	prints := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, _ := os.ReadFile(filepath.Join(dir, name)) // A folder has none.
		prints[name] = fmt.Sprintf("%v %v %x", info.Mode(), info.ModTime(), sha256.Sum256(data))
		return nil
	})
	return prints, err
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	deadline := time.After(scenarioPatience)
	for tick := time.Tick(5 * time.Millisecond); !holds(); {
		select {
		case <-tick:
		case <-deadline:
			ts.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (s *scenario) appears(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0]+" has text", func() bool {
		data, _ := os.ReadFile(ts.MkAbs(args[0]))
		return len(data) > 0
	})
}

func processIn(ts *testscript.TestScript, pidFile string) *os.Process {
	pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(pidFile)))
	ts.Check(err)
	process, err := os.FindProcess(pid)
	ts.Check(err)
	return process
}

func (s *scenario) gone(ts *testscript.TestScript, _ bool, args []string) {
	pid := strconv.Itoa(processIn(ts, args[0]).Pid)
	eventually(ts, "process "+pid+" is gone", func() bool {
		// A container may have nobody to reap an orphan, so a zombie counts as gone.
		state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		return len(state) == 0 || state[0] == 'Z'
	})
}

func (s *scenario) crash(ts *testscript.TestScript, _ bool, _ []string) {
	pidFiles, err := filepath.Glob(filepath.Join(s.bed.Home, "run", "*", "worker.pid"))
	if len(pidFiles) != 1 {
		ts.Check(errors.Join(err, fmt.Errorf("want one worker, found %v", pidFiles)))
	}
	ts.Check(processIn(ts, pidFiles[0]).Kill())
	s.gone(ts, false, pidFiles)
}
