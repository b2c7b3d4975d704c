//go:build servers

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

// A fleet is a laptop whose project has a remote, and whose tasks go to a queue.
type fleet struct {
	*scene
	server   *postgres
	database string
	// workerConfig is added to that of each new worker.
	workerConfig string
}

func newFleet(t *testing.T, script string, files map[string]string, tasksTable string) *fleet {
	t.Helper()
	return newScene(t, script, files).withFleet(tasksTable)
}

func (s *scene) withFleet(tasksTable string) *fleet {
	s.t.Helper()
	f := &fleet{scene: s, server: startPostgres(s.t)}
	var err error
	f.database, err = f.server.newDatabase()
	f.must(err)
	// The laptop has no model: the workers' is the one that counts.
	f.must(f.Configure(fmt.Sprintf("[database]\nurl = %q\n[tasks]\nqueue = \"team\"\n%s", f.database, tasksTable)))
	f.git("init", "--quiet", "--bare", "../remote.git")
	f.git("remote", "add", "origin", filepath.Join(f.Dir, "remote.git"))
	f.git("push", "--quiet", "origin", "main")
	return f
}

// A member is a fleet's worker, with a home of its own.
type member struct {
	*exec.Cmd
	t      testing.TB
	home   string
	health string
	log    chan map[string]any
}

func (f *fleet) addWorker() *member {
	f.t.Helper()
	bed := newBed(f.t, nil)
	bed.Binary = f.Binary
	f.must(bed.Configure(testbed.ScriptedConfig(f.model.URL()) + fmt.Sprintf("[database]\nurl = %q\n", f.database) + f.workerConfig))
	m := &member{t: f.t, home: bed.Home, log: make(chan map[string]any, 10_000)}
	m.Cmd = bed.Command(context.Background(), "worker", "--queue", "team", "--health-addr", "127.0.0.1:0")
	output, err := m.StderrPipe()
	f.must(err)
	f.must(m.Start())
	f.t.Cleanup(func() {
		_ = m.Process.Kill()
		_ = m.Wait()
	})
	go func() {
		defer close(m.log)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			entry := map[string]any{"msg": "NOT JSON: " + lines.Text()}
			_ = json.Unmarshal(lines.Bytes(), &entry)
			m.log <- entry
		}
	}()
	m.health = fmt.Sprintf("http://%s/healthz", m.await("serving /healthz")["address"])
	m.await("started")
	return m
}

// await reads the worker's log up to a message.
func (m *member) await(message string) map[string]any {
	m.t.Helper()
	for deadline := time.After(scenarioPatience); ; {
		select {
		case entry, open := <-m.log:
			if m.t.Log(entry); !open || strings.HasPrefix(entry["msg"].(string), "NOT JSON") {
				m.t.Fatalf("the worker did not log %q", message)
			}
			if entry["msg"] == message {
				return entry
			}
		case <-deadline:
			m.t.Fatalf("gave up waiting for the worker to log %q", message)
		}
	}
}

