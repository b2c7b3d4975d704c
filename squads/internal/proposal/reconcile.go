package proposal

import (
	"context"
	"errors"
	"io/fs"

	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// A task's state can fall behind the user's files in two ways: the process that was
// deciding dies halfway, or a buffer that a decision edited is closed without saving.

// backlog holds each kind of thing that a task can have left to do, and how to find the tasks that have it.
var backlog = []struct {
	holders   func(ctx context.Context, q store.Queries, workspace string) ([]string, error)
	reconcile func(context.Context, taskstore.Store, tasks.Record) (news string, err error)
}{
	{journalField.Holders, recoverDecision},
	{unsavedField.Holders, followBuffers},
	{conflictingField.Holders, receiveConflicting},
}

// MayBeBehind reports whether [Reconcile] has anything to look at.
func MayBeBehind(ctx context.Context, q store.Queries, workspace string) (bool, error) {
	for _, kind := range backlog {
		if ids, err := kind.holders(ctx, q, workspace); err != nil || len(ids) > 0 {
			return len(ids) > 0, err
		}
	}
	return false, nil
}

// Reconcile brings the states of a workspace's tasks in line with its files, and tells what it
// has put right. The caller holds the lock on decisions. A project that is gone, or on another
// branch, says nothing about a task, which then waits for its return.
func Reconcile(ctx context.Context, s taskstore.Store, workspace string, tell func(news string)) error {
	for _, kind := range backlog {
		ids, err := kind.holders(ctx, s.DB.Read(), workspace)
		if err != nil {
			return err
		}
		for _, id := range ids {
			r, err := s.Get(ctx, id)
			if err != nil {
				return err
			}
			news, err := kind.reconcile(ctx, s, r)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if news != "" {
				tell("Task " + id + ": " + news)
			}
		}
	}
	return nil
}
