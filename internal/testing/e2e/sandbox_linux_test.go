package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"squadls/internal/process"
	"squadls/internal/sandbox"
	"squadls/internal/testing/need"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

// A sandboxScene has the probe on its PATH, and a proxy of the user's that stands for all hosts.
// Their names end in .onion, which is never looked up.
type sandboxScene struct {
	*scene
	mu      sync.Mutex
	reached []string
}

func newSandboxScene(t *testing.T, script string, files map[string]string) *sandboxScene {
	if err := sandbox.Holds(); err != nil {
		need.Lacking(t, err)
	}
	s := &sandboxScene{scene: newScene(t, script, files)}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.reached = append(s.reached, r.Host)
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else if r.Method != http.MethodConnect {
			_, _ = io.WriteString(w, "hello from "+r.Host)
		}
	}))
	t.Cleanup(upstream.Close)
	s.Env = append(s.Env, "HTTP_PROXY="+upstream.URL, "HTTPS_PROXY="+upstream.URL)
	self, err := os.Executable()
	s.must(err)
	s.program("probe", `exec "$(dirname "$0")/tests" act-as-probe "$@"`)
	s.must(os.Symlink(self, s.inBed("programs/tests")))
	s.addToPath(s.inBed("programs"))
	return s
}

func (s *sandboxScene) inBed(name string) string { return filepath.Join(s.Dir, name) }

func (s *sandboxScene) program(name, script string) {
	s.save(s.inBed("programs/"+name), "#!/bin/sh\n"+script+"\n")
	s.must(os.Chmod(s.inBed("programs/"+name), 0o700))
}

func (s *sandboxScene) addToPath(dirs string) {
	s.Env = append(s.Env, "PATH="+dirs+":"+process.Getenv(s.Env, "PATH"))
}

// configure starts in the table of the policy.
func (s *sandboxScene) configure(toml string) {
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "[policy]\n" + toml + "\n"))
}

// answers waits for a question that has some parts.
func (s *sandboxScene) answers(id, answer string, parts ...string) {
	s.t.Helper()
	wantText(s.t, s.reaches(id, tasks.Waiting).Question.Text, parts...)
	s.mustRun("task", "answer", id, answer)
}

func (s *sandboxScene) wantReached(hosts ...string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.reached, hosts) {
		s.t.Errorf("%q were reached; want %q", s.reached, hosts)
	}
}

// results returns what Face has been told by its tools.
func (s *sandboxScene) results() (text string) {
	for _, request := range s.model.Requests() {
		if request.Script == "Face" {
			text = request.Body
		}
	}
	return strings.ReplaceAll(text, `\"`, `"`)
}

func shells(commands ...string) (script string) {
	for _, command := range commands {
		script += fmt.Sprintf("shell {\"command\": %q}\n", command)
	}
	return script
}

func (s *sandboxScene) start() (id string) { return s.delegate("--agent", "Face", "Look around") }

func TestOtherHostsAreAskedAbout(t *testing.T) {
	script := shells("probe get http://a.onion/", "probe get http://a.onion/again", "probe get http://b.onion/", "probe get http://b.onion/2", "probe get http://listed.onion/")
	s := newSandboxScene(t, script+"say Done.\n"+shells("probe get http://a.onion/later"), nil)
	s.configure("hosts = ['...', 'LISTED.onion']")
	id := s.start()
	s.answers(id, "allow", "reach a.onion?", "| probe get http://a.onion/")
	s.answers(id, "always", "a.onion/again")
	s.answers(id, "deny: use the mirror", "b.onion")
	s.reaches(id, tasks.Done)
	wantText(t, s.results(), "hello from a.onion", `they said "use the mirror"`, `hosts = ["...", "b.onion"]`)
	wantText(t, s.mustRun("task", "log", id), `hosts = ["...", "b.onion"]`)
	s.wantReached("a.onion", "a.onion", "listed.onion")

	s.reaches(s.start(), tasks.Done)
	doctor, _ := s.run("doctor")
	wantText(t, doctor, "holds: commands reach only their own servers", "always allowed in this project", "a.onion")
}

