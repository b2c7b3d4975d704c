package tasks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
)

// rescue collects what the run before left in its checkout, which this one is about
// to replace. If even that fails, the checkout is kept under another name.
func (r *run) rescue(ctx context.Context, task record) (record, error) {
	if task.Run == 1 || task.Rescued == task.Run || task.OwnChanges || r.name != "" {
		return task, nil
	}
	old, cause := checkout.Open(ctx, r.folder(), r.workspace())
	if cause == nil && task.Tree != "" {
		var tree checkout.Tree
		if tree, cause = old.Snapshot(ctx); cause == nil && tree != task.Tree && tree != old.Base {
			_, _, cause = r.collect(ctx, site{Checkout: old, Start: old.Base}, "")
		}
	}
	if _, missing := os.Stat(r.folder()); missing != nil || errors.Is(cause, fs.ErrNotExist) && !task.Uncollected {
		cause = nil
	}
	kept := r.beside(fmt.Sprint("run-", task.Run-1))
	if err := ctx.Err(); err != nil || r.breaksDown(cause) {
		return task, errors.Join(err, cause)
	}
	if cause != nil {
		if err := os.Rename(r.folder(), kept); err != nil {
			return task, err
		}
	}
	return r.update(ctx, func(task *record) {
		task.Rescued = task.Run
		task.unwarn("excess")
		task.warnIf(cause != nil, "uncollected", "the last run's work could not be collected (%v), so this one starts without it; it is kept in %s", cause, kept)
	})
}

// A lostPart is earlier work that conflicted with the user's edits.
type lostPart struct {
	Name      string             `json:"name"`
	Conflicts []change.LineRange `json:"conflicts"`
	Lines     []string           `json:"lines"` // that it added
}

// carryOver merges the work of earlier runs into the checkout. Where it conflicts
// with what the user has done since, the user's lines stay and the agents are told.
func (r *run) carryOver(ctx context.Context, s *site, task record, in input) error {
	if s.Opening = s.Start; task.Run == 1 {
		return nil
	}
	earlier, err := r.ledger.changes(ctx, r.Task)
	if err != nil {
		return err
	}
	accepted, lost := task.acceptedFiles(), map[string]lostPart{}
	var edits []change.Edit
	for _, f := range earlier {
		edits = append(edits, change.Edit{Path: f.Path, Deletes: f.After.Mode == change.Absent, Merge: func(present change.Version) (change.Version, []change.LineRange, error) {
			name := change.Name(f.Path)
			switch hunks := task.AcceptedHunks[name]; {
			case change.Lacks(present, f): // If any of it was accepted, that has been taken out again.
			case accepted[name]:
				return present, nil, nil
			default:
				f.Before = f.With(hunks)
			}
			f.Before = in.withoutComments(f.Path, f.Before)
			merged, conflicts := change.Merge(f, present)
			if len(conflicts) > 0 {
				lost[name] = lostPart{name, conflicts, change.File{Before: merged, After: f.After}.AddedLines()}
			}
			return merged, nil, nil
		}})
	}
	project := change.Project{Folder: s.Checkout.Folder(), Blobs: r.ledger.Read().Blobs(r.Task)}
	plan, err := project.Plan(ctx, edits)
	if err == nil {
		err = project.Apply(ctx, plan, io.Discard)
	}
	for _, u := range plan.Updates {
		err = errors.Join(err, s.Checkout.Claim(project.Folder.Path(u.Disk.Path())))
	}
	if err != nil {
		return err
	}
	for _, c := range plan.Conflicts {
		lost[c.Name] = lostPart{Name: c.Name, Conflicts: []change.LineRange{c.Lines}}
	}
	earlier = slices.DeleteFunc(earlier, func(f change.File) bool { return lost[change.Name(f.Path)].Name == "" })
	for _, f := range earlier {
		s.LostParts = append(s.LostParts, lost[change.Name(f.Path)])
	}
	s.Lost, _ = abridge(change.Patch(earlier))
	if err := r.carryExcess(ctx, *s); err != nil {
		return err
	}
	s.Opening, err = s.Checkout.Snapshot(ctx)
	return err
}

func (r *run) carryExcess(ctx context.Context, s site) error {
	clashes, err := s.Checkout.RestoreExcess(ctx, r.beside("excess"), r.beside("left-out"))
	if err == nil && len(clashes) > 0 {
		_, err = r.update(ctx, func(task *record) {
			task.warn("uncollected", "you have changed %s since, so the last run's version is not in this one; it is kept in %s", few(clashes), r.beside("left-out"))
		})
	}
	return err
}

// notRedone returns the lost parts of which a diff has no trace.
func (s site) notRedone(files []change.File) (conflicts change.Conflicts) {
	if len(s.LostParts) == 0 {
		return nil
	}
	added := map[string]bool{}
	for _, f := range files {
		for _, line := range f.AddedLines() {
			added[strings.TrimSpace(line)] = true
		}
	}
	for _, part := range s.LostParts {
		if len(part.Lines) > 0 && !slices.ContainsFunc(part.Lines, func(line string) bool { return !added[strings.TrimSpace(line)] }) {
			continue
		}
		i := slices.IndexFunc(files, func(f change.File) bool { return change.Name(f.Path) == part.Name })
		for _, lines := range part.Conflicts {
			if i < 0 || !files[i].Touches(lines) {
				conflicts.Add(part.Name, lines)
			}
		}
	}
	return conflicts
}
