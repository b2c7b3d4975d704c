package e2e

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

func (w *window) diff(id string) (diff tasks.Diff) {
	w.t.Helper()
	w.call("squadls/tasks/diff", object{"id": id}, &diff)
	return diff
}

func hunkOf(id string, index int) object {
	return object{"id": id, "hunks": []object{{"path": "limits.js", "index": index}}}
}

func wantEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s is %+v, want %+v", what, got, want)
	}
}

func TestEveryWindowSeesWhatIsLeft(t *testing.T) {
	s := newScene(t, twoHunks, nil)
	w := s.editing()
	task := w.ready()
	wantText(t, task.Title, "(limits.js:2)")
	wantEqual(t, "the extent", task.Extent, "limits.js, +2 -2")

	wantEqual(t, "what is unsaved", w.onTask("accept", hunkOf(task.ID, 0)).Unsaved, []string{"limits.js"})
	other := s.window(s.Project)
	wantEqual(t, "the rest", other.awaitTask(tasks.Ready).Extent, "limits.js, +1 -1 left")
	wantEqual(t, "its base", *other.diff(task.ID).Files[0].WithAccepted, strings.Replace(limits, "= 3", "= 5", 1))

	s.must(w.editor.Save(w.file))
	other.await("word of the save", func(s fakeeditor.Screen) bool { return latest(s)[task.ID].Unsaved == nil })
	wantText(t, s.mustRun("task", "discard", task.ID), "what you accepted of limits.js stays")
}

func TestASecondClickOnAcceptDoesNothing(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	id := w.ready().ID
	click := object{"id": id, "version": w.diff(id).Version}
	w.onTask("accept", click)
	wantEqual(t, "the state", w.onTask("accept", click).State, tasks.Accepted)
	w.wantBuffer(strings.Replace(limits, "= 3", "= 5", 1))
}

func TestAnOverrideCoversOneFileUntilItIsReverted(t *testing.T) {
	t.Parallel()
	s := newStage(t, map[string]string{
		"Hannibal": routeToFace, "Face": twoHunks + "\n" + `file_ops {"operation":"write","path":"new.js","content":"x\n"}`,
		"B.A. Baracus.review": `submit_review {"approved":false,"comments":"No.","findings":[{"path":"limits.js","line":4,"message":"far from any hunk"}]}`,
	}, nil)
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "[tasks]\nmax_revisions = 0\n"))
	w := s.editing()
	w.choose("retries = 3", "Delegate to squad: simplify")
	task := w.awaitTask(tasks.Vetoed)
	wantText(t, strings.Join(task.Override.Reasons, "\n"), "No.", "limits.js:4: far from any hunk")

	forced := hunkOf(task.ID, 0)
	forced["override"] = true
	s.git("switch", "--quiet", "--create", "other")
	s.git("commit", "--quiet", "--allow-empty", "--message", "Elsewhere")
	wantText(t, w.wantKind("squadls/tasks/accept", forced, "wrong_state"), "the project is now on")
	s.git("switch", "--quiet", "-")
	files := w.onTask("accept", forced).Files
	wantEqual(t, "what is overridden", []bool{files[0].Overridden, files[1].Overridden}, []bool{true, false})
	wantEqual(t, "the override after a revert", w.onTask("revert", object{"id": task.ID}).Files[0].Overridden, false)
}

func TestAConflictSaysWhereItIs(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	id := w.ready().ID
	w.edit("// Limits", "\n// Limits")
	w.edit("retries = 3", "retries = 4")
	w.wantKind("squadls/tasks/accept", object{"id": id}, "conflict")
	wantEqual(t, "the conflict", w.onTask("get", object{"id": id}).Conflicts, []tasks.Conflict{{Path: "limits.js", Line: 3, EndLine: 3}})
}

