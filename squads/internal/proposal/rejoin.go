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

// An earlierPart is what has been taken out of a file, and the applications that had put it there.
type earlierPart struct {
	change.Stored
	applied []application
}

// rejoin returns the whole change to each file, given the part that has been taken out.
// It leaves out a file where the rest does not merge with that.
func rejoin(ctx context.Context, q store.Queries, r tasks.Record, parts []earlierPart) (map[string]rejoinedFile, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	current, err := changesField.Get(ctx, q, r.ID)
	if err != nil {
		return nil, err
	}
	blobs, rejoined, accepted := q.Blobs(r.ID), map[string]rejoinedFile{}, r.AcceptedFiles()
	for _, part := range parts {
		var rest []change.Stored
		if i := slices.IndexFunc(current, func(f change.Stored) bool { return f.Name == part.Name }); i >= 0 {
			rest = current[i : i+1]
		}
		whole, joined, err := join(ctx, blobs, part.Stored, rest)
		if proposed := part.proposed(); err == nil && len(proposed) > 0 && hasMarkers(whole, r.ID) {
			whole, joined, err = join(ctx, blobs, proposed[0], slices.Concat(proposed[1:], rest))
		} else if accepted[part.Name] {
			joined = true // The part has the rest already.
		}
		if err != nil {
			return nil, err
		}
		if !joined {
			continue
		}
		stored, err := whole.Store(ctx, blobs)
		if err != nil {
			return nil, err
		}
		rejoined[part.Name] = rejoinedFile{stored, Summarize([]change.File{whole})[0]}
	}
	return rejoined, nil
}

// join returns one change for several to a file. It stops at the first that does not merge.
func join(ctx context.Context, blobs change.Blobs, first change.Stored, later []change.Stored) (whole change.File, joined bool, err error) {
	files, err := change.LoadAll(ctx, blobs, append([]change.Stored{first}, later...))
	if err != nil {
		return whole, false, err
	}
	whole = files[0]
	for _, f := range files[1:] {
		merged, conflicts := change.Merge(f, whole.After)
		if len(conflicts) > 0 {
			return whole, false, nil
		}
		whole.After = merged
	}
	return whole, true, nil
}

// proposed returns the part's changes as the squad made them, without the markers that some were accepted with.
func (p earlierPart) proposed() (changes []change.Stored) {
	for _, one := range p.applied {
		if one.Proposed.Name != "" {
			one.Stored = one.Proposed
		}
		changes = append(changes, one.Stored)
	}
	return changes
}

func hasMarkers(f change.File, id string) bool {
	_, after := f.Texts()
	return after != nil && strings.Contains(*after, ">>>>>>> "+markerLabel(id))
}

// rejoin puts whole changes into the diff, in place of the parts that it has. takenOut
// names the files whose earlier part has left the project.
func (a *account) rejoin(ctx context.Context, q store.Queries, takenOut []string, whole map[string]rejoinedFile) error {
	task := a.task
	if len(takenOut) == 0 {
		return nil
	}
	files, err := changesField.Get(ctx, q, task.ID)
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
	a.list(task.Result.Files)
	if task.State == tasks.Done && len(files) > 0 {
		reopen(task)
	}
	return changesField.Put(ctx, q, task.ID, files)
}

// reopen is for a task whose last revision left nothing to decide, and which has files again.
func reopen(task *tasks.Record) {
	task.Unwarn(tasks.NoChangesWarning)
	if task.Decision.Forced {
		task.Enter(tasks.Vetoed)
	} else {
		task.Enter(tasks.Ready)
	}
}

// neverSaved returns the part of the change that a file lacks, now that its buffer is gone.
func (a *account) neverSaved(ctx context.Context, blobs change.Blobs, name string, onDisk change.Version) ([]earlierPart, error) {
	var part earlierPart
	then, whole := a.unsaved[name], change.File{Path: string(a.unsaved[name].Path), Before: onDisk, After: onDisk}
	for i, one := range a.applied[name] {
		if one.Withdrawn || then.inForce(i) {
			continue
		}
		f, err := one.Load(ctx, blobs)
		merged, conflicts := change.Merge(f, whole.After)
		if whole.After = merged; err != nil || len(conflicts) > 0 {
			return nil, err
		}
		part.applied = append(part.applied, one)
	}
	var err error
	part.Stored, err = whole.Store(ctx, blobs)
	return []earlierPart{part}, err
}
