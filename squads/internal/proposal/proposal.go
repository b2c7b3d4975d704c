// Package proposal keeps a task's diff, and knows how much of it is in the user's
// project. It accepts and reverts, all or nothing.
package proposal

import (
	"context"
	"errors"
	"slices"

	"squadls/internal/shorten"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

const changesField store.Field[[]change.Stored] = "changes"

// Files returns a task's diff.
func Files(ctx context.Context, q store.Queries, id string) ([]change.File, error) {
	stored, err := changesField.Get(ctx, q, id)
	if err != nil {
		return nil, err
	}
	return change.LoadAll(ctx, q.Blobs(id), stored)
}

// Set returns the edit that makes files a task's diff. What was accepted of the last one is in their base.
func Set(files []change.File) taskstore.Edit {
	summary := Summarize(files) // That takes too long for a transaction.
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		return set(ctx, q, r, files, summary)
	}
}

func set(ctx context.Context, q store.Queries, r *tasks.Record, files []change.File, summary []tasks.File) error {
	a, err := openAccount(ctx, q, r)
	if err != nil {
		return err
	}
	if err := errors.Join(followComments(ctx, q, r, files), originalField.Delete(ctx, q, r.ID)); err != nil {
		return err
	}
	a.rebase(slices.Clone(summary))
	var binary []string
	for _, f := range summary {
		if f.Binary {
			binary = append(binary, f.Path)
		}
	}
	r.WarnIf(len(binary) > 0, tasks.BinaryWarning, "these files are binary, so neither you nor the reviewers are shown their content: %s", shorten.List(binary))

	blobs := q.Blobs(r.ID)
	stored, err := change.StoreAll(ctx, blobs, files)
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, f := range stored {
		used[f.Before.Sum], used[f.After.Sum] = true, true
	}
	for _, applied := range a.applied {
		for _, one := range applied {
			used[one.Before.Sum], used[one.After.Sum], used[one.Proposed.Before.Sum], used[one.Proposed.After.Sum] = true, true, true, true
		}
	}
	return errors.Join(changesField.Put(ctx, q, r.ID, stored), a.close(ctx, q), blobs.Keep(ctx, used))
}

// Summarize returns the size of each file's change.
func Summarize(files []change.File) []tasks.File {
	summary := make([]tasks.File, len(files))
	for i, f := range files {
		added, removed := f.Lines()
		summary[i] = tasks.File{Path: change.Name(f.Path), Status: f.Status(), Added: added, Removed: removed, Binary: f.Binary()}
	}
	return summary
}