func TestCommentsStayOnTheirCodeUntilAnyoneRevises(t *testing.T) {
	s := newScene(t, twoHunks, nil)
	w := s.editing()
	id := w.ready().ID
	first := w.diff(id)
	comment := func(line int, removed bool, message string) tasks.Task {
		return w.onTask("comment", object{"id": id, "version": first.Version, "path": "limits.js", "line": line, "removed": removed, "message": message})
	}
	comment(6, false, "why twice?")
	comment(2, true, "this was fine")
	w.onTask("uncomment", object{"id": id, "comment": comment(1, false, "never mind").Comments[2].ID})
	w.wantKind("squadls/tasks/comment", object{"id": id, "path": "limits.js", "line": 1, "message": " "}, "invalid")

	w.onTask("edit", object{"id": id, "path": "limits.js", "text": "// More\n" + *first.Files[0].After})
	wantEqual(t, "the comments", comment(3, false, "typed before the edit").Comments, []tasks.Comment{
		{ID: 1, Path: "limits.js", Line: 7, Code: "return 2 * timeout;", Message: "why twice?"},
		{ID: 2, Path: "limits.js", Line: 2, Removed: true, Code: "const retries = 3;", Message: "this was fine"},
		{ID: 4, Path: "limits.js", Line: 3, Outdated: true, Message: "typed before the edit"},
	})

	s.model.Append("Hannibal", "!hold told")
	s.mustRun("task", "revise", "--detach", id, "See my comments")
	w.awaitHeld("told")
	s.wantPrompt("- limits.js:7 `return 2 * timeout;`: why twice?")
	s.wantPrompt("`const retries = 3;` (before the change): this was fine")
	s.wantPrompt("I have edited or rejected parts of your change to limits.js")
	wantEqual(t, "what is unsent", len(s.show(id).Comments), 0)
}

func TestAFollowUpSendsTheCommentsOnAnAcceptedTask(t *testing.T) {
	s := newScene(t, raiseRetries, nil)
	w := s.editing()
	id := w.ready().ID
	w.onTask("comment", object{"id": id, "path": "limits.js", "line": 2, "message": "name this"})
	w.onTask("accept", object{"id": id})
	w.awaitMessage("have not been sent")
	wantText(t, w.onTask("revise", object{"id": id, "text": ""}).Instruction, "name this")
	wantEqual(t, "what is unsent", len(s.show(id).Comments), 0)
}

func TestAnEditedProposalIsProvedAgain(t *testing.T) {
	s := newScene(t, raiseRetries, map[string]string{"limits.js": strings.ReplaceAll(limits, "\n", "\r\n"), "check.sh": "! grep -q 300 limits.js\n"})
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "[tasks]\ncheck = \"sh check.sh\"\n"))
	w := s.editing()
	id := w.ready().ID
	shown := w.diff(id)
	edit := object{"id": id, "version": shown.Version, "path": "limits.js", "text": strings.Replace(*shown.Files[0].After, "= 5", "= 300", 1)}
	if task := w.onTask("edit", edit); !task.Proof.Stale || !task.Warns(tasks.EditedWarning) {
		t.Fatalf("after an edit the task is %+v", task)
	}
	w.wantKind("squadls/tasks/edit", edit, "conflict")
	w.wantKind("squadls/tasks/accept", object{"id": id, "version": shown.Version, "force": true}, "conflict")
	s.until("the edit fails the check", func() bool { return s.show(id).State == tasks.Vetoed })

	wantEqual(t, "what is edited", len(w.onTask("restore", object{"id": id}).Edited), 0)
	wantEqual(t, "the restored diff", w.diff(id), shown)
	s.until("the check passes again", func() bool { return s.show(id).State == tasks.Ready })
	wantText(t, w.wantKind("squadls/tasks/reject", hunkOf(id, 0), "wrong_state"), "discard the task instead")
}

