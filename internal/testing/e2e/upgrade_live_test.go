//go:build servers && released

package e2e

import (
	"os"
	"testing"
	"time"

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
