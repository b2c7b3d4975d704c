package proposal

import (
	"context"
	"slices"
	"strings"

	"squadls/internal/digest"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

// Diff returns a task's diff as clients see it.
func Diff(ctx context.Context, q store.Queries, r tasks.Record) (tasks.Diff, error) {
	if err := r.HasResults(); err != nil {
		return tasks.Diff{}, err
	}
	stored, err := changesField.Get(ctx, q, r.ID)
	if err != nil {
		return tasks.Diff{}, err
	}
	files, err := change.LoadAll(ctx, q.Blobs(r.ID), stored)
	diff, accepted := DiffOf(files), r.AcceptedFiles()
	diff.Version = versionOf(stored)
	for i, f := range diff.Files {
		if hunks := r.Decision.Hunks[f.Path]; hunks != nil {
			_, diff.Files[i].WithAccepted = change.File{Before: files[i].Before, After: files[i].With(hunks)}.Texts()
		}
		for n := range f.Hunks {
			f.Hunks[n].Accepted = accepted[f.Path] || slices.Contains(r.Decision.Hunks[f.Path], n)
		}
	}
	return diff, err
}

// DiffOf returns a change as clients see it. It has no version, since it cannot be accepted.
func DiffOf(files []change.File) tasks.Diff {
	diff := tasks.Diff{Patch: change.Patch(files), Files: make([]tasks.FileDiff, len(files))}
	for i, f := range files {
		shown := tasks.FileDiff{Path: change.Name(f.Path), Hunks: []tasks.Hunk{}}
		shown.Before, shown.After = f.Texts()
		for _, h := range f.Hunks() {
			shown.Hunks = append(shown.Hunks, tasks.Hunk{BeforeLine: h.BeforeLine, BeforeCount: h.BeforeCount, AfterLine: h.AfterLine, AfterCount: h.AfterCount})
		}
		diff.Files[i] = shown
	}
	return diff
}

func versionOf(files []change.Stored) string { return digest.Of(files)[:16] }

// maxPatchBytes bounds a patch in an assignment.
const maxPatchBytes = 96 << 10

// ForPrompt returns the patch of some files, cut at a line to what a prompt can hold.
func ForPrompt(files []change.File) (patch string, cut bool) {
	if patch = strings.ReplaceAll(change.Patch(files), "\x00", "␀"); len(patch) <= maxPatchBytes {
		return patch, false
	}
	return patch[:strings.LastIndexByte(patch[:maxPatchBytes], '\n')+1], true
}
