package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"squadls/internal/testing/need"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

var raised = strings.Replace(limits, "= 3", "= 5", 1)

// sync returns once the server has dealt with all that the window has sent.
func (w *window) sync() { w.call("squadls/tasks/list", object{}, nil) }

func (s *scene) refuses(text string, args ...string) {
	s.t.Helper()
	output, err := s.run(args...)
	if wantText(s.t, output, text); err == nil {
		s.t.Fatalf("squadls %v succeeded", args)
	}
}

func TestCleanBufferWithNoFileIsNoFile(t *testing.T) {
	w := newScene(t, `file_ops {"operation":"write","path":"cap.js","content":"const cap = 1;\n"}`+"\n"+raiseRetries, nil).editing()
	id := w.ready().ID
	w.onTask("accept", object{"id": id})
	w.open(w.path("cap.js"))
	w.onTask("revert", object{"id": id})
	w.onTask("revise", object{"id": id, "text": "Again"})
	if files := w.reaches(id, tasks.Ready).Files; len(files) != 2 || files[0].Status != "added" {
		t.Fatalf("the files are %+v", files)
	}
	w.onTask("accept", object{"id": id})
	w.wantDisk("cap.js", "const cap = 1;\n")
}

func TestFileMovedUnderItsBuffer(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	id := object{"id": w.ready().ID}
	w.must(os.Rename(w.path("limits.js"), w.path("moved.js")))
	wantText(t, w.wantKind("squadls/tasks/accept", id, "conflict"), "both changed limits.js")
	w.edit("= 10", "= 20")
	wantText(t, w.wantKind("squadls/tasks/accept", id, "conflict"), "limits.js has been moved or deleted")
	if _, err := os.Stat(w.path("limits.js")); err == nil {
		t.Error("the old file is back")
	}
}

func TestFileChangedUnderACleanBuffer(t *testing.T) {
	w := newScene(t, `shell {"command":"grep timeout limits.js"}`+"\n"+raiseRetries, nil).editing()
	pulled := strings.Replace(limits, "= 10", "= 77", 1)
	w.sync()
	w.must(os.WriteFile(w.path("limits.js"), []byte(pulled), 0o600))
	id := w.onTask("delegate", object{"instruction": "Raise"}).ID
	w.reaches(id, tasks.Ready)
	w.wantPrompt("timeout = 77")
	w.onTask("accept", object{"id": id})
	w.wantBuffer(strings.Replace(pulled, "= 3", "= 5", 1))
	w.wantDisk("limits.js", strings.Replace(pulled, "= 3", "= 5", 1))
}

func TestOpenFilesInOtherEncodings(t *testing.T) {
	const text = "// café\nconst retries = 3;\nconst timeout = 10;\n"
	for name, saved := range map[string]func(string) string{
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
		"Latin-1": func(text string) string { return strings.ReplaceAll(text, "é", "\xe9") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newScene(t, raiseRetries, map[string]string{"limits.js": saved(text)}).editing()
			w.edit("= 10", "= 20")
			id := object{"id": w.ready().ID}
			w.wantPrompt("+const retries = 5;")
			var diff tasks.Diff
			if w.call("squadls/tasks/diff", id, &diff); len(diff.Files[0].Hunks) != 1 || !strings.HasPrefix(*diff.Files[0].After, "// café\n") {
				t.Fatalf("the diff is %+v", diff)
			}
			w.edit("café", "thé")
			w.onTask("accept", id)
			want := "// thé\nconst retries = 5;\nconst timeout = 20;\n"
			w.wantBuffer(want)
			w.must(w.editor.Save(w.file))
			w.wantDisk("limits.js", saved(want))
		})
	}
}

func TestFileNameInLatin1(t *testing.T) {
	s := newScene(t, `shell {"command":"for f in caf*; do echo more >> $f; done"}`, nil)
	for _, name := range []string{"caf\xe9", "caf\xe8"} {
		if err := os.WriteFile(s.path(name), []byte(name+"\n"), 0o600); err != nil {
			need.Lacking(t, "this disk takes only UTF-8 names:", err)
		}
	}
	id := s.reaches(s.delegate("Append", "--file", "caf\xe9"), tasks.Ready).ID
	wantText(t, s.mustRun("task", "accept", id, "caf\xe9"), `caf\xe8`, `caf\xe9`, "is ready")
	s.wantDisk("caf\xe9", "caf\xe9\nmore\n")
	s.mustRun("task", "accept", id)
	s.mustRun("task", "revert", id)
	s.wantDisk("caf\xe8", "caf\xe8\n")
}

