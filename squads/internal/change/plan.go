package change

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/squads/tasks"
)

// A Project is the user's files, on disk and in their editors.
type Project struct {
	Folder  Folder
	Buffers map[string]tasks.Buffer // by real path
	Editor  Editor                  // of the buffers that are not elsewhere
	Blobs   Blobs
	// Pending is all of the change that the project lacks, even if only some of it is planned.
	Pending []Stored
}

// An Edit is what is to happen to one file.
type Edit struct {
	Path    string
	Deletes bool
	// Merge returns what the present version is to become, or where it cannot be merged.
	Merge func(present Version) (Version, []LineRange, error)
}

// A Plan is all that it takes to make some edits. It can be stored.
type Plan struct {
	Updates []Update `json:"updates"`
	// Conflicts are the edits that cannot be made. They have no update.
	Conflicts Conflicts `json:"-"`
}

// An Update is what it takes to edit one file.
type Update struct {
	// Change leads from the user's version to the merged one, so its reverse takes the edit back.
	Change Stored `json:"change"`
	// Disk is the part of it that happens on disk.
	Disk Stored `json:"disk"`
	// InBuffer is set if the file's buffer gets the merged text.
	InBuffer bool `json:"inBuffer,omitzero"`
}

// Unsaved reports whether the merged text is left for the user to save.
func (u Update) Unsaved() bool { return u.InBuffer && u.Disk.After.Sum != u.Change.After.Sum }

// A Conflict is a place that both the user and the squad changed.
type Conflict struct {
	Name  string
	Lines LineRange
	Why   string // if it is about where a file is
}

// Conflicts print as "calc.go:12, calc.go:20-24, logo.png".
type Conflicts []Conflict

func (all Conflicts) String() string {
	const shown = 10
	var places []string
	for _, c := range all[:min(shown, len(all))] {
		switch {
		case c.Why != "":
			places = append(places, fmt.Sprintf("%s (%s)", c.Name, c.Why))
		case c.Lines == LineRange{}:
			places = append(places, c.Name)
		case c.Lines.First == c.Lines.Last:
			places = append(places, fmt.Sprintf("%s:%d", c.Name, c.Lines.First))
		default:
			places = append(places, fmt.Sprintf("%s:%d-%d", c.Name, c.Lines.First, c.Lines.Last))
		}
	}
	if more := len(all) - shown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(places, ", "), more)
	}
	return strings.Join(places, ", ")
}

// Add notes the conflicts of one file.
func (all *Conflicts) Add(path string, ranges ...LineRange) {
	for _, lines := range ranges {
		*all = append(*all, Conflict{Name: Name(path), Lines: lines})
	}
}

// Plan merges every file, one at a time, and changes none.
func (p Project) Plan(ctx context.Context, edits []Edit) (plan Plan, err error) {
	planned := deletions{}
	for _, edit := range edits {
		if edit.Deletes {
			planned.add(edit.Path)
		}
	}
	for _, edit := range edits {
		saved, err := p.Folder.Read(edit.Path)
		if err != nil {
			return plan, err
		}
		if planned.hasTwin(p.Folder, edit.Path) {
			saved = Version{}
		}
		u, conflicts, err := p.planFile(ctx, edit, saved)
		if err != nil {
			return plan, err
		}
		switch {
		case len(conflicts) == 0:
			plan.Updates = append(plan.Updates, u)
		case saved.Mode == Absent && !p.Buffers[p.Folder.Path(edit.Path)].Edited:
			plan.Conflicts = append(plan.Conflicts, Conflict{Name: Name(edit.Path), Why: "you moved or deleted it"})
		default:
			plan.Conflicts.Add(edit.Path, conflicts...)
		}
	}
	plan.dropObstructed(p.Folder)
	if err := p.dropMisplaced(ctx, &plan); err != nil {
		return plan, err
	}
	plan.followRenames()
	return plan, ctx.Err()
}

func (p Project) planFile(ctx context.Context, edit Edit, saved Version) (u Update, conflicts []LineRange, err error) {
	refuse := func(format string, args ...any) (Update, []LineRange, error) {
		return u, nil, fault.Conflict.Errorf("%s "+format, append([]any{Name(edit.Path)}, args...)...)
	}
	b, open := p.Buffers[p.Folder.Path(edit.Path)]
	unsaved := Unsaved(b, saved)
	present, err := Present(b, saved)
	switch {
	case unsaved && b.Elsewhere != "":
		return refuse("has unsaved edits in %s, and saving those would undo the change; save it first, or decide in that editor", b.Elsewhere)
	case err != nil:
		return refuse("%w; save it first", err)
	case unsaved && b.HadFile && saved.Mode == Absent:
		return refuse("has been moved or deleted, and its buffer has unsaved edits; save or close that first")
	}
	merged, conflicts, err := edit.Merge(present)
	if err != nil || len(conflicts) > 0 {
		return u, conflicts, err
	}

	onDisk := merged
	u.InBuffer = open && b.Elsewhere == "" && !b.Undecoded && merged.HasLines() && saved.Mode != Symlink && !saved.binary()
	switch {
	case !u.InBuffer, !unsaved && (!shows(b, saved) || shows(b, merged) || restyled(present, merged)):
	case restyled(present, merged):
		return refuse("has unsaved edits, and the change gives it another encoding or other line endings; save it first")
	case saved.Mode != Absent:
		onDisk.Data = saved.Data
	case merged.Mode == present.Mode:
		onDisk = saved // The user has yet to save it for the first time.
	}
	if u.Change, err = (File{edit.Path, present, merged}).Store(ctx, p.Blobs); err == nil {
		u.Disk, err = File{edit.Path, saved, onDisk}.Store(ctx, p.Blobs)
	}
	return u, nil, err
}

// dropObstructed makes a conflict of each file that something of the user's is in the
// way of. What was to be deleted to make room for it stays too.
func (plan *Plan) dropObstructed(folder Folder) {
	deleted := deletions{}
	for _, u := range plan.Updates {
		if u.Disk.After.Mode == Absent {
			deleted.add(u.Disk.Path())
		}
	}
	var obstructed []string
	for _, u := range plan.Updates {
		if name := u.Disk.Path(); u.Disk.Before.Mode == Absent && u.Disk.After.Mode != Absent && !deleted.makeRoom(folder, name) {
			obstructed = append(obstructed, name)
			plan.Conflicts.Add(name, LineRange{})
		}
	}
	plan.Updates = slices.DeleteFunc(plan.Updates, func(u Update) bool {
		return slices.ContainsFunc(obstructed, func(name string) bool { return strings.HasPrefix(u.Disk.Path()+"/", name+"/") })
	})
}

// followRenames gives a new file the access of a deleted one with the same content.
func (plan *Plan) followRenames() {
	access := map[string]Access{}
	for _, u := range plan.Updates {
		if u.Disk.After.Mode == Absent && u.Disk.Before.Sum != "" {
			access[u.Disk.Before.Sum] = u.Disk.Before.Access
		}
	}
	for i, u := range plan.Updates {
		if old, renamed := access[u.Disk.After.Sum]; renamed && u.Disk.Before.Mode == Absent {
			plan.Updates[i].Disk.After.Access = old
		}
	}
}
