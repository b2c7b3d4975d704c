package proposal

import (
	"context"
	"slices"
	"strings"

	"squadls/internal/shorten"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

// A revision's diff lacks what was accepted before it. If that leaves the project
// again, the rest makes no sense alone, so the two are joined.

type rejoinedFile struct {
	Change  change.Stored `json:"change"`
	Summary tasks.File    `json:"summary"`
}

// rejoin returns the whole change to each file, given the part that has been taken out.
// It leaves out a file where the rest does not merge with that.
func rejoin(ctx context.Context, q store.Queries, r tasks.Record, parts []change.Stored) (map[string]rejoinedFile, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	current, err := changesAttachment.Get(ctx, q, r.ID)
	if err != nil {
		return nil, err
	}
	blobs, rejoined := q.Blobs(r.ID), map[string]rejoinedFile{}
	for _, part := range parts {
		whole, err := part.Load(ctx, blobs)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(current, func(f change.Stored) bool { return f.Name == part.Name }); i >= 0 {
			rest, err := current[i].Load(ctx, blobs)
			if err != nil {
				return nil, err
			}
			merged, conflicts := change.Merge(rest, whole.After)
			if len(conflicts) > 0 && !r.AcceptedFiles()[part.Name] {
				continue
			} else if len(conflicts) == 0 {
				whole.After = merged
			}
		}
		stored, err := whole.Store(ctx, blobs)
		if err != nil {
			return nil, err
		}
		rejoined[part.Name] = rejoinedFile{stored, summarize([]change.File{whole})[0]}
	}
	return rejoined, nil
}

// rejoin puts whole changes into the diff, in place of the parts that it has. takenOut
// names the files whose earlier part has left the project.
func (a *account) rejoin(ctx context.Context, q store.Queries, takenOut []string, whole map[string]rejoinedFile) error {
	task := a.task
	if len(takenOut) == 0 {
		return nil
	}
	files, err := changesAttachment.Get(ctx, q, task.ID)
	if err != nil {
		return err
	}
	var lacking []string
	for _, name := range takenOut {
		f, joined := whole[name]
		if !joined {
			lacking = append(lacking, name)
			continue
		}
		if noted, ok := a.unsaved[name]; ok { // Its hunks have other numbers now.
			all := noted.Whole || a.files[name] == nil
			noted.standing = standing{Whole: all, Partly: !all, InForce: noted.InForce}
			a.unsaved[name] = noted
		}
		delete(task.Decision.Hunks, name)
		files = append(slices.DeleteFunc(files, func(other change.Stored) bool { return other.Name == name }), f.Change)
		task.Result.Files = append(slices.DeleteFunc(slices.Clone(task.Result.Files), func(other tasks.File) bool { return other.Path == name }), f.Summary)
	}
	task.Decision.Split = len(lacking)+len(task.Decision.Earlier) > 0
	task.WarnIf(len(lacking) > 0, tasks.SplitWarning, "the diff lacks what was accepted of %s before its last revision, and that is no longer in the project; revise the task to have it whole", shorten.List(lacking))
	slices.SortFunc(files, func(a, b change.Stored) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(task.Result.Files, func(a, b tasks.File) int { return strings.Compare(a.Path, b.Path) })
	return changesAttachment.Put(ctx, q, task.ID, files)
}

// neverSaved returns the part of the change that a file lacks, now that its buffer is gone.
func (a *account) neverSaved(ctx context.Context, blobs change.Blobs, name string, onDisk change.Version) (part []change.Stored, err error) {
	then, whole := a.unsaved[name], change.File{Path: string(a.unsaved[name].Path), Before: onDisk, After: onDisk}
	for i, one := range a.applied[name] {
		if one.Withdrawn || i < len(then.InForce) && then.InForce[i] {
			continue
		}
		f, err := one.Load(ctx, blobs)
		merged, conflicts := change.Merge(f, whole.After)
		if whole.After = merged; err != nil || len(conflicts) > 0 {
			return nil, err
		}
	}
	stored, err := whole.Store(ctx, blobs)
	return []change.Stored{stored}, err
}
