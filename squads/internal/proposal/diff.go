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
	stored, err := changesAttachment.Get(ctx, q, r.ID)
	if err != nil {
		return tasks.Diff{}, err
	}
	files, err := change.LoadAll(ctx, q.Blobs(r.ID), stored)
	diff := tasks.Diff{Patch: change.Patch(files), Files: make([]tasks.FileDiff, len(files)), Version: versionOf(stored)}
	accepted := r.AcceptedFiles()
	for i, f := range files {
		name := change.Name(f.Path)
		diff.Files[i] = tasks.FileDiff{Path: name, Hunks: []tasks.Hunk{}}
		diff.Files[i].Before, diff.Files[i].After = f.Texts()
		for n, h := range f.Hunks() {
			taken := accepted[name] || slices.Contains(r.Decision.Hunks[name], n)
			diff.Files[i].Hunks = append(diff.Files[i].Hunks, tasks.Hunk{
				BeforeLine: h.BeforeLine, BeforeCount: h.BeforeCount, AfterLine: h.AfterLine, AfterCount: h.AfterCount, Accepted: taken,
			})
		}
	}
	return diff, err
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
