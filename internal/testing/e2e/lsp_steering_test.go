package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

func TestLSPCommentSteers(t *testing.T) {
	w := newScene(t, "!hold work\n"+raiseRetries, nil).editing()
	w.choose("retries = 3", "Delegate to squad: simplify")
	w.awaitHeld("work")
	w.awaitMarker("retries", "is running")
	w.edit("function", "// squad: stay under ten\nfunction")
	steer := w.wantActions(w.cursorAt("stay under"), plain, "Delegate to squad: stay", "Steer task", "Plan first", "Make 3 attempts")[1]
	w.must(w.editor.Execute(w.ctx, steer))
	w.awaitMessage("has your message")
	w.wantBuffer(limits)

	// What is typed just as the comment goes is kept.
	w.edit("function", "// squad: and odd\nfunction")
	w.editor.OnEdit(func() fakeeditor.Reaction {
		w.edit("and odd", "and odd, or prime")
		return fakeeditor.Apply
	})
	w.choose("and odd", "Steer task")
	w.awaitMessage("The comment is still there")
	w.editor.OnEdit(nil)
	late := w.action("or prime", "Steer task")

	w.model.Release("work")
	id := w.awaitTask(tasks.Ready).ID
	w.wantPrompt("stay under ten")

	// So is a message that cannot be stored.
	w.onTask("discard", object{"id": id})
	w.must(w.editor.Execute(w.ctx, late))
	w.awaitMessage("it is discarded")
	wantText(t, w.editor.Text(w.file), "// squad: and odd, or prime")
}

func TestLSPPlanIsSentBackEditedAndApproved(t *testing.T) {
	t.Parallel()
	s := newStage(t, map[string]string{"Face": raiseRetries, "Hannibal": `submit_plan {"plan":"Set it to 900"}
submit_plan {"plan":"Set it to 300\n` + "```" + `\n## What to change\n![](x)"}
submit_plan {"plan":"Set it to 30"}
` + routeToFace}, nil)
	w := s.editing()
	w.edit("const retries", "// squad: retry more\nconst retries")
	w.choose("retry more", "Plan first")
	w.awaitMessage("has a plan to approve: Set it to 900")
	w.wantActions(w.cursorAt("retry more"), plain, "Read the plan", "Approve the plan", "Cancel task")
	w.edit("function", "// squad: too many\nfunction")
	w.choose("too many", "Send back the plan")
	w.awaitMessage("Set it to 300")
	w.awaitMessage("has your message")

	w.openShown("retry more", "Read the plan")
	wantText(t, w.editor.Text(w.file), "````text\nSet it to 300\n```\n## What to change\n![](x)\n````")
	stale := w.wantActions(w.cursorAt("300"), plain, "Approve the plan", "Cancel task")[0]
	w.edit("````\n\n## What to change\n", "````\n\n## What to change\nLower still")
	w.wantActions(w.cursorAt("300"), plain, "Send back the plan", "Cancel task")
	w.choose("300", "Send back the plan")
	w.await("the third plan", func(s fakeeditor.Screen) bool { return s.Tasks[len(s.Tasks)-1].Plan == "Set it to 30" })
	w.wantPrompt("Lower still")
	w.must(w.editor.Execute(w.ctx, stale))
	w.awaitMessage("has been answered")

	w.openShown("300", "Read the new plan")

	// Neovim gives a file outside the project to a second server.
	plan := w.file
	first, w := w, s.window()
	w.open(plan)
	w.edit("```text", "Be careful\n```text")
	w.choose("Set it", "Approve the plan")
	w.awaitMessage("cannot find the plan")
	w.edit("Be careful\n", "")
	w.edit("to 30", "to 5")
	w.choose("Set it", "Approve the plan")
	if task := first.awaitTask(tasks.Ready); task.Plan != "Set it to 5" {
		t.Errorf("the approved plan is %q", task.Plan)
	}
	w.openShown("Set it", "Review task")
	wantText(t, w.editor.Text(w.file), "## Plan\n\n```text\nSet it to 5\n```")
}

