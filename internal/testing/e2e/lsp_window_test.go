package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

type object = fakeeditor.Object

// limits is the file that most editor tests work on. It belongs to no build, so no check runs.
const limits = `// Limits — for the 😀 API.
const retries = 3;
const timeout = 10;

function wait() {
  return timeout;
}
`

const (
	routeToFace  = `squad_route {"agent":"Face","task":"Do it."}`
	raiseRetries = `file_edit {"path":"limits.js","old":"retries = 3","new":"retries = 5"}` + "\nsay Raised the retries."
)

// A scene is a project with a scripted model.
type scene struct {
	*testbed.Bed
	t     testing.TB
	model *scripted.Server
	// patience bounds the life of each window.
	patience time.Duration
}

// newScene has Hannibal route to Face, who follows script. The project is limits.js unless files are given.
func newScene(t *testing.T, script string, files map[string]string) *scene {
	t.Helper()
	t.Parallel()
	return newStage(t, map[string]string{"Hannibal": routeToFace, "Face": script}, files)
}

// newStage is a scene with any scripts, which may also be a benchmark's.
func newStage(t testing.TB, scripts, files map[string]string) *scene {
	t.Helper()
	if files == nil {
		files = map[string]string{"limits.js": limits}
	}
	model, err := scripted.Start(scripts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(model.Close)
	s := &scene{newBed(t, files), t, model, time.Minute}
	s.must(s.Configure(testbed.ScriptedConfig(model.URL())))
	return s
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) path(name string) string { return filepath.Join(s.Project, name) }

func (s *scene) wantDisk(name, want string) {
	s.t.Helper()
	if got, err := os.ReadFile(s.path(name)); err != nil || string(got) != want {
		s.t.Fatalf("%s on disk is %q, %v; want %q", name, got, err, want)
	}
}

// wantPrompt checks that an agent was told text, which must need no escaping in JSON.
func (s *scene) wantPrompt(text string) {
	s.t.Helper()
	s.until("an agent is told "+text, func() bool {
		return slices.ContainsFunc(s.model.Requests(), func(r scripted.Request) bool { return strings.Contains(r.Body, text) })
	})
}

func (s *scene) countRequests(script string) (n int) {
	for _, request := range s.model.Requests() {
		if request.Script == script {
			n++
		}
	}
	return n
}

// run runs the command line, and returns all that it printed.
func (s *scene) run(args ...string) (string, error) {
	output, err := s.Command(s.t.Context(), args...).CombinedOutput()
	return string(output), err
}

func (s *scene) mustRun(args ...string) string {
	s.t.Helper()
	output, err := s.Command(s.t.Context(), args...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		s.t.Fatalf("squadls %v: %v\n%s%s", args, err, output, exit.Stderr)
	}
	s.must(err)
	return string(output)
}

func (s *scene) delegate(args ...string) (id string) {
	s.t.Helper()
	return strings.TrimSpace(s.mustRun(append([]string{"delegate", "--detach"}, args...)...))
}

func (s *scene) show(id string) (task tasks.Task) {
	s.t.Helper()
	s.must(json.Unmarshal([]byte(s.mustRun("task", "show", id, "--json")), &task))
	return task
}

// reaches waits until a task is in a state, and fails if it stops in another.
func (s *scene) reaches(id string, state tasks.State) (task tasks.Task) {
	s.t.Helper()
	s.until("task "+id+" is "+string(state), func() bool {
		task = s.show(id)
		return task.State == state || !task.State.Active()
	})
	if task.State != state {
		s.t.Fatalf("want a task that is %s, got %+v", state, task)
	}
	return task
}

func (s *scene) until(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(s.patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// runtimeFiles returns the files in the workers' folders that have a name.
func (s *scene) runtimeFiles(name string) []string {
	paths, err := filepath.Glob(filepath.Join(s.Home, "run", "*", name))
	s.must(err)
	return paths
}

// workerPID returns the id of the latest worker, or 0 if that has left in good order.
func (s *scene) workerPID() (pid int) {
	for _, path := range s.runtimeFiles("worker.pid") {
		text, _ := os.ReadFile(path) // It may be leaving, or half written.
		pid, _ = strconv.Atoi(string(text))
	}
	return pid
}

// A window is an editor that fails the test on any error.
type window struct {
	*scene
	editor *fakeeditor.Editor
	server *exec.Cmd
	ctx    context.Context
	file   string // the one in front
}

// launch starts a server and does not initialize it.
func (s *scene) launch() *window {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), s.patience)
	s.t.Cleanup(cancel)
	server := s.Command(ctx, "serve")
	editor, err := fakeeditor.Launch(server)
	s.must(err)
	s.t.Cleanup(func() {
		if err := editor.Close(); err != nil && s.t.Failed() {
			s.t.Log(err)
		}
	})
	return &window{scene: s, editor: editor, server: server, ctx: ctx}
}

func (s *scene) window(folders ...string) *window {
	s.t.Helper()
	w := s.launch()
	s.must(w.editor.Initialize(w.ctx, "utf-16", folders...))
	return w
}

// editing returns a window on the project, with limits.js open.
func (s *scene) editing() *window {
	s.t.Helper()
	w := s.window(s.Project)
	w.open(s.path("limits.js"))
	return w
}

func (w *window) open(path string) {
	w.t.Helper()
	w.file = path
	w.must(w.editor.Open(path))
}

func (w *window) edit(old, replacement string) {
	w.t.Helper()
	w.must(w.editor.Edit(w.file, old, replacement))
}

func (w *window) find(text string) fakeeditor.Range {
	w.t.Helper()
	at, err := w.editor.Find(w.file, text)
	w.must(err)
	return at
}

func (w *window) cursorAt(text string) fakeeditor.Range {
	w.t.Helper()
	at := w.find(text).Start
	return fakeeditor.Range{Start: at, End: at}
}

func (w *window) action(text, title string) fakeeditor.Action {
	w.t.Helper()
	action, err := w.editor.Action(w.ctx, w.file, text, title)
	w.must(err)
	return action
}

// choose selects text and runs the code action that starts with title.
func (w *window) choose(text, title string) {
	w.t.Helper()
	w.must(w.editor.Execute(w.ctx, w.action(text, title)))
}

// wantActions checks how the title of each action on offer starts.
func (w *window) wantActions(at fakeeditor.Range, known fakeeditor.ActionContext, want ...string) []fakeeditor.Action {
	w.t.Helper()
	actions, err := w.editor.Actions(w.ctx, w.file, at, known)
	w.must(err)
	if !slices.EqualFunc(actions, want, func(a fakeeditor.Action, title string) bool { return strings.HasPrefix(a.Title, title) }) {
		w.t.Fatalf("the actions at %v are %+v, want %q", at, actions, want)
	}
	return actions
}

func (w *window) wantBuffer(want string) {
	w.t.Helper()
	if got := w.editor.Text(w.file); got != want {
		w.t.Fatalf("the buffer holds %q, want %q", got, want)
	}
}

func (w *window) call(method string, params, result any) {
	w.t.Helper()
	w.must(w.editor.Call(w.ctx, method, params, result))
}

// onTask calls a method of squadls/tasks that returns a task.
func (w *window) onTask(verb string, params object) (task tasks.Task) {
	w.t.Helper()
	w.call("squadls/tasks/"+verb, params, &task)
	return task
}

func (w *window) failure(method string, params any) *fakeeditor.Error {
	w.t.Helper()
	err := w.editor.Call(w.ctx, method, params, nil)
	reply, ok := errors.AsType[*fakeeditor.Error](err)
	if !ok {
		w.t.Fatalf("%s: got %v, want an error reply", method, err)
	}
	return reply
}

func (w *window) wantKind(method string, params any, kind string) string {
	w.t.Helper()
	reply := w.failure(method, params)
	if reply.Data.Kind != kind {
		w.t.Fatalf("%s: got %+v, want kind %s", method, reply, kind)
	}
	return reply.Message
}

func (w *window) await(what string, condition func(fakeeditor.Screen) bool) fakeeditor.Screen {
	w.t.Helper()
	screen, err := w.editor.Await(w.ctx, what, condition)
	w.must(err)
	return screen
}

func (w *window) screen() fakeeditor.Screen {
	w.t.Helper()
	return w.await("nothing", func(fakeeditor.Screen) bool { return true })
}

// latest returns each task as the window last saw it.
func latest(screen fakeeditor.Screen) map[string]tasks.Task {
	seen := map[string]tasks.Task{}
	for _, task := range screen.Tasks {
		seen[task.ID] = task
	}
	return seen
}

func (w *window) awaitTask(state tasks.State) tasks.Task {
	w.t.Helper()
	task, err := w.editor.AwaitTask(w.ctx, state)
	w.must(err)
	return task
}

func (w *window) awaitMessage(text string) string {
	w.t.Helper()
	message, err := w.editor.AwaitMessage(w.ctx, text)
	w.must(err)
	return message
}

// awaitMarker waits until the file's only diagnostic is on the line of text, and says words.
func (w *window) awaitMarker(text, words string) fakeeditor.Diagnostic {
	w.t.Helper()
	line := w.find(text).Start.Line
	return w.await("a marker on "+text+" that says "+words, func(s fakeeditor.Screen) bool {
		shown := s.Diagnostics[w.file]
		return len(shown) == 1 && shown[0].Range.Start.Line == line && strings.Contains(shown[0].Message, words)
	}).Diagnostics[w.file][0]
}

func (w *window) awaitNoMarker() {
	w.t.Helper()
	w.await("no marker", func(s fakeeditor.Screen) bool { return len(s.Diagnostics[w.file]) == 0 })
}

// ready delegates a selection, and waits for the diff.
func (w *window) ready() tasks.Task {
	w.t.Helper()
	w.choose("retries = 3", "Delegate to squad: simplify")
	return w.awaitTask(tasks.Ready)
}

// review chooses the review of the task that ready made, and returns its path.
func (w *window) review() string {
	w.t.Helper()
	w.choose("retries", "Review task")
	return w.await("the review", func(s fakeeditor.Screen) bool { return len(s.Documents) > 0 }).Documents[0]
}

func (w *window) awaitHeld(gate string) {
	w.t.Helper()
	w.must(w.model.AwaitHeld(w.ctx, gate))
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (s *scene) gitCommand(args ...string) *exec.Cmd {
	git := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid"}, args...)...)
	git.Dir, git.Env = s.Project, s.Env
	return git
}

func (s *scene) git(args ...string) string {
	s.t.Helper()
	output, err := s.gitCommand(args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return string(output)
}

// workFolders returns those of the home's pools.
func (s *scene) workFolders() []string {
	folders, err := filepath.Glob(filepath.Join(s.Home, "pool/*/[0-9]"))
	s.must(err)
	return folders
}
