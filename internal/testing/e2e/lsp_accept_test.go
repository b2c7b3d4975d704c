package e2e

import (
	"os"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"squadls/internal/testing/fakeeditor"
	"squadls/squads/tasks"
)

func TestLSPConflictChangesNothing(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	id := object{"id": w.ready().ID}
	w.edit("= 3", "= 9")
	wantText(t, w.wantKind("squadls/tasks/accept", id, "conflict"), "limits.js:2")
	w.choose("retries", "Accept task")
	w.awaitMessage("limits.js:2")
	w.wantBuffer(strings.Replace(limits, "= 3", "= 9", 1))
	w.wantDisk("limits.js", limits)
}

func TestLSPEditorThatDoesNotEdit(t *testing.T) {
	for name, reaction := range map[string]fakeeditor.Reaction{"refuses": fakeeditor.Refuse, "skips": fakeeditor.Skip} {
		t.Run(name, func(t *testing.T) {
			w := newScene(t, `file_ops {"operation":"write","path":"NOTES","content":"Five."}`+"\n"+raiseRetries, nil).editing()
			id := object{"id": w.ready().ID}
			w.editor.OnEdit(func() fakeeditor.Reaction { return reaction })
			w.wantKind("squadls/tasks/accept", id, "edit_refused")
			if task := w.onTask("get", id); task.State != tasks.Ready {
				t.Errorf("the task is %s", task.State)
			}
			if _, err := os.Stat(w.path("NOTES")); err == nil {
				t.Error("half of the change is on disk")
			}
			w.wantDisk("limits.js", limits)

			w.editor.OnEdit(nil)
			w.onTask("accept", id)
			w.wantDisk("NOTES", "Five.")
		})
	}
}

func TestLSPTypingAtTheMomentOfAccept(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	id := object{"id": w.ready().ID}
	w.editor.OnEdit(sync.OnceValue(func() fakeeditor.Reaction {
		if err := w.editor.Edit(w.file, "// Limits", "\n// Limits"); err != nil {
			t.Error(err)
		}
		return fakeeditor.Apply
	}))
	w.onTask("accept", id)
	w.wantBuffer("\n" + strings.Replace(limits, "= 3", "= 5", 1))
}

func TestLSPFilesAsPeopleSaveThem(t *testing.T) {
	const commented = "/* squad: retry more */\n" + limits
	for _, test := range []struct {
		name, file, encoding string
		saved                func(string) string
	}{
		{"CRLF", "a.js", "utf-16", func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }},
		{"BOM", "a.js", "utf-8", func(text string) string { return "\ufeff" + text }},
		{"no final newline", "a.js", "utf-16", func(text string) string { return strings.TrimSuffix(text, "\n") }},
		{"accented name", "mon café+1.js", "utf-8", func(text string) string { return text }},
	} {
		t.Run(test.name, func(t *testing.T) {
			script := `file_edit {"path":"` + test.file + `","old":"😀 API","new":"😁 service"}`
			s := newScene(t, script, map[string]string{test.file: test.saved(commented)})
			w := s.launch()
			w.must(w.editor.Initialize(w.ctx, test.encoding, s.Project))
			w.open(s.path(test.file))
			w.edit("timeout = 10", "timeout = 20")
			w.choose("retry more", "Delegate to squad: retry more")
			w.awaitMarker("retry more", "is ready")
			w.edit("= 3", "= 4")
			w.choose("retry more", "Accept task")
			w.awaitMessage("Not saved yet: " + test.file)
			w.must(w.editor.Save(w.file))
			w.wantDisk(test.file, test.saved(strings.NewReplacer("😀 API", "😁 service", "= 3", "= 4", "= 10", "= 20").Replace(limits)))
		})
	}
}

func TestLSPAcceptAndRevertInReviewThatAnotherServerGot(t *testing.T) {
	s := newScene(t, raiseRetries, nil)
	w := s.editing()
	w.ready()
	w.edit("timeout = 10", "timeout = 20")

	rootless := s.window()
	rootless.open(w.review())
	rootless.choose("## Diff", "Accept task")
	w.awaitMessage("Not saved yet: limits.js")
	w.wantBuffer(strings.NewReplacer("= 3", "= 5", "= 10", "= 20").Replace(limits))
	w.wantDisk("limits.js", limits)

	revert := rootless.wantActions(rootless.cursorAt("## Diff"), plain, "Revert task")[0]
	w.must(rootless.editor.Execute(w.ctx, revert))
	w.awaitMessage("Reverted task")
	w.wantBuffer(strings.Replace(limits, "= 10", "= 20", 1))
	w.awaitMarker("retries", "is ready")
	rootless.wantActions(rootless.cursorAt("## Diff"), plain, "Accept task", "Discard task")
}

func TestLSPReviewOfAnOlderDiffCannotAccept(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	id := w.ready().ID
	w.open(w.review())

	w.model.Append("Hannibal", routeToFace)
	w.model.Append("Face", `file_ops {"operation":"write","path":"NOTES","content":"Unread."}`)
	w.onTask("revise", object{"id": id, "text": "Add notes"})
	w.awaitMessage("2 files")
	w.choose("## Diff", "Accept task")
	w.awaitMessage("does not show its present diff")

	w.open(w.file)
	w.choose("+Unread.", "Accept task")
	w.awaitMessage("Accepted task")
	w.wantDisk("NOTES", "Unread.")
}

func TestLSPChangeToLatin1File(t *testing.T) {
	const latin1 = "// caf\xe9\nconst size = 1;\n"
	w := newScene(t, `file_edit {"path":"menu.js","old":"size = 1","new":"size = 2"}`, map[string]string{"limits.js": limits, "menu.js": latin1}).editing()
	id := object{"id": w.ready().ID}

	var diff tasks.Diff
	w.call("squadls/tasks/diff", id, &diff)
	wantText(t, diff.Patch, "// caf\ufffd", "+const size = 2;")
	w.open(w.review())
	if !utf8.ValidString(w.editor.Text(w.file)) {
		t.Error("the review is not UTF-8")
	}
	w.choose("+const size = 2;", "Accept task")
	w.awaitMessage("Accepted task")
	w.wantDisk("menu.js", strings.Replace(latin1, "= 1", "= 2", 1))
}
