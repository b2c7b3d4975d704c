package pipeline

import (
	"context"

	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// The terms of an attempt hold for all its rounds, whatever becomes of the config.
type terms struct {
	Tooling      workdir.Tooling `json:"tooling"`
	MaxRevisions int             `json:"maxRevisions"`
	Competes     bool            `json:"competes,omitzero"`
}

// setUp starts the attempt and provides the project's dependencies.
func (a Attempt) setUp(ctx context.Context) (terms, error) {
	return busyStage(ctx, a, "setup", func() (t terms, err error) {
		now, err := a.Folder.Settings()
		if err != nil {
			return t, err
		}
		t.MaxRevisions = now.Tasks.MaxRevisions
		_, err = a.Task.Update(func(r *tasks.Record) {
			t.Competes = r.Competes()
			r.Enter(tasks.Running)
			r.Show("providing dependencies")
		})
		if err != nil {
			return t, err
		}
		if t.Tooling, err = a.Folder.SetUp(ctx); err != nil || t.Tooling.SetupFailure == "" {
			return t, err
		}
		_, err = a.Task.Update(func(r *tasks.Record) {
			r.Log(tasks.SetupEvent, "", "failed: "+t.Tooling.SetupFailure)
			r.Warn(tasks.SetupWarning, "setup (%s) failed, so the check may too; the log has its output, and tasks.setup sets another command", t.Tooling.Setup)
		})
		return t, err
	})
}
