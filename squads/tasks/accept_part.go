package tasks

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
)

// An Acceptance says how much of a task to accept. With neither paths nor hunks, that is all of it.
type Acceptance struct {
	// Paths are files or folders of the change.
	Paths []string
	Hunks []HunkRef
	// Version, if set, is that of the diff which the person has read.
	Version string
	// Force accepts work that is not approved, or onto another branch than the task's.
	Force bool
	// Markers writes git's conflict markers for what does not merge.
	Markers bool
}

// A HunkRef names one of a [FileDiff]'s hunks.
type HunkRef struct {
	Path  string `json:"path"`
	Index int    `json:"index"` // from 0
}

// A choice is what one accept takes of a file.
type choice struct {
	change.Stored
	// earlier and hunks are those that are accepted before it and after. With no hunks, all of the file is.
	earlier, hunks []int
}

// choose returns what is asked for and not accepted yet.
func (r record) choose(ctx context.Context, blobs change.Blobs, files []change.Stored, a Acceptance) (chosen []choice, err error) {
	if a.Version != "" && a.Version != versionOf(files) {
		return nil, fault.Conflict.Errorf("cannot accept task %s: its diff has changed since you opened it, so nothing was applied; review it again", r.ID)
	}
	accepted := r.acceptedFiles()
	files = slices.DeleteFunc(files, func(f change.Stored) bool { return accepted[f.Name] })
	counts, err := r.checkChoice(ctx, blobs, files, a)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		c := choice{Stored: f, earlier: r.AcceptedHunks[f.Name]}
		taken := slices.Clone(c.earlier)
		for _, hunk := range a.Hunks {
			if hunk.Path == f.Name && !slices.Contains(taken, hunk.Index) {
				taken = append(taken, hunk.Index)
			}
		}
		switch {
		case len(a.Paths)+len(a.Hunks) == 0 || slices.ContainsFunc(a.Paths, func(path string) bool { return r.covers(path, f) }):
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
func (r record) checkChoice(ctx context.Context, blobs change.Blobs, left []change.Stored, a Acceptance) (map[string]int, error) {
	const nothingLeft = "task %s has no change left to accept in %s; nothing was applied (%w)"
	look := fault.Step{Commands: fmt.Sprintf(`see "squadls task show %s"`, r.ID), Words: "its review shows what is left"}
	for _, path := range a.Paths {
		if !slices.ContainsFunc(left, func(f change.Stored) bool { return r.covers(path, f) }) {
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
		if hunk.Index < 0 || hunk.Index >= counts[hunk.Path] || slices.Contains(r.AcceptedHunks[hunk.Path], hunk.Index) {
			return nil, fault.NotFound.Errorf("task %s has no hunk %d left to accept in %s; nothing was applied", r.ID, hunk.Index, hunk.Path)
		}
	}
	return counts, nil
}

func (r record) covers(path string, f change.Stored) bool {
	_, inside := paths.Within(change.Name(paths.From(r.Root, path)), filepath.Join(r.Root, f.Name))
	return inside
}