func TestCommandLineKnowsOfUnsavedBuffers(t *testing.T) {
	w := newScene(t, `shell {"command":"grep timeout limits.js"}`+"\n"+raiseRetries, nil).editing()
	w.edit("= 10", "= 77")
	w.sync()
	id := w.reaches(w.delegate("Raise"), tasks.Ready).ID
	w.wantPrompt("timeout = 77")
	w.refuses("limits.js has unsaved edits in an editor", "task", "accept", id)
	w.wantDisk("limits.js", limits)

	w.must(w.editor.Save(w.file))
	w.sync()
	w.mustRun("task", "accept", id)
	w.wantDisk("limits.js", strings.Replace(raised, "= 10", "= 77", 1))

	// An editor that was killed holds nothing.
	w.edit("= 77", "= 88")
	w.sync()
	w.refuses("unsaved edits", "task", "revert", id)
	w.must(w.server.Process.Kill())
	_ = w.editor.Wait()
	w.mustRun("task", "revert", id)
}

func TestDecisionThatIsNeverSaved(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	id := w.ready().ID
	w.edit("const timeout", "const added = 1;\nconst timeout")
	w.onTask("accept", object{"id": id})
	w.must(w.editor.Drop(w.file))
	w.awaitMessage("your last decision on limits.js was never saved")
	w.reaches(id, tasks.Ready)

	w.open(w.file)
	w.onTask("accept", object{"id": id})
	w.must(w.editor.Save(w.file))
	w.wantDisk("limits.js", raised)

	// So it is with a revert, and with an editor that is killed.
	w.onTask("revert", object{"id": id})
	w.must(w.server.Process.Kill())
	_ = w.editor.Wait()
	w.reaches(id, tasks.Accepted)
	w.mustRun("task", "revert", id)
	w.wantDisk("limits.js", limits)
}

func TestDecisionIsSavedOnlyIfTheFileHasIt(t *testing.T) {
	check := func(name string, state tasks.State, afterAccept func(w *window, id object)) {
		t.Run(name, func(t *testing.T) {
			w := newScene(t, raiseRetries, nil).editing()
			id := w.ready().ID
			w.onTask("accept", object{"id": id})
			afterAccept(w, object{"id": id})
			w.sync()
			w.until("the task is "+string(state), func() bool { return w.show(id).State == state })
			// It may have been so already. A decision waits for it to be compared with the project.
			if _, err := w.run("task", "revert", id); (err == nil) != (state == tasks.Accepted) {
				t.Errorf("the task should have been %s, and revert gave %v", state, err)
			}
			if data, _ := os.ReadFile(w.file); !strings.Contains(string(data), "retries = 3") {
				t.Errorf("the file is\n%s", data)
			}
		})
	}
	pullAndDrop := func(w *window, text string) {
		w.must(os.WriteFile(w.file, []byte(text+"// pulled\n"), 0o600))
		w.must(w.editor.Drop(w.file))
	}
	check("typed on and saved", tasks.Accepted, func(w *window, _ object) {
		w.edit("= 10", "= 20")
		w.must(w.editor.Save(w.file))
	})
	check("undone and saved", tasks.Ready, func(w *window, _ object) {
		w.edit("= 10", "= 20")
		w.edit("= 5", "= 3")
		w.must(w.editor.Save(w.file))
	})
	check("dropped after a pull", tasks.Ready, func(w *window, _ object) { pullAndDrop(w, limits) })
	check("a revert, dropped after a pull", tasks.Accepted, func(w *window, id object) {
		w.must(w.editor.Save(w.file))
		w.onTask("revert", id)
		pullAndDrop(w, raised)
	})
}