func (m *member) wantHealth(status int) {
	m.t.Helper()
	response, err := http.Get(m.health)
	if err != nil {
		m.t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != status {
		m.t.Fatalf("/healthz gave %d, want %d", response.StatusCode, status)
	}
}

func TestPostgresTaskMovesToAnotherWorker(t *testing.T) {
	f := newFleet(t, `shell {"command":"echo once >> count; cat unpushed untracked local.cfg > seen; grep -c 'timeout = 11' limits.js >> seen; ls .env >> seen"}
file_ops {"operation":"write","path":"build/kept","content":"ignored, but meant\n"}
!hold midway
`+raiseRetries, map[string]string{"limits.js": limits, ".gitignore": "build/\ndeps\nlocal.cfg\n"},
		"copy = [\"local.cfg\"]\nsetup = \"touch deps\"\ncheck = \"test -e deps -a -e build/kept\"\n")
	for _, name := range []string{"unpushed", "untracked", "local.cfg", ".env"} {
		f.must(os.WriteFile(f.path(name), []byte(name+"\n"), 0o600))
	}
	f.git("add", "unpushed")
	f.git("commit", "--quiet", "--message=Not pushed")
	w := f.editing()
	w.edit("timeout = 10", "timeout = 11")

	task := w.onTask("delegate", object{"instruction": "Raise the retries"})
	if !slices.ContainsFunc(task.Warnings, func(w tasks.Warning) bool { return w.Kind == "queue" }) {
		t.Errorf("with no worker, the warnings are %v", task.Warnings)
	}
	first := f.addWorker()
	first.wantHealth(http.StatusOK)
	w.awaitHeld("midway")
	second := f.addWorker()
	f.must(first.Process.Kill())
	f.must(os.RemoveAll(first.home))
	second.await("claimed a task")

	if ready := w.awaitTask(tasks.Ready); ready.Check == nil || !ready.Check.Passed || len(ready.Warnings) > 0 {
		t.Fatalf("got %+v", ready)
	}
	// Only the request that was cut short is made again.
	if got := f.countRequests("Face"); got != 5 {
		t.Errorf("Face made %d requests, want 5", got)
	}
	w.onTask("accept", object{"id": task.ID})
	w.wantBuffer(strings.NewReplacer("= 3", "= 5", "= 10", "= 11").Replace(limits))
	f.wantDisk("count", "once\n")
	f.wantDisk("seen", "unpushed\nuntracked\nlocal.cfg\n1\n")
	f.wantDisk("build/kept", "ignored, but meant\n")
}

func TestPostgresAttachmentsReachTheWorker(t *testing.T) {
	f := newFleet(t, raiseRetries+"\nsay It is so already.", nil, "")
	shot, notes := f.outside("shot.png", blankPNG(4, 3)), f.outside("notes", []byte("from outside"))
	id := f.delegate("--agent", "Face", "Raise the retries", "--file", shot, "--file", notes)
	f.must(os.Remove(shot))
	f.addWorker()
	f.reaches(id, tasks.Ready)
	f.mustRun("task", "accept", id)
	f.mustRun("task", "revise", id, "Look again") // The follow-up gets a copy of them.
	wantText(t, f.sentToFace(), "data:image/png;base64,")
	wantText(t, f.sentToFace(), "from outside")
}

func TestPostgresConflictingWorkReachesTheUser(t *testing.T) {
	f := newFleet(t, `shell {"command":"echo theirs > notes"}`+"\nsay Written.\nsay Looked.", nil, "")
	f.addWorker()
	id := f.reaches(f.delegate("--agent", "Face", "Write"), tasks.Ready).ID
	f.must(os.WriteFile(f.path("notes"), []byte("mine\n"), 0o600))
	f.mustRun("task", "revise", id, "Again")
	wantText(t, f.mustRun("task", "show", id), "kept in $SQUADLS_HOME/tasks/"+id+"/conflicts")
	if kept, err := os.ReadFile(filepath.Join(f.Home, "tasks", id, "conflicts", "1", "notes")); string(kept) != "theirs\n" {
		t.Errorf("got %q, %v", kept, err)
	}
}

func TestPostgresWorkerThatWakesDoesNoMore(t *testing.T) {
	f := newFleet(t, "!hold asleep\n!repeat say Looked.", nil, "")
	w := f.editing()
	sleeper := f.addWorker()
	task := w.onTask("delegate", object{"instruction": "Look", "agent": "Face"})
	w.awaitHeld("asleep")
	f.must(sleeper.Process.Signal(syscall.SIGSTOP))
	f.model.Release("asleep") // Its reply waits for it.
	adopter := f.addWorker().await("claimed a task")["worker"]
	w.awaitTask(tasks.Done)

	var before, after struct{ Events []tasks.Event }
	w.call("squadls/tasks/events", object{"id": task.ID}, &before)
	f.must(sleeper.Process.Signal(syscall.SIGCONT))
	sleeper.await("started") // under a new name
	w.call("squadls/tasks/events", object{"id": task.ID}, &after)
	if done := w.onTask("get", object{"id": task.ID}); len(after.Events) != len(before.Events) || done.Worker != adopter || f.countRequests("Face") != 2 {
		t.Errorf("after %d requests the task is %+v, with the log %v", f.countRequests("Face"), done, after.Events)
	}
}

func TestPostgresWorkerDrains(t *testing.T) {
	f := newFleet(t, "!hold paid\n"+`ask_user {"question":"How many?"}`+"\n"+raiseRetries+"\n!hold again", nil, "")
	w := f.editing()
	first := f.addWorker()
	task := w.onTask("delegate", object{"instruction": "Raise", "agent": "Face"})
	w.awaitHeld("paid")
	f.must(first.Process.Signal(syscall.SIGTERM))
	first.await("draining")
	first.wantHealth(http.StatusServiceUnavailable)
	f.model.Release("paid")
	first.await("stopped")
	f.must(first.Wait())
	if left, _ := filepath.Glob(filepath.Join(first.home, "fleet", "workers", "*")); len(left) > 0 {
		t.Errorf("it left %v", left)
	}

	// The reply that it waited for is not paid for again. Answers, revisions and cancels reach a worker.
	f.addWorker()
	w.awaitTask(tasks.Waiting)
	w.onTask("answer", object{"id": task.ID, "text": "Five"})
	w.awaitTask(tasks.Ready)
	if got := f.countRequests("Face"); got != 3 {
		t.Errorf("Face made %d requests, want 3", got)
	}
	w.onTask("revise", object{"id": task.ID, "text": "More"})
	w.awaitHeld("again")
	if cancelled := w.onTask("cancel", object{"id": task.ID}); cancelled.State != tasks.Cancelled || len(cancelled.Files) != 1 {
		t.Errorf("got %+v", cancelled)
	}
}

func TestPostgresOutageLosesNoTask(t *testing.T) {
	f := newFleet(t, `shell {"command":"echo once >> count"}`+"\n!hold down", nil, "")
	w := f.editing()
	worker := f.addWorker()
	task := w.onTask("delegate", object{"instruction": "Count", "agent": "Face"})
	w.awaitHeld("down")
	f.server.stop()
	worker.await("stopped all work, and will start again")
	f.server.start()
	w.awaitTask(tasks.Ready)
	w.onTask("accept", object{"id": task.ID})
	f.wantDisk("count", "once\n")
}

func TestPostgresQueueWithNoWorkerOrNoRemote(t *testing.T) {
	f := newFleet(t, raiseRetries, nil, "")
	w := f.editing()
	task := w.onTask("delegate", object{"instruction": "Raise"})
	if got := w.onTask("cancel", object{"id": task.ID}).State; got != tasks.Cancelled {
		t.Fatalf("a task that no worker has is %s after cancel", got)
	}

	f.addWorker()
	f.must(os.RemoveAll(filepath.Join(f.Dir, "remote.git")))
	w.onTask("revise", object{"id": task.ID, "text": "Go on"})
	wantText(t, w.awaitTask(tasks.Failed).Error, "cannot clone", "remote.git")

	// With no remote at all, the whole history travels.
	f.git("remote", "remove", "origin")
	w.onTask("revise", object{"id": task.ID, "text": "Go on"})
	w.awaitTask(tasks.Ready)
}

func TestPostgresWorkerReusesItsFolder(t *testing.T) {
	const look = `shell {"command":"echo $PWD $(ls) $(git describe --tags) $(git branch --show-current) $(ls -i same) > seen; touch ignored"}` + "\nsay Looked.\n"
	f := newFleet(t, look+look+look, map[string]string{".gitignore": "ignored\n", "same": "", "gone": ""}, "")
	f.git("tag", "v1")
	f.addWorker()
	var seen []string
	for range 3 { // The first copy is of files that are too new to be trusted.
		id := f.reaches(f.delegate("--agent", "Face", "Look"), tasks.Ready).ID
		_, line, _ := strings.Cut(f.mustRun("task", "diff", id), "\n+/")
		seen = append(seen, line)
		f.must(os.RemoveAll(f.path("gone")))
	}
	wantText(t, seen[0], " gone same v1 main ")
	if folder, _, _ := strings.Cut(seen[0], " "); !strings.HasPrefix(seen[1], folder+" same v1 main ") || seen[2] != seen[1] {
		t.Errorf("the tasks saw %q", seen)
	}
}
