package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
)

func TestLSPBrokenConfigKeepsTheLastGood(t *testing.T) {
	s := newScene(t, raiseRetries, nil)
	w := s.editing()
	file, good := filepath.Join(s.Home, "config.toml"), testbed.ScriptedConfig(s.model.URL())

	w.reloaded("config", func() { s.save(file, "model = 3\n") }, func() bool { return true })
	if got := w.awaitProblem(file, "model"); got.Range.Start.Line != 0 || got.Severity != 1 {
		t.Errorf("the problem is %+v", got)
	}
	wantText(t, w.awaitMessage("error in line 1"), "last good version")
	w.ready()

	w.reloaded("config", func() { s.save(file, good) }, func() bool { return true })
	w.awaitNoProblem(file)
}

func TestLSPWritingConfig(t *testing.T) {
	s := newScene(t, "", nil)
	w := s.window(s.Project)
	w.open(filepath.Join(s.Home, "config.toml"))
	w.edit("[providers", "[tasks]\nmax_trns = 5\n\n[providers")
	if got := w.awaitProblem(w.file, "max_turns"); got.Range != w.find("max_trns") {
		t.Errorf("the problem is at %v", got.Range)
	}
	actions := w.wantActions(w.cursorAt("max_trns"), fakeeditor.ActionContext{}, "")
	w.must(w.editor.Execute(w.ctx, actions[0]))
	w.awaitNoProblem(w.file)
	wantText(t, w.hover("max_turns"), "200")

	w.edit("= 5\n", "= 5\npeer\n")
	w.complete("peer", "peer_reviewers")
	wantText(t, w.editor.Text(w.file), "\npeer_reviewers = ")
}

func TestLSPTrustingAWorkspace(t *testing.T) {
	s := newScene(t, raiseRetries, map[string]string{"limits.js": limits, ".squadls/config.toml": "[tasks]\ncheck = \"echo theirs\"\n"})
	w := s.editing()
	file := s.path(".squadls/config.toml")
	w.awaitProblem(file, "trust")
	w.awaitMessage("with its quick fix")
	task := w.ready()
	if task.Check != nil {
		t.Fatalf("an untrusted check ran: %+v", task.Check)
	}

	// What is trusted is what the user sees.
	w.open(file)
	w.edit("theirs", "unsaved")
	w.choose("check", "Trust")
	w.awaitMessage("nothing was trusted")
	w.edit("unsaved", "theirs")
	w.choose("check", "Trust")
	w.awaitNoProblem(file)

	w.onTask("revise", object{"id": task.ID, "text": "Again"})
	w.await("the trusted check", func(s fakeeditor.Screen) bool {
		check := s.Tasks[len(s.Tasks)-1].Check
		return check != nil && strings.Contains(check.Output, "theirs")
	})
}
