package store

import (
	"context"
	"strings"
	"time"
)

// Decided returns the tasks of a workspace that were decided before a time, and still have their results.
func Decided[T any](ctx context.Context, q Queries, workspace string, before time.Time) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM tasks WHERE workspace = $1 AND decided_at > 0 AND decided_at <= $2`, q.store.Scope(workspace), before.UnixNano())
}

// WorkspacesWithResults returns this home's workspaces in which a decided task still has its results.
func (q Queries) WorkspacesWithResults(ctx context.Context) (workspaces []string, err error) {
	err = q.each(ctx, `SELECT DISTINCT workspace FROM tasks WHERE decided_at > 0`, nil, func(scope []byte) error {
		if workspace, own := strings.CutPrefix(string(scope), q.store.owner); own {
			workspaces = append(workspaces, workspace)
		}
		return nil
	})
	return workspaces, err
}

// DeleteResults deletes a task's conversations, files and each [Field]. Its record and log stay.
func (q Queries) DeleteResults(ctx context.Context, task string) error {
	for _, table := range []string{"agent_runs", "messages", "blobs", "attachments"} {
		if err := q.exec(ctx, `DELETE FROM `+table+` WHERE task = $1`, task); err != nil {
			return err
		}
	}
	return nil
}
