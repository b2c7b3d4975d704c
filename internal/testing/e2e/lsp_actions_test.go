package e2e

import (
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/squads/tasks"
)

var plain fakeeditor.ActionContext

func TestLSPWhichActionsShow(t *testing.T) {
	w := newScene(t, "", nil).editing()
	w.edit("function", "// TODO(ana): back off\nconst s = '// squad: no';\nfunction")
	chores := []string{"Delegate to squad: write tests", "Delegate to squad: document", "Delegate to squad: simplify"}

	w.wantActions(w.cursorAt("retries"), plain)
	w.wantActions(w.find("😀"), plain)
	w.wantActions(w.find("\n\n"), plain)
	w.wantActions(w.cursorAt("squad: no"), plain)
	w.wantActions(w.cursorAt("back off"), plain, "Delegate to squad: back off")
	onSelection := slices.Concat(chores, []string{"Explain", "Review my changes with squad", "Look up in wiki", "Save as a new wiki page"})
	w.wantActions(w.find("retries"), plain, onSelection...)
	w.wantActions(w.find("retries"), fakeeditor.ActionContext{Only: []string{"refactor"}}, onSelection...)
	w.wantActions(w.find("retries"), fakeeditor.ActionContext{Only: []string{"quickfix", "source", "refactor.re"}})

	unused := fakeeditor.Diagnostic{Range: w.find("retries"), Source: "eslint", Message: "retries is unused"}
	ours := fakeeditor.Diagnostic{Range: w.find("retries"), Source: "squadls", Message: "Task k3f9 is ready"}
	known := fakeeditor.ActionContext{Diagnostics: []fakeeditor.Diagnostic{ours, unused, unused}, Only: []string{"quickfix"}}
	fix := w.wantActions(w.cursorAt("retries"), known, "Delegate to squad: fix “retries is unused”")[0]
	w.must(w.editor.Execute(w.ctx, fix))
	w.awaitTask(tasks.Done)
	w.wantPrompt("retries is unused (eslint)")
}

func TestLSPFromSelectionThroughReviewToAccept(t *testing.T) {
	w := newScene(t, "!hold work\n"+raiseRetries, nil).editing()
	w.choose("const retries = 3;", "Delegate to squad: simplify")
	w.awaitHeld("work")
	if marker := w.awaitMarker("retries", "is running"); marker.Severity != 3 {
		t.Errorf("the marker is %+v, want information", marker)
	}
	w.edit("const retries", "// One.\n// Two.\nconst retries")
	w.edit("timeout = 10", "timeout = 20")
	w.awaitMarker("retries", "is running")
	w.wantActions(w.cursorAt("retries"), plain, "Cancel task")
	w.wantActions(w.cursorAt("One"), plain)

	w.model.Release("work")
	w.awaitMessage("is ready: limits.js, +1 -1")
	w.wantActions(w.cursorAt("retries"), plain, "Review task", "Accept task", "Discard task")
	steps := w.await("the progress to end", func(s fakeeditor.Screen) bool {
		return slices.ContainsFunc(s.Progress, func(p fakeeditor.Progress) bool { return p.Value.Kind == "end" })
	}).Progress
	if first := steps[0].Value; first.Kind != "begin" || !first.Cancellable {
		t.Errorf("the progress starts with %+v", first)
	}

	source, typed := w.file, w.editor.Text(w.file)
	w.open(w.review())
	wantText(t, w.editor.Text(w.file), "## Summary", "## Check", "`B.A. Baracus` 🛡️ approved", "tokens in", "+const retries = 5;")
	w.wantActions(w.find("retries = 5"), plain, "Accept task", "Discard task")
	wantEqual(t, "the markers that cover the review", len(w.screen().Diagnostics[w.file]), 0)
	w.choose("## Diff", "Accept task")
	w.awaitMessage("Not saved yet: limits.js")

	w.file = source
	w.wantBuffer(strings.Replace(typed, "= 3", "= 5", 1))
	w.wantDisk("limits.js", limits)
	w.awaitNoMarker()
}

func TestLSPCommentsDelegateAndRevise(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	w.edit("const retries", "// squad: retry more,\n// but gently\nconst retries")
	w.choose("retry more", "Delegate to squad: retry more, but gently")
	if task := w.awaitTask(tasks.Ready); task.Instruction != "retry more,\nbut gently" {
		t.Errorf("the instruction is %q", task.Instruction)
	}

	w.wantActions(w.cursorAt("retry more"), plain, "Review task", "Accept task", "Discard task")

	w.model.Append("Hannibal", routeToFace)
	w.model.Append("Face", `file_edit {"path":"limits.js","old":"retries = 5","new":"retries = 4"}`+"\n"+`file_ops {"operation":"write","path":"NOTES","content":"Four."}`)
	w.edit("return timeout;", "return timeout; // Squad: four will do")
	w.choose("four will do", "Revise task")
	w.awaitMessage("2 files")
	w.wantPrompt("four will do")

	w.choose("retry more", "Accept task")
	w.awaitMessage("Accepted")
	w.wantBuffer(strings.Replace(limits, "= 3", "= 4", 1))
}

