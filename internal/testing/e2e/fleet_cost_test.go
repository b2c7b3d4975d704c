//go:build servers

package e2e

import (
	"testing"

	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

func TestPostgresTaskWaitsAtItsCapAndForAReset(t *testing.T) {
	f := newFleet(t, "say Done.\n!status 429 7200\n", map[string]string{"limits.js": limits}, "max_cost = 0.01\n")
	f.workerConfig = "[prices.\"scripted/test\"]\noutput = 1000\n"
	w := f.editing()
	first := f.addWorker()
	task := w.onTask("delegate", object{"instruction": "Look", "agent": "Face"})
	if asking := w.awaitTask(tasks.Waiting); asking.Question == nil || asking.Question.Cost.Cap != 0.01 {
		t.Fatalf("got %+v", asking)
	}
	second := f.addWorker()
	f.must(first.Process.Kill())
	second.await("claimed a task")
	w.onTask("answer", object{"id": task.ID, "text": "5"})
	done := w.awaitTask(tasks.Done)

	var totals tasks.Totals
	if w.call("squadls/usage", object{}, &totals); totals.Total != done.Usage.Tally || totals.Total.CostText != "$0.0020" {
		t.Errorf("the total is %+v, and the task's %+v", totals.Total, done.Usage)
	}
	other := newBed(t, nil)
	other.Binary = f.Binary
	f.must(other.Configure(testbed.ScriptedConfig(f.model.URL()) + "[database]\nurl = \"" + f.database + "\"\n"))
	output, err := other.Command(t.Context(), "usage").CombinedOutput()
	f.must(err)
	wantText(t, string(output), "No task has called a model")

	w.onTask("revise", object{"id": task.ID, "text": "Look again"})
	wantText(t, w.awaitTask(tasks.Waiting).Activity, "usage limit")
	if cancelled := w.onTask("cancel", object{"id": task.ID}); cancelled.State != tasks.Cancelled {
		t.Errorf("it is %s", cancelled.State)
	}
}
