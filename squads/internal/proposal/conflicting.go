package proposal

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// A revision replaces the diff, and drops what conflicts with the user's edits. The
// squad's version of each such file is kept on the user's machine.

// conflictingField holds those that a fleet's worker has found, until the user's machine takes them.
const conflictingField store.Field[[]change.File] = "conflicting"

// ConflictsFolder returns where they are kept.
func ConflictsFolder(home, id string) string {
	return filepath.Join(taskstore.Folder(home, id), "conflicts")
}

// KeepConflicting writes the new versions of some files into the [ConflictsFolder].
func KeepConflicting(home, id string, files []change.File) error {
	folder := change.Folder(ConflictsFolder(home, id))
	for _, f := range files {
		if err := errors.Join(os.MkdirAll(string(folder), 0o700), folder.Write(f.Path, f.After)); err != nil {
			return err
		}
	}
	return nil
}

// SendConflicting is [KeepConflicting] for a fleet's worker. [Reconcile] finishes the job.
func SendConflicting(files []change.File) taskstore.Edit {
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		waiting, err := conflictingField.Get(ctx, q, r.ID)
		if err != nil {
			return err
		}
		return conflictingField.Put(ctx, q, r.ID, append(waiting, files...))
	}
}

func receiveConflicting(ctx context.Context, s taskstore.Store, r tasks.Record) (news string, err error) {
	_, err = s.Transact(ctx, r.ID, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		files, err := conflictingField.Get(ctx, q, r.ID)
		return errors.Join(err, KeepConflicting(s.Home, r.ID, files), conflictingField.Delete(ctx, q, r.ID))
	})
	return "", err
}
