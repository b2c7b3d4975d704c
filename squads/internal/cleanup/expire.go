package cleanup

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"squadls/squads/internal/ipc"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// Expire removes the results of tasks that were accepted or discarded over
// tasks.keep_days ago. What was asked, and the log, stay.
func Expire(ctx context.Context, s taskstore.Store, source settings.Source, workspaces ...string) {
	for _, workspace := range workspaces {
		now, err := source.Current(workspace)
		if err != nil {
			continue // Without the config, there is no knowing how long to keep them.
		}
		before := time.Now().AddDate(0, 0, -min(now.Tasks.KeepDays, 36_500))
		if err := expire(ctx, s, workspace, before); err != nil && ctx.Err() == nil {
			slog.Warn("cannot remove old results", "error", err)
		}
	}
}

// Shrink gives the disk back what the database no longer needs. That can take seconds.
func Shrink(ctx context.Context, s taskstore.Store) {
	if err := s.DB.Shrink(ctx); err != nil && ctx.Err() == nil {
		slog.Warn("cannot shrink the database", "error", err)
	}
}

var errReopened = errors.New("the task has been reopened")

func expire(ctx context.Context, s taskstore.Store, workspace string, before time.Time) error {
	due, err := store.Decided[tasks.Record](ctx, s.DB.Read(), workspace, before)
	if err != nil || len(due) == 0 {
		return err
	}
	unlock, err := s.Runtime(workspace).Lock(ctx, ipc.DecisionLock)
	if err != nil {
		return err
	}
	defer unlock()
	for _, seen := range due {
		_, err := s.Transact(ctx, seen.ID, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
			if r.Version != seen.Version {
				return errReopened
			}
			r.Decision.Expired = true
			return q.DeleteResults(ctx, r.ID)
		})
		if err == nil {
			Remove(taskstore.Folder(s.Home, seen.ID))
		} else if !errors.Is(err, errReopened) {
			return err
		}
	}
	return nil
}
