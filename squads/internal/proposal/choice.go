package proposal

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
	"squadls/squads/tasks"
)

// A choice is what one accept takes of a file.
type choice struct {
	change.Stored
	// earlier and hunks are those that are accepted before it and after. With no hunks, all of the file is.
	earlier, hunks []int
}

// choose returns what is asked for and not accepted yet.
func choose(ctx context.Context, r tasks.Record, blobs change.Blobs, files []change.Stored, a tasks.Acceptance) (chosen []choice, err error) {
	if a.Version != "" && a.Version != versionOf(files) {
		return nil, fault.Conflict.Errorf("cannot accept task %s: its diff has changed since you opened it, so nothing was applied; review it again", r.ID)
	}
	accepted := r.AcceptedFiles()
	files = slices.DeleteFunc(files, func(f change.Stored) bool { return accepted[f.Name] })
	counts, err := checkChoice(ctx, r, blobs, files, a)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		c := choice{Stored: f, earlier: r.Decision.Hunks[f.Name]}
		taken := slices.Clone(c.earlier)
		for _, hunk := range a.Hunks {
			if hunk.Path == f.Name && !slices.Contains(taken, hunk.Index) {
				taken = append(taken, hunk.Index)
			}
		}
		switch {
		case len(a.Paths)+len(a.Hunks) == 0 || slices.ContainsFunc(a.Paths, func(path string) bool { return covers(r.Workspace, path, f) }):
		case len(taken) == len(c.earlier):
			continue
		case len(taken) < counts[f.Name]:
			c.hunks = taken
		}
		chosen = append(chosen, c)
	}
	return chosen, nil
}

// load returns the change that leads on from what was accepted before.
func (c choice) load(ctx context.Context, blobs change.Blobs) (change.File, error) {
	f, err := c.Load(ctx, blobs)
	part := change.File{Path: f.Path, Before: f.With(c.earlier), After: f.After}
	if c.hunks != nil {
		part.After = f.With(c.hunks)
	}
	return part, err
}

// checkChoice also returns how many hunks each file has of which some are asked for.
func checkChoice(ctx context.Context, r tasks.Record, blobs change.Blobs, left []change.Stored, a tasks.Acceptance) (map[string]int, error) {
	const nothingLeft = "task %s has no change left in %s; nothing was applied (%w)"
	look := fault.Step{Commands: fmt.Sprintf(`see "squadls task show %s"`, r.ID), Words: "its review shows what is left"}
	for _, path := range a.Paths {
		if !slices.ContainsFunc(left, func(f change.Stored) bool { return covers(r.Workspace, path, f) }) {
			return nil, fault.NotFound.Errorf(nothingLeft, r.ID, path, look)
		}
	}
	counts := map[string]int{}
	for _, hunk := range a.Hunks {
		i := slices.IndexFunc(left, func(f change.Stored) bool { return f.Name == hunk.Path })
		if i < 0 {
			return nil, fault.NotFound.Errorf(nothingLeft, r.ID, hunk.Path, look)
		}
		if _, counted := counts[hunk.Path]; !counted {
			f, err := left[i].Load(ctx, blobs)
			if err != nil {
				return nil, err
			}
			counts[hunk.Path] = len(f.Hunks())
		}
		if hunk.Index < 0 || hunk.Index >= counts[hunk.Path] || slices.Contains(r.Decision.Hunks[hunk.Path], hunk.Index) {
			return nil, fault.NotFound.Errorf("task %s has no hunk %d left in %s; nothing was applied", r.ID, hunk.Index, hunk.Path)
		}
	}
	return counts, nil
}

func covers(workspace, path string, f change.Stored) bool {
	_, inside := paths.Within(change.Name(paths.From(workspace, path)), filepath.Join(workspace, f.Name))
	return inside
}
