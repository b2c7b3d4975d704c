//go:build servers && released

package e2e

import (
	"os"
	"testing"
	"time"

	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

// These start from the released build in $SQUADLS_RELEASED, whose worker is still running when the upgrade comes.

func TestReleasedWorkerMakesWay(t *testing.T) {
	for _, database := range []string{"sqlite", "postgres"} {
		t.Run(database, func(t *testing.T) {
			t.Parallel()
			s := newUpgradeStage(t)
			if s.Binary, s.patience = os.Getenv("SQUADLS_RELEASED"), 3*time.Minute; database == "postgres" {
				s.withPostgres()
			}
			s.leaveTasks()
			s.Binary = binary
			s.finishTasks(leftTasks)
		})
	}
}

func TestReleasedFleetMakesWay(t *testing.T) {
	t.Parallel()
	s := newUpgradeStage(t)
	s.Binary = os.Getenv("SQUADLS_RELEASED")
	f := s.withFleet("")
	old := f.addWorker()
	asking := f.reaches(f.delegate("Raise the retries, ASKING first"), tasks.Waiting)
	vetoed := f.show(f.delegate("Raise the retries, and be VETOED once"))
	f.must(f.model.AwaitHeld(t.Context(), "second"))

	f.Binary = binary
	past := len(f.model.Requests())
	f.addWorker()
	f.model.Release("second")
	old.await("stopped")
	f.finishTask(asking, past)
	f.finishTask(vetoed, past)
}

func TestReleasedRevisionOfAFailedCheckGoesOn(t *testing.T) {
	t.Parallel()
	s := newStage(t, map[string]string{"Face": `shell {"command":"echo bad > value"}
say Done.
shell {"command":"echo begun > mending"}
!hold mend
shell {"command":"echo good > value"}`}, nil)
	s.model.FollowConversations(0)
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "[tasks]\ncheck = '! grep -s bad value'\n"))
	s.Binary = os.Getenv("SQUADLS_RELEASED")
	id := s.delegate("--agent", "Face", "Set it")
	s.must(s.model.AwaitHeld(t.Context(), "mend"))
	s.mustRun("worker", "--stop")

	s.Binary = binary
	s.model.Release("mend")
	if task := s.reaches(id, tasks.Ready); len(task.Files) != 2 || !task.Proof.Is(tasks.Checked) {
		t.Errorf("got %+v", task)
	}
}
