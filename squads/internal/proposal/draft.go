package proposal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

// originalField holds the squad's own change to each file that the user has edited in the diff, by name.
const originalField store.Field[map[string]change.Stored] = "original"

// A draft is a task's diff while the user alters it.
type draft struct {
	*account
	changes   map[string]change.Stored // by name
	originals map[string]change.Stored
	version   string // at first
}

func openDraft(ctx context.Context, q store.Queries, r *tasks.Record) (*draft, error) {
	a, accountErr := openAccount(ctx, q, r)
	changes, changesErr := changesField.Get(ctx, q, r.ID)
	originals, err := originalField.Get(ctx, q, r.ID)
	d := &draft{account: a, changes: map[string]change.Stored{}, originals: map[string]change.Stored{}, version: versionOf(changes)}
	for _, f := range changes {
		d.changes[f.Name] = f
	}
	maps.Copy(d.originals, originals)
	return d, errors.Join(accountErr, changesErr, err)
}

func (d *draft) sorted() []change.Stored {
	return slices.SortedFunc(maps.Values(d.changes), func(a, b change.Stored) int { return strings.Compare(a.Name, b.Name) })
}

func (d *draft) replace(ctx context.Context, blobs change.Blobs, next change.File) error {
	name := change.Name(next.Path)
	old := change.File{Path: next.Path, Before: next.Before, After: next.Before}
	if stored, found := d.changes[name]; found {
		var err error
		if old, err = stored.Load(ctx, blobs); err != nil {
			return err
		}
	}
	now, stays := d.standingOf(name).carry(old, next)
	noted, isUnsaved := d.unsaved[name]
	then, stayed := noted.carry(old, next)
	switch {
	case !stays:
		return fault.Conflict.Errorf("that alters what you have accepted of %s; edit those lines in your project, or revert the task first", name)
	case !stayed:
		return fault.Conflict.Errorf("your last decision on %s is not saved yet; save that file first", name)
	}
	stored, err := next.Store(ctx, blobs)
	if original, edited := d.originals[name]; !edited && !next.After.Equal(old.After) {
		d.originals[name] = old.Stored()
	} else if original.After.Sum == stored.After.Sum && original.After.Mode == stored.After.Mode {
		delete(d.originals, name)
	}
	if d.changes[name] = stored; stored.Empty() {
		delete(d.changes, name)
	}
	d.summarize(next)
	if d.set(name, now); isUnsaved {
		noted.standing = then
		d.unsaved[name] = noted
	}
	moveRemarks(d.task, old, next)
	return err
}

// summarize puts a file's new size in the task's list, or takes it out if it no longer changes.
func (d *draft) summarize(f change.File) {
	summary := Summarize([]change.File{f})[0]
	if listed := d.files[summary.Path]; listed != nil {
		summary.Overridden = listed.Overridden
	}
	if d.files[summary.Path] = &summary; f.Before.Equal(f.After) {
		delete(d.files, summary.Path)
	}
}

// carry returns how much of next is in a file that has this much of old. It fails if next lacks some of that.
func (s standing) carry(old, next change.File) (_ standing, ok bool) {
	switch {
	case !old.Before.Equal(next.Before):
		return s, false
	case !s.Whole && !s.Partly || old.After.Equal(next.After):
		return s, true
	}
	var taken []int
	for i, n := range old.HunksIn(next) {
		if s.Whole || slices.Contains(s.Hunks, i) {
			taken = append(taken, n)
		}
	}
	if len(taken) == 0 || slices.Contains(taken, -1) {
		return s, false
	}
	s.Whole = next.With(taken).Equal(next.After)
	if s.Partly, s.Hunks = !s.Whole, taken; s.Whole {
		s.Hunks = nil
	}
	return s, true
}

func (d *draft) close(ctx context.Context, q store.Queries) error {
	r := d.task
	files := make([]tasks.File, 0, len(d.files))
	for _, f := range d.files {
		files = append(files, *f)
	}
	d.list(files)
	changes := d.sorted()
	if version := versionOf(changes); version != d.version {
		r.Decision.Edited = slices.Sorted(maps.Keys(d.originals))
		r.Unwarn(tasks.ConflictWarning)
		r.Amend(version)
	}
	if err := errors.Join(changesField.Put(ctx, q, r.ID, changes), originalField.Put(ctx, q, r.ID, d.originals)); err != nil {
		return err
	}
	return d.account.close(ctx, q)
}