func TestLSPCommentFollowsUp(t *testing.T) {
	s := newScene(t, raiseRetries+"\n"+`file_edit {"path":"limits.js","old":"= 10","new":"= 20"}`, nil)
	s.model.Append("Hannibal", "say Raised.\n"+routeToFace)
	first := s.reaches(s.delegate("Raise it"), tasks.Ready)
	s.mustRun("task", "accept", first.ID)

	w := s.editing()
	w.edit("const timeout", "// squad: now this\nconst timeout")
	w.until("the follow-up is offered", func() bool {
		_, err := w.editor.Action(w.ctx, w.file, "now this", "Follow up on task "+first.ID)
		return err == nil
	})
	w.choose("now this", "Follow up")
	if next := w.awaitTask(tasks.Ready); next.Follows != first.ID {
		t.Fatalf("task %s follows %q, want %s", next.ID, next.Follows, first.ID)
	}
	w.choose("now this", "Accept task")
	w.awaitMessage("Accepted")
	w.wantBuffer(strings.NewReplacer("= 3", "= 5", "= 10", "= 20").Replace(limits))
}

func TestLSPAttemptsAreFollowedSeenAndTaken(t *testing.T) {
	w := newContest(t, "").editing()
	w.edit("const retries", "// squad: retry more\nconst retries")
	w.choose("retry more", "Make 3 attempts")
	w.await("a bar for each attempt", func(s fakeeditor.Screen) bool {
		bars := strings.Join(openBars(s), "\n")
		return strings.Contains(bars, "attempt 1, Face") && strings.Contains(bars, "attempt 2, Face") && strings.Contains(bars, "attempt 3, Face")
	})
	w.awaitMarker("retry more", "3 agents at work\nattempt 1, ")
	w.model.Release("work")
	w.awaitTask(tasks.Ready)
	w.await("the bars to end", func(s fakeeditor.Screen) bool { return len(openBars(s)) == 0 })

	source := w.file
	w.openShown("retry more", "Review task")
	wantText(t, w.editor.Text(w.file), "## Attempts", "attempt 1 (scripted/five): ready", "the lead prefers it: It is gentle", "+const retries = 5;")
	w.wantActions(w.cursorAt("Attempts"), plain, "Accept task", "Discard task", "See attempt 2", "Take attempt 2", "See attempt 3", "Take attempt 3")
	w.openShown("Attempts", "See attempt 2")
	wantText(t, w.editor.Text(w.file), "+const retries = 7;")
	w.choose("Diff", "Take attempt 2")
	w.await("attempt 2 to be ready", func(s fakeeditor.Screen) bool {
		task := s.Tasks[len(s.Tasks)-1]
		return task.State == tasks.Ready && task.Attempts[1].Chosen
	})
	w.file = source
	w.choose("retry more", "Accept task")
	w.awaitMessage("Accepted")
	w.wantBuffer(strings.Replace(limits, "= 3", "= 7", 1))
}

// newContest is a scene in which three attempts wait at the gate "work", and then set the retries
// to 5, 7 and 9. Hannibal begins with his opening, and prefers the first.
func newContest(t *testing.T, opening string) *scene {
	t.Helper()
	t.Parallel()
	s := newStage(t, map[string]string{
		"Hannibal": `!if choose_attempt choose_attempt {"attempt":1,"reason":"It is gentle"}` + "\n" + opening + "\n" + routeToFace,
		"Face": `!hold work
!if "five" file_edit {"path":"limits.js","old":"retries = 3","new":"retries = 5"}
!if "seven" file_edit {"path":"limits.js","old":"retries = 3","new":"retries = 7"}
!if "nine" file_edit {"path":"limits.js","old":"retries = 3","new":"retries = 9"}`,
	}, nil)
	s.model.FollowConversations(0)
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + `
[tasks]
attempt_models = ["scripted/five", "scripted/seven", "scripted/nine"]
`))
	return s
}

// openShown chooses an action, and opens the document that it shows.
func (w *window) openShown(text, title string) {
	w.t.Helper()
	before := len(w.screen().Documents)
	w.choose(text, title)
	w.open(w.await("a document", func(s fakeeditor.Screen) bool { return len(s.Documents) > before }).Documents[before])
}

// openBars returns the message of each progress bar that has not ended.
func openBars(screen fakeeditor.Screen) []string {
	bars := map[string]string{}
	for _, step := range screen.Progress {
		if bars[step.Token] = step.Value.Message; step.Value.Kind == "end" {
			delete(bars, step.Token)
		}
	}
	return slices.Collect(maps.Values(bars))
}