func TestTheCheckAsksSoThatTasksNeedNot(t *testing.T) {
	s := newSandboxScene(t, shells("echo x >changed"), nil)
	s.configure("[tasks]\ncheck = 'probe get http://a.onion/'")
	var trial tasks.Trial
	w := s.window(s.Project)
	w.call("squadls/check", nil, &trial)
	wantText(t, w.awaitMessage("reach a.onion?"), "| probe get")
	s.wantReached()

	w.editor.Button = "Always allow in this project"
	w.call("squadls/check", nil, &trial)
	s.wantReached("a.onion")
	s.reaches(s.start(), tasks.Ready)
}

func TestACheckThatGaveUpWaitingIsRunAgain(t *testing.T) {
	s := newSandboxScene(t, shells("echo x >changed"), nil)
	s.configure(fmt.Sprintf("writable = ['...', %[1]q]\n[tasks]\ncheck = 'probe get http://a.onion/ 1s || { echo x >%[1]s/failed; false; }'", s.inBed("results")))
	id := s.start()
	s.until("the check gives up", func() bool { _, err := os.Stat(s.inBed("results/failed")); return err == nil })
	s.answers(id, "allow", "a.onion")
	if task := s.reaches(id, tasks.Ready); !task.Check.Passed || task.Warns(tasks.CheckWarning) {
		t.Errorf("got %+v", task)
	}
}

func TestAQuestionGoesWithItsCommand(t *testing.T) {
	s := newSandboxScene(t, shells("env -i setsid sleep 987 & echo $! >$TMPDIR/daemon; probe get http://a.onion/"), nil)
	id := s.start()
	s.reaches(id, tasks.Waiting)
	pid, err := os.ReadFile(filepath.Join(s.workFolders()[0], "tmp/daemon"))
	s.must(err)
	s.must(syscall.Kill(s.workerPID(), syscall.SIGKILL))
	s.until("the daemon ends", func() bool { _, err := os.Stat("/proc/" + strings.TrimSpace(string(pid))); return err != nil })
	s.reaches(id, tasks.Done)
	wantText(t, s.results(), "interrupted by a restart")
	s.wantReached()
}

func TestRegistriesComeFromTheUsersToolchains(t *testing.T) {
	s := newSandboxScene(t, shells("probe get http://scoped.onion/", "probe get http://files.onion/", "probe get http://project.onion/"),
		map[string]string{"package.json": "{}", ".npmrc": "registry=http://project.onion/\n"})
	s.save(s.inBed("user/.npmrc"), "@own:registry=http://scoped.onion/\n")
	s.program("npm", "test -e .npmrc && probe get http://project.onion/; probe get http://default.onion/?to=http://files.onion/")
	id := s.start()
	s.answers(id, "deny", "project.onion")
	s.reaches(id, tasks.Done)
	s.wantReached("scoped.onion", "default.onion", "files.onion", "files.onion")
}

func TestWebFetchFollowsTheSameRules(t *testing.T) {
	own := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the user's server was reached") }))
	defer own.Close()
	var script string
	for _, url := range []string{"http://docs.onion/other", "http://docs.onion/?to=http://b.onion/", "http://docs.onion/?to=" + own.URL} {
		script += fmt.Sprintf("web_fetch {\"url\": %q}\n", url)
	}
	s := newSandboxScene(t, script+shells("probe get http://docs.onion/"), nil)
	id := s.delegate("--agent", "Face", "Do as http://docs.onion/page says.")
	s.answers(id, "deny", "reach b.onion?", "web_fetch")
	s.answers(id, "deny", "reach docs.onion?", "probe get")
	s.reaches(id, tasks.Done)
	wantText(t, s.results(), "hello from docs.onion", "b.onion has not been allowed", "has no way to "+own.Listener.Addr().String())
	s.wantReached("docs.onion", "docs.onion", "docs.onion")
}

