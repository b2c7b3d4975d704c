package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

const (
	// savedRules ends with a tool, so that a call of it shows that the whole file is in force.
	savedRules = "[policy]\nshell_deny = ['touch']\n[tools.last]\ncommand = ['cat']\n"
	// editorPause is how long an editor takes between the steps of a save.
	editorPause = 20 * time.Millisecond
)

// A saver writes text to a file, and leaves it incomplete for a moment.
type saver func(s *scene, path, text string) error

func saveByTruncating(_ *scene, path, text string) error { return writeChunks(path, "", text) }

func saveInChunks(_ *scene, path, text string) error {
	valid, broken := strings.Index(text, "[policy]"), strings.Index(text, "touch")
	return writeChunks(path, text[:valid], text[valid:broken], text[broken:])
}

func saveByRenaming(_ *scene, path, text string) error {
	err := os.Rename(path, path+"~")
	time.Sleep(editorPause)
	return errors.Join(err, writeChunks(path, text), os.Remove(path+"~"))
}

// saveByGit passes through a commit with no config, as a rebase can.
func saveByGit(s *scene, _, _ string) error {
	err := s.gitCommand("rm", "--quiet", "-r", ".squadls").Run()
	time.Sleep(editorPause)
	return errors.Join(err, s.gitCommand("checkout", "HEAD", "--", ".squadls").Run())
}

func writeChunks(path string, chunks ...string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	for i, chunk := range chunks {
		if i > 0 {
			time.Sleep(editorPause)
		}
		_, failure := file.WriteString(chunk)
		err = errors.Join(err, failure)
	}
	return errors.Join(err, file.Close())
}

// keepSaving saves a file again and again, until stop is called.
func keepSaving(s *scene, save saver, path, text string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ; ctx.Err() == nil; time.Sleep(editorPause) {
			if err := save(s, path, text); err != nil {
				s.t.Error(err)
			}
		}
	}()
	stop = func() { cancel(); <-done }
	s.t.Cleanup(stop)
	return stop
}

// configureRules puts the model and savedRules in the home's file, or else only in the workspace's.
func configureRules(s *scene, inHome bool) (path, text string) {
	path, text = filepath.Join(s.Home, "config.toml"), testbed.ScriptedConfig(s.model.URL())+savedRules
	if !inHome {
		s.must(os.Remove(path))
		path = s.path(".squadls/config.toml")
	}
	s.save(path, text)
	if !inHome {
		s.git("add", "--all")
		s.git("commit", "--message=Configure")
		s.mustRun("trust")
	}
	s.mustRun("tool", "call", "last")
	return path, text
}

func (w *window) awaitFirstLoad() {
	w.t.Helper()
	w.await("the config", func(s fakeeditor.Screen) bool { return reloads(s, "config") > 0 })
}

func TestSavingAConfigChangesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		save   saver
		inHome bool
	}{
		"home truncated":      {saveByTruncating, true},
		"home renamed":        {saveByRenaming, true},
		"home in chunks":      {saveInChunks, true},
		"workspace truncated": {saveByTruncating, false},
		"workspace renamed":   {saveByRenaming, false},
		"workspace in chunks": {saveInChunks, false},
		"workspace by git":    {saveByGit, false},
	} {
		t.Run(name, func(t *testing.T) {
			const calls = 15
			script := []string{"!hold start"}
			for i := range calls {
				// A task that keeps getting the same result is stopped.
				script = append(script, fmt.Sprintf(`shell {"command":"touch %d.txt"} &&& shell {"command":"echo %[1]d"}`, i))
			}
			s := newScene(t, strings.Join(script, "\n"), nil)
			path, text := configureRules(s, c.inHome)
			w := s.window(s.Project)
			id := s.delegate("--agent", "Face", "Leave a note")
			w.awaitHeld("start")
			w.awaitFirstLoad()

			stop := keepSaving(s, c.save, path, text)
			s.model.Release("start")
			for range calls {
				if output, err := s.run("tool", "call", "last"); err != nil || strings.Contains(output, "config.toml") {
					t.Errorf("a new process says %v: %s", err, output)
				}
				if !w.hasTool("last") {
					t.Error("the language server lost the tool")
				}
			}
			s.reaches(id, tasks.Done)
			stop()

			requests := s.model.Requests()
			if refused := strings.Count(requests[len(requests)-1].Body, "policy.shell_deny forbids"); refused != calls {
				t.Errorf("%d of %d commands were refused", refused, calls)
			}
			if count := reloads(w.screen(), "config"); count != 1 {
				t.Errorf("the language server loaded %d configs", count)
			}
			// The last good version is still the whole one.
			s.save(path, "[")
			s.mustRun("tool", "call", "last")
		})
	}
}

func TestTrustingDuringASaveTrustsTheWholeFile(t *testing.T) {
	s := newScene(t, "", nil)
	path, text := configureRules(s, false)
	keepSaving(s, saveInChunks, path, text)
	for range 10 {
		wantText(t, s.mustRun("trust"), "policy.shell_deny")
	}
}

func TestChangingAKeyDuringASaveKeepsTheRest(t *testing.T) {
	s := newScene(t, "", nil)
	path, text := configureRules(s, true)
	w := s.window(s.Project)
	s.must(os.Truncate(path, 0))
	updated := make(chan error)
	go func() {
		updated <- w.editor.Call(w.ctx, "squadls/tools/call", object{"name": "config_update", "arguments": object{"key": "tasks.parallel", "value": "2"}}, nil)
	}()
	s.must(errors.Join(saveByTruncating(s, path, text), <-updated))
	saved, err := os.ReadFile(path)
	s.must(err)
	wantText(t, string(saved), savedRules, "parallel = 2")
}

func TestARemovalAppliesToTheNextCommand(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(path string) error{
		"file":  os.Remove,
		"text":  func(path string) error { return os.Truncate(path, 0) },
		"table": func(path string) error { return writeChunks(path, "model = 'ollama/x'\n") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "", nil)
			path, _ := configureRules(s, true)
			s.must(remove(path))
			if output, err := s.run("tool", "call", "last"); err == nil {
				t.Errorf("the tool is still there: %s", output)
			}
		})
	}
}

func TestLSPAssistsWhileAConfigIsBeingSaved(t *testing.T) {
	s := newScene(t, "", map[string]string{"docs/notes.md": "See [[style]].\n<!-- squad: use $li -->\n", "docs/style.md": "# Style\n"})
	path, _ := configureRules(s, true)
	w := s.window(s.Project)
	w.open(s.path("docs/notes.md"))
	w.awaitFirstLoad()

	// A file that is empty, and never stands still, keeps each reader of the config waiting for 5 seconds.
	keepSaving(s, func(*scene, string, string) error { return writeChunks(path) }, path, "")
	started := time.Now()
	for _, word := range []string{"one", "two", "three", "four", "five"} {
		s.save(s.path("docs/style.md"), "# Style\n\n"+word+"\n")
		s.save(s.path(".claude/skills/lint-"+word+"/SKILL.md"), skillText("lint-"+word, word))
		s.until("hover and completion show "+word, func() bool {
			return strings.Contains(w.hover("tyle"), word) && strings.Contains(fmt.Sprint(w.completions("$li")), word)
		})
		w.call("textDocument/codeAction", object{"textDocument": object{"uri": fakeeditor.URI(w.file)}, "range": w.find("See"), "context": object{"diagnostics": []object{}}}, nil)
	}
	if took := time.Since(started); took > 4*time.Second {
		t.Errorf("the editor waited for %v", took)
	}
	if !w.hasTool("last") {
		t.Error("a file that never stood still was believed")
	}
}
