package e2e

import (
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/squads/tasks"
)

func TestLSPOffersEachSquad(t *testing.T) {
	s := newScene(t, "", nil)
	w := s.editing()
	w.reloaded("squads", func() {
		s.must(s.Command(w.ctx, "squad", "create", "api").Run())
		s.must(s.Command(w.ctx, "squad", "create", "web").Run())
	}, func() bool {
		actions, err := w.editor.Actions(w.ctx, w.file, w.find("retries"), fakeeditor.ActionContext{})
		s.must(err)
		return slices.ContainsFunc(actions, func(a fakeeditor.Action) bool { return strings.HasPrefix(a.Title, "Delegate to squad web: ") })
	})
	w.choose("retries", "Delegate to squad web: simplify")
	if task := w.awaitTask(tasks.Done); task.Squad != "web" {
		t.Errorf("squad %s took the task", task.Squad)
	}
	var list struct {
		Squads []struct {
			Slug     string
			Agents   []struct{ Name, Status string }
			Warnings []tasks.Warning
		}
	}
	w.call("squadls/squads/list", nil, &list)
	if len(list.Squads) != 2 || len(list.Squads[0].Warnings) != 3 || list.Squads[1].Agents[0].Name != "Optimus Prime" {
		t.Errorf("the squads are %+v", list.Squads)
	}
}

func TestLSPFindingsOnOwnChanges(t *testing.T) {
	s := newScene(t, "", nil)
	s.model.Append("B.A. Baracus.review", "!hold review\n"+
		`submit_review {"approved":false,"comments":"A flood","findings":[{"path":"limits.js","line":2,"message":"Too many"}]}`)
	w := s.editing()
	w.edit("retries = 3", "retries = 300")
	w.choose("retries", "Review my changes with squad")
	w.awaitHeld("review")
	w.edit("// Limits", "// Typed meanwhile.\n// Limits")
	s.model.Release("review")
	if got := w.awaitProblem(w.file, "B.A. Baracus 🛡️: Too many"); got.Range != w.find("const retries = 300;") || got.Severity != 2 {
		t.Errorf("the finding is %+v", got)
	}
	w.choose("Typed", "Discard task")
	w.awaitNoProblem(w.file)
}