// Each refusal names a line, and that line is enough.
func TestARefusalTeaches(t *testing.T) {
	s := newSandboxScene(t, "", nil)
	server, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	defer server.Close()
	socket, err := net.Listen("unix", s.inBed("user/docker.sock"))
	s.must(err)
	defer socket.Close()
	s.save(s.inBed("user/data/file"), "")
	s.save(s.inBed("user/out/keep"), "")
	s.save(s.inBed("user/.npmrc"), "//a.onion/:_authToken=made-up\n")
	s.Env = append(s.Env, "APP_MODE=test")
	check := fmt.Sprintf(`failed=0; try() { "$@" || failed=1; }
try cat %[1]s/data/file; try touch %[1]s/out/new; try probe send tcp %[2]s; try probe send unix %[1]s/docker.sock
try probe send udp %[2]s; try sh -c ': ${APP_MODE:?}'; try sh -c 'grep -q made-up ~/.npmrc || { echo E401; false; }'; exit $failed`, s.inBed("user"), server.Addr())
	lines := []string{
		`readable = ["...", "~/data/file"]`, `writable = ["...", "~/out"]`, fmt.Sprintf(`hosts = ["...", "%s"]`, server.Addr()),
		`sockets = ["...", "~/docker.sock"]`, `env = ["...", "APP_MODE"]`, `readable = ["...", "~/.npmrc"]`,
	}
	setUp := func(policy string) tasks.Task {
		s.configure(policy + "\n[tasks]\nsetup = '''" + check + "'''")
		return s.reaches(s.start(), tasks.Done)
	}
	wantText(t, fmt.Sprint(setUp("").Warnings), lines...)
	wantText(t, s.results(), append(slices.Clip(lines), `"udp:localhost"`)...)
	lines[2] = strings.Replace(lines[2], "]", `, "udp:localhost"]`, 1)
	if task := setUp(strings.Join(lines[1:5], "\n") + "\n" + `readable = ["...", "~/data/file", "~/.npmrc"]`); task.Warns(tasks.SetupWarning) || task.Warns(tasks.SandboxWarning) {
		t.Errorf("got %v", task.Warnings)
	}
}

func TestCommandsAreStoppedAtTheLimits(t *testing.T) {
	for key, command := range map[string]string{
		"max_memory_mb = 50": "head -c 200000000 /dev/zero | tail | sleep 50",
		"max_processes = 20": "for i in $(seq 40); do setsid sleep 50 & done; wait",
		"max_disk_mb = 100":  "for i in $(seq 100); do head -c 20000000 /dev/zero >$TMPDIR/$i; sleep 0.05; done; sleep 50",
	} {
		t.Run(key, func(t *testing.T) {
			s := newSandboxScene(t, shells(command), nil)
			s.configure(key)
			s.reaches(s.start(), tasks.Done)
			wantText(t, s.results(), "stopped at the sandbox's limit", "policy."+strings.Fields(key)[0], "exit status 137")
		})
	}
}

func TestWithNoSandboxCommandsWaitForApproval(t *testing.T) {
	s := newSandboxScene(t, strings.Repeat(shells(`echo "[$STRIPE]" | tee changed`)+"say Done.\n", 3), nil)
	s.Env = append(s.Env, "SQUADLS_LANDLOCK_LEVEL=1", "STRIPE=made-up")
	s.configure("[tasks]\nsetup = 'echo setting up'\ncheck = 'echo checking'")
	doctor, _ := s.run("doctor")
	wantText(t, doctor, "does not hold", "too old", "wait for your approval")

	id := s.start()
	s.answers(id, "deny", "There is no sandbox", "| echo setting up")
	s.answers(id, "allow", "tee changed")
	s.answers(id, "deny", "echo checking")
	wantText(t, s.reaches(id, tasks.Ready).Proof.Summary, "unchecked", "the check (echo checking) was not run", "not been allowed")
	wantText(t, s.results(), `[]\n[exit status 0]`)

	id = s.start()
	s.answers(id, "always", "echo setting up")
	s.reaches(id, tasks.Ready)
	if task := s.reaches(s.start(), tasks.Ready); !task.Check.Passed {
		t.Errorf("got %+v", task)
	}
}

func TestAChangeToWhatRunsUnconfinedIsPointedOut(t *testing.T) {
	s := newSandboxScene(t, shells("echo true | tee -a scripts/hook.sh >other.sh"), map[string]string{"scripts/hook.sh": "true\n"})
	s.configure("[[hooks]]\nwhen = 'pre'\ntools = ['github']\ncommand = ['sh', '-c', 'exec sh ./scripts/hook.sh']")
	if warning := s.reaches(s.start(), tasks.Ready).Warnings[0]; warning.Kind != tasks.UnconfinedWarning || !strings.HasSuffix(warning.Message, ": scripts/hook.sh") {
		t.Errorf("got %v", warning)
	}
}