func TestLSPCommandAfterTyping(t *testing.T) {
	w := newScene(t, "", nil).editing()
	moved, deleted := w.action("return timeout;", "Delegate"), w.action("const retries = 3;\n", "Delegate")
	w.edit("const retries = 3;\n", "")
	w.edit("// Limits", "\n\n\n// Limits")

	w.must(w.editor.Execute(w.ctx, deleted))
	w.awaitMessage("limits.js changed after the action was listed")
	w.must(w.editor.Execute(w.ctx, moved))
	if task := w.awaitTask(tasks.Done); task.Location.Line != w.find("return").Start.Line+1 || len(w.list(nil)) != 1 {
		t.Errorf("the task is at %+v", task.Location)
	}
}

func TestLSPVetoNeedsItsOwnAction(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	w.model.Append("B.A. Baracus.review", `!repeat submit_review {"approved":false,"comments":"That would flood the API.","findings":[{"path":"limits.js","line":2,"message":"Too many."}]}`)
	w.choose("retries = 3", "Delegate")
	w.awaitMessage("B.A. Baracus did not approve: That would flood the API.")
	w.wantKind("squadls/tasks/accept", object{"id": w.awaitTask(tasks.Vetoed).ID}, "vetoed")
	actions := w.wantActions(w.cursorAt("retries"), plain, "Review task", "Override the veto and accept", "Discard task")
	w.must(w.editor.Execute(w.ctx, actions[1]))
	w.awaitTask(tasks.Accepted)
	w.wantBuffer(strings.Replace(limits, "= 3", "= 5", 1))
}

func TestLSPCancel(t *testing.T) {
	for name, cancel := range map[string]func(*window){
		"action": func(w *window) { w.choose("retries", "Cancel task") },
		"method": func(w *window) { w.onTask("cancel", object{"id": w.list(nil)[0].ID}) },
		"progress": func(w *window) {
			bar := w.await("progress", func(s fakeeditor.Screen) bool { return len(s.Progress) > 0 }).Progress[0]
			w.must(w.editor.Notify("window/workDoneProgress/cancel", object{"token": bar.Token}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newScene(t, "!hold work", nil).editing()
			w.choose("retries = 3", "Delegate")
			w.awaitHeld("work")
			w.awaitMarker("retries", "is running")
			cancel(w)
			w.awaitMarker("retries", "was cancelled")
			w.choose("retries", "Discard task")
			w.awaitNoMarker()
		})
	}
}

func TestLSPOffersUnfinishedWork(t *testing.T) {
	w := newScene(t, `file_edit {"path":"limits.js","old":"retries = 3","new":"retries = 5"}`+"\n!repeat !status 401", nil).editing()
	w.choose("retries = 3", "Delegate")
	w.awaitMessage("failed: ")
	w.wantActions(w.cursorAt("retries"), plain, "Review task", "Accept the unfinished work of task", "Discard task")
	w.choose("retries", "Accept the unfinished")
	w.awaitMessage("Not saved yet: limits.js")
}

func TestLSPFailuresReachTheUser(t *testing.T) {
	w := newScene(t, "!repeat !status 401", nil).editing()
	w.choose("retries = 3", "Delegate")
	w.awaitMessage("failed: ")
	w.wantActions(w.cursorAt("retries"), plain, "Review task", "Discard task")

	w.must(w.Configure(""))
	w.choose("return timeout", "Delegate")
	w.awaitMessage(`model = "`)
	w.wantKind("squadls/tasks/delegate", object{"instruction": "Do it"}, "no_model")
}

func TestLSPTaskFromTerminal(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	w.must(w.Command(w.ctx, "delegate", "--detach", "Raise it").Run())
	w.awaitMarker("// Limits", "is ready")
	w.choose("Limits", "Accept task")
	w.awaitTask(tasks.Accepted)
	w.wantBuffer(strings.Replace(limits, "= 3", "= 5", 1))
}

func TestLSPTaskOutlivesItsEditor(t *testing.T) {
	s := newScene(t, "!hold work\n"+raiseRetries, nil)
	first := s.editing()
	first.choose("retries = 3", "Delegate")
	first.awaitHeld("work")
	first.edit("// Limits", "\n\n// Limits")
	s.must(first.editor.Save(first.file))
	s.must(first.editor.Close())
	s.model.Release("work")

	second := s.editing()
	second.awaitMarker("retries", "is ready")
	second.choose("retries", "Accept task")
	second.awaitTask(tasks.Accepted)
	second.wantBuffer("\n\n" + strings.Replace(limits, "= 3", "= 5", 1))
}

func TestLSPTwoWindows(t *testing.T) {
	s := newScene(t, raiseRetries, nil)
	first, second := s.editing(), s.editing()
	first.ready()
	second.awaitMarker("retries", "is ready")
	second.choose("retries", "Accept task")
	first.awaitNoMarker()
	first.wantBuffer(limits)
	second.wantBuffer(strings.Replace(limits, "= 3", "= 5", 1))
}