// Whatever is rejected, edited and accepted in whatever order, the project gets what the diff shows, and a revert takes all of it back.
func TestTheProjectGetsWhatTheAmendedDiffShows(t *testing.T) {
	const blocks = 6
	block := func(i int, value string) string {
		return fmt.Sprintf("const v%d = %s;\n// after %[1]d\n// and more of %[1]d\n", i, value)
	}
	file := func(values []string) (text string) {
		for i, value := range values {
			text += block(i, value)
		}
		return text
	}
	start, proposed := slices.Repeat([]string{"0"}, blocks), slices.Repeat([]string{"1"}, blocks)
	s := newScene(t, fmt.Sprintf(`file_ops {"operation":"write","path":"limits.js","content":%q}`, file(proposed)), map[string]string{"limits.js": file(start)})
	w, id := s.window(s.Project), s.delegate("Raise them")
	s.reaches(id, tasks.Ready)
	random := rand.New(rand.NewPCG(1, 2))
	for range 8 {
		shown, project := slices.Clone(proposed), slices.Clone(start)
		for _, i := range random.Perm(blocks)[1:] {
			index := len(slices.DeleteFunc(slices.Clone(shown[:i]), func(value string) bool { return value == "0" }))
			switch random.IntN(3) {
			case 0:
				w.onTask("accept", hunkOf(id, index))
				project[i] = shown[i]
			case 1:
				w.onTask("reject", hunkOf(id, index))
				shown[i] = "0"
			default:
				shown[i] = "2"
				w.onTask("edit", object{"id": id, "path": "limits.js", "text": file(shown)})
			}
			wantEqual(t, "the proposal", *w.diff(id).Files[0].After, file(shown))
			s.wantDisk("limits.js", file(project))
		}
		if i := slices.Index(project, "1"); i >= 0 {
			w.wantKind("squadls/tasks/edit", object{"id": id, "path": "limits.js", "text": strings.Replace(file(shown), block(i, "1"), block(i, "3"), 1)}, "conflict")
		}
		wantEqual(t, "the state", w.onTask("accept", object{"id": id}).State, tasks.Accepted)
		s.wantDisk("limits.js", file(shown))
		w.onTask("revert", object{"id": id})
		s.wantDisk("limits.js", file(start))
		w.onTask("restore", object{"id": id})
	}
}

func TestRejectingTheRestAcceptsTheTask(t *testing.T) {
	w := newScene(t, twoHunks+"\n"+`file_ops {"operation":"write","path":"new.js","content":"x\n"}`, nil).editing()
	id := w.ready().ID
	w.onTask("accept", hunkOf(id, 1))
	wantEqual(t, "the rest", w.onTask("reject", object{"id": id, "paths": []string{"new.js"}}).Extent, "limits.js, +1 -1 left")
	wantEqual(t, "the state", w.onTask("reject", hunkOf(id, 0)).State, tasks.Accepted)
	w.wantBuffer(strings.Replace(limits, "return timeout", "return 2 * timeout", 1))
	wantEqual(t, "the restored rest", w.onTask("restore", object{"id": id}).Extent, "2 files, +2 -1 left")
}

func TestEachTestOfAProofHasItsLine(t *testing.T) {
	const old = "package m\n\nimport \"testing\"\n\n// TestOld is red.\nfunc TestOld(t *testing.T) {\n\tt.Run(\"sub\", func(t *testing.T) { t.Fail() })\n}\n"
	const added = "package m\n\nimport \"testing\"\n\nfunc TestN(t *testing.T) {\n\tif N != 2 {\n\t\tt.Fail()\n\t}\n}\n"
	s := newScene(t, `file_edit {"path":"m/m.go","old":"1","new":"2"}`+"\n"+fmt.Sprintf(`file_ops {"operation":"write","path":"m/n_test.go","content":%q}`, added),
		map[string]string{"go.mod": "module m\n\ngo 1.22\n", "m/m.go": "package m\n\nconst N = 1\n", "m/old_test.go": old})
	id := s.delegate("Raise N")
	s.reaches(id, tasks.Ready)
	var got struct{ Tests []tasks.Test }
	s.window(s.Project).call("squadls/tasks/tests", object{"id": id}, &got)
	wantEqual(t, "the first test", got.Tests[0], tasks.Test{Name: "TestN", Group: "Fixed", Path: "m/n_test.go", Line: 5, InDiff: true})
	wantEqual(t, "the last test", got.Tests[len(got.Tests)-1], tasks.Test{Name: "TestOld/sub", Group: "Still failing", Path: "m/old_test.go", Line: 6})
}

func TestManyWaitingTasksAreOneNotice(t *testing.T) {
	s := newScene(t, "", nil)
	const many = 4
	for i := range many {
		s.model.Append("Face", fmt.Sprintf(`file_edit {"path":"limits.js","old":"= 3","new":"= %d"}`+"\nsay Done.", 4+i))
		s.reaches(s.delegate("--agent", "Face", "Raise it"), tasks.Ready)
	}
	w := s.editing()
	w.awaitMessage("4 tasks await you")
	screen := w.await("their markers", func(s fakeeditor.Screen) bool { return len(s.Diagnostics[w.file]) == many })
	wantEqual(t, "the number of messages", len(screen.Messages), 1)
}