func TestFinalNewlineInAnOpenFile(t *testing.T) {
	bare := strings.TrimSuffix(limits, "\n")
	w := newScene(t, `shell {"command":"echo >> limits.js"}`, map[string]string{"limits.js": bare}).editing()
	id := w.ready().ID
	w.onTask("accept", object{"id": id})
	w.wantBuffer(limits)
	w.wantDisk("limits.js", limits)
	w.onTask("revert", object{"id": id})
	w.wantBuffer(bare)
	w.wantDisk("limits.js", bare)
}

func TestRevertAfterAHunkAndARevision(t *testing.T) {
	const both = `file_edit {"path":"limits.js","old":"return timeout","new":"return timeout * 2"}` + "\n" + raiseRetries
	w := newScene(t, both, nil).editing()
	id := w.ready().ID
	w.onTask("accept", object{"id": id, "hunks": []object{{"path": "limits.js", "index": 0}}})
	w.model.Append("Hannibal", routeToFace)
	w.model.Append("Face", `file_edit {"path":"limits.js","old":"* 2","new":"* 3"}`)
	w.onTask("revise", object{"id": id, "text": "Triple it"})
	w.reaches(id, tasks.Ready)
	whole := strings.Replace(raised, "return timeout", "return timeout * 3", 1)
	for range 2 {
		w.onTask("accept", object{"id": id})
		w.wantBuffer(whole)
		w.onTask("revert", object{"id": id})
		w.wantBuffer(limits)
	}
}

func TestConflictMarkersByCodeAction(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	id := w.ready().ID
	w.edit("= 3", "= 9")
	w.choose("retries", "Accept task")
	w.until("the way out is offered", func() bool {
		_, err := w.editor.Action(w.ctx, w.file, "retries", "Accept with conflict markers")
		return err == nil
	})
	w.choose("retries", "Accept with conflict markers")
	w.awaitMessage("Resolve the conflict markers in limits.js")
	w.wantBuffer(strings.Replace(limits, "const retries = 3;\n", "<<<<<<< yours\nconst retries = 9;\n=======\nconst retries = 5;\n>>>>>>> squad task "+id+"\n", 1))
}

func TestUnsavedSecretsStayBehind(t *testing.T) {
	files := map[string]string{"limits.js": limits, ".gitignore": "secrets.yml\n", "secrets.yml": "key: old\n", ".env": "KEY=old\n"}
	s := newScene(t, `shell {"command":"ls -A; grep -r made-up ."}`+"\n"+raiseRetries, files)
	w := s.window(s.Project)
	for _, name := range []string{"secrets.yml", ".env"} {
		w.open(s.path(name))
		w.edit("old", "made-up-secret")
	}
	location := object{"uri": "file://" + s.path(".env"), "range": w.find("KEY")}
	wantText(t, w.wantKind("squadls/tasks/delegate", object{"instruction": "Look", "location": location}, "invalid"), "protected")
	s.reaches(w.onTask("delegate", object{"instruction": "Raise"}).ID, tasks.Ready)
	s.mustRun("worker", "--stop")

	stored := s.column(s.database(), `SELECT record FROM attachments WHERE name = 'input'`)
	if fmt.Sprint(stored) != `[{"buffers":{},"comments":null}]` {
		t.Errorf("the input is %s", stored)
	}
	home, err := testbed.ReadFiles(s.workFolders()[0])
	s.must(err)
	for name, text := range home {
		if strings.Contains(text, "made-up-secret") || filepath.Base(name) == "secrets.yml" {
			t.Errorf("%s has the secret", name)
		}
	}
}

func TestDatabaseDeletedUnderAnEditor(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	old := w.ready().ID
	w.save(filepath.Join(w.Home, "tasks", old, "left-out", "notes"), "")
	w.must(os.Remove(filepath.Join(w.Home, "squadls.db")))
	w.model.Append("Hannibal", routeToFace)
	w.model.Append("Face", raiseRetries)
	id := w.onTask("delegate", object{"instruction": "Raise"}).ID
	w.awaitMessage("Task " + id + " is ready")
	w.until("the old task's files are gone", func() bool {
		_, err := os.Stat(filepath.Join(w.Home, "tasks", old))
		waiting, _ := os.ReadDir(filepath.Join(w.Home, "removed"))
		return err != nil && len(waiting) == 0
	})
	w.onTask("accept", object{"id": id})
	w.wantBuffer(raised)
}
