//go:build servers

package e2e

import (
	"maps"
	"strings"
	"testing"

	"squadls/squads/tasks"
)

func TestPostgresAnotherWorkerGoesOnWithEveryFork(t *testing.T) {
	scripts := maps.Clone(atOnceScripts)
	scripts["Face"] = strings.Replace(scripts["Face"], "say Written.", "!hold written\nsay Written.", 1)
	f := newStage(t, scripts, map[string]string{"shared": "0\n"}).withFleet(atOnceConfig)
	f.model.FollowConversations(0)
	first := f.addWorker()
	id := f.delegate("--plan", "Do both parts")
	f.until("the plan", func() bool { return f.show(id).Question != nil })
	f.mustRun("task", "answer", id, "approve")
	f.until("all four have written", func() bool {
		waiting := 0
		for _, request := range f.model.Requests() {
			if request.Script == "Face" && strings.Contains(request.Body, "> shared") {
				waiting++
			}
		}
		return waiting == 4
	})
	if runs := f.show(id).Runs; len(runs) != 4 {
		t.Errorf("the runs are %+v", runs)
	}

	second := f.addWorker()
	f.must(first.Process.Kill())
	f.mustRun("task", "steer", id, "A remark.")
	second.await("claimed a task")
	f.model.Release("written")
	f.reaches(id, tasks.Ready)
	f.wantAtOnceResult(id, []string{"A remark."})

	f.mustRun("task", "take", id, "1")
	f.mustRun("task", "accept", id)
	wantText(t, f.mustRun("task", "diff", id), "+one\n")
}
