package workdir

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"squadls/internal/shorten"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/cleanup"
	"squadls/squads/internal/proposal"
	"squadls/squads/tasks"
)

// rescue collects what the attempt before could not, from the folder that was kept
// for that. If even that fails, the folder is kept under another name.
func (f *Folder) rescue(ctx context.Context, record tasks.Record) (tasks.Record, error) {
	if record.Attempt.Number == 1 || record.Attempt.Rescued || record.Kind != tasks.Change || f.task.Worker != "" {
		return record, nil
	}
	old := *f
	old.dir = Path(f.source.Home, record.ID)
	var cause error
	if old.Checkout, cause = checkout.Open(ctx, old.dir, f.source.Workspace); cause == nil && record.Result.Tree != "" {
		old.Opening.Start = old.Checkout.Base
		var tree checkout.Tree
		if tree, cause = old.Checkout.Snapshot(ctx); cause == nil && string(tree) != record.Result.Tree && !old.Unchanged(tree) {
			_, _, cause = old.collect(ctx, "")
		}
	}
	if _, missing := os.Stat(old.dir); missing != nil || errors.Is(cause, fs.ErrNotExist) && !record.Result.Uncollected {
		cause = nil
	}
	kept := f.beside(fmt.Sprint("attempt-", record.Attempt.Number-1))
	if err := ctx.Err(); err != nil || f.task.Lost(cause) {
		return record, errors.Join(err, cause)
	}
	if cause != nil {
		if err := os.Rename(old.dir, kept); err != nil {
			return record, err
		}
	}
	record, err := f.task.Update(func(r *tasks.Record) {
		r.Attempt.Rescued = true
		r.Unwarn(tasks.ExcessWarning)
		r.WarnIf(cause != nil, tasks.UncollectedWarning, "the last run's work could not be collected (%v), so this one starts without it; it is kept in %s", cause, kept)
	})
	if err == nil {
		cleanup.RemoveLater(f.source.Home, old.dir)
	}
	return record, err
}

// carryOver merges the work of earlier attempts into the folder. Where it conflicts
// with what the user has done since, the user's lines stay and the agents are told.
func (f *Folder) carryOver(ctx context.Context, record tasks.Record, in proposal.Input) error {
	if record.Attempt.Number == 1 {
		return nil
	}
	earlier, err := proposal.Files(ctx, f.task.Read(), record.ID)
	if err != nil {
		return err
	}
	if f.Opening.LostParts, err = f.stillLost(ctx, record, earlier); err != nil {
		return err
	}
	accepted, lost := record.AcceptedFiles(), map[string]lostPart{}
	var edits []change.Edit
	for _, file := range earlier {
		edits = append(edits, change.Edit{Path: file.Path, Deletes: file.After.Mode == change.Absent, Merge: func(present change.Version) (change.Version, []change.LineRange, error) {
			name := change.Name(file.Path)
			switch hunks := record.Decision.Hunks[name]; {
			case change.Lacks(present, file): // If any of it was accepted, that has been taken out again.
			case accepted[name]:
				return present, nil, nil
			default:
				file.Before = file.With(hunks)
			}
			file.Before = in.WithoutComments(file.Path, file.Before)
			merged, conflicts := change.Merge(file, present)
			if len(conflicts) > 0 {
				lost[name] = lostPart{name, conflicts, change.File{Before: merged, After: file.After}.AddedLines()}
			}
			return merged, nil, nil
		}})
	}
	project := change.Project{Folder: f.Checkout.Folder(), Blobs: f.task.Read().Blobs(record.ID)}
	for _, file := range earlier {
		if !accepted[change.Name(file.Path)] {
			project.Pending = append(project.Pending, file.Stored())
		}
	}
	plan, err := project.Plan(ctx, edits)
	if err == nil {
		err = project.Apply(ctx, plan, io.Discard)
	}
	for _, u := range plan.Updates {
		err = errors.Join(err, f.Checkout.Claim(project.Folder.Path(u.Disk.Path())))
	}
	if err != nil {
		return err
	}
	for _, c := range plan.Conflicts {
		i := slices.IndexFunc(earlier, func(file change.File) bool { return change.Name(file.Path) == c.Name })
		lost[c.Name] = lostPart{c.Name, []change.LineRange{c.Lines}, earlier[i].AddedLines()}
	}
	earlier = slices.DeleteFunc(earlier, func(file change.File) bool { return lost[change.Name(file.Path)].Name == "" })
	if err := errors.Join(f.lose(record.Attempt.Number-1, earlier, lost), f.carryExcess(ctx)); err != nil {
		return err
	}
	f.Opening.Tree, err = f.Checkout.Snapshot(ctx)
	return err
}

func (f *Folder) carryExcess(ctx context.Context) error {
	clashes, err := f.Checkout.RestoreExcess(ctx, f.beside("excess"), f.leftOut())
	if err == nil && len(clashes) > 0 {
		_, err = f.task.Update(func(r *tasks.Record) {
			r.Warn(tasks.UncollectedWarning, "you have changed %s since, so the last run's version is not in this one; it is kept in %s", shorten.List(clashes), f.leftOut())
		})
	}
	return err
}
