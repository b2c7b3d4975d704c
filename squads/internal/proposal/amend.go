package proposal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// originalAttachment holds the squad's own change to each file that the user has edited in the diff, by name.
const originalAttachment store.Attachment[map[string]change.Stored] = "original"

// Edit returns the edit that makes text what a task proposes for one of its files.
func Edit(name, text, version string) taskstore.Edit {
	return amend("edit", version, func(ctx context.Context, q store.Queries, r tasks.Record, files []change.Stored) ([]change.File, error) {
		f, found, err := loadNamed(ctx, q.Blobs(r.ID), files, name)
		switch {
		case err != nil:
			return nil, err
		case !found || !f.After.HasLines():
			return nil, fault.NotFound.Errorf("it proposes no text for %s; edit that file in your project", name)
		case len(text) > maxEditBytes:
			return nil, fault.TooLarge.Errorf("the text is over %d MB", maxEditBytes>>20)
		}
		if f.After, err = change.Present(tasks.Buffer{Text: text, Edited: true}, f.After); err != nil {
			return nil, fault.Invalid.Errorf("%s %w", name, err)
		}
		return []change.File{f}, nil
	})
}

const maxEditBytes = 16 << 20

// Reject returns the edit that takes files or hunks out of a task's diff. What is accepted of them stays.
func Reject(part tasks.Acceptance) taskstore.Edit {
	return amend("reject a part of", part.Version, func(ctx context.Context, q store.Queries, r tasks.Record, files []change.Stored) (rest []change.File, _ error) {
		chosen, err := choose(ctx, r, q.Blobs(r.ID), files, part)
		if err != nil {
			return nil, err
		}
		for _, c := range chosen {
			f, err := c.Load(ctx, q.Blobs(r.ID))
			if err != nil {
				return nil, err
			}
			kept := slices.Clone(c.earlier)
			for i := range f.Hunks() {
				if c.hunks != nil && !slices.Contains(c.hunks, i) {
					kept = append(kept, i)
				}
			}
			after := f.With(kept)
			if c.hunks != nil {
				after.Mode, after.Access = f.After.Mode, f.After.Access
			}
			rest = append(rest, change.File{Path: f.Path, Before: f.Before, After: after})
		}
		return rest, nil
	})
}

// Restore is the edit that undoes all that [Edit] and [Reject] have done to a task's diff.
var Restore = amend("restore", "", func(ctx context.Context, q store.Queries, r tasks.Record, _ []change.Stored) ([]change.File, error) {
	originals, err := originalAttachment.Get(ctx, q, r.ID)
	if err != nil {
		return nil, err
	}
	return change.LoadAll(ctx, q.Blobs(r.ID), slices.Collect(maps.Values(originals)))
})

// amend returns the edit that puts the files which alter returns in place of those in a task's diff.
func amend(verb, version string, alter func(context.Context, store.Queries, tasks.Record, []change.Stored) ([]change.File, error)) taskstore.Edit {
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		if isOpen := r.State.Undecided() || r.State == tasks.Accepted && len(r.Decision.Edited) > 0; !isOpen || r.Kind != tasks.Change {
			return r.Cannot(verb)
		}
		if err := errors.Join(r.HasResults(), Interrupted(*r, verb)); err != nil {
			return err
		}
		d, err := openDraft(ctx, q, r)
		if err != nil {
			return err
		}
		if version != "" && version != versionOf(d.changes) {
			return fault.Conflict.Errorf("cannot %s task %s: its diff has changed since you opened it; review it again", verb, r.ID)
		}
		altered, err := alter(ctx, q, *r, slices.Clone(d.changes))
		for _, f := range altered {
			if err == nil {
				err = d.replace(ctx, q.Blobs(r.ID), f)
			}
		}
		if err == nil && len(d.changes) == 0 {
			err = fault.WrongState.Errorf("nothing would be left of its change; discard the task instead")
		}
		if err != nil {
			return fmt.Errorf("cannot %s task %s: %w", verb, r.ID, err)
		}
		return d.close(ctx, q)
	}
}

// A draft is a task's diff while the user alters it.
type draft struct {
	*account
	changes   []change.Stored
	originals map[string]change.Stored
	version   string // at first
}

func openDraft(ctx context.Context, q store.Queries, r *tasks.Record) (*draft, error) {
	a, accountErr := openAccount(ctx, q, r)
	changes, changesErr := changesAttachment.Get(ctx, q, r.ID)
	originals, err := originalAttachment.Get(ctx, q, r.ID)
	d := &draft{account: a, changes: changes, originals: map[string]change.Stored{}, version: versionOf(changes)}
	maps.Copy(d.originals, originals)
	return d, errors.Join(accountErr, changesErr, err)
}

func (d *draft) replace(ctx context.Context, blobs change.Blobs, next change.File) error {
	name := change.Name(next.Path)
	old, found, err := loadNamed(ctx, blobs, d.changes, name)
	if err != nil {
		return err
	}
	if !found {
		old = change.File{Path: next.Path, Before: next.Before, After: next.Before}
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
	d.changes = slices.DeleteFunc(d.changes, func(f change.Stored) bool { return f.Name == name })
	if !stored.Empty() {
		d.changes = append(d.changes, stored)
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
	files := slices.DeleteFunc(d.task.Result.Files, func(other tasks.File) bool { return other.Path == summary.Path })
	if !f.Before.Equal(f.After) {
		files = append(files, summary)
	}
	d.list(files)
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
	slices.SortFunc(d.changes, func(a, b change.Stored) int { return strings.Compare(a.Name, b.Name) })
	if version := versionOf(d.changes); version != d.version {
		r.Decision.Edited = slices.Sorted(maps.Keys(d.originals))
		r.Unwarn(tasks.ConflictWarning)
		r.Amend(version)
	}
	if err := errors.Join(changesAttachment.Put(ctx, q, r.ID, d.changes), originalAttachment.Put(ctx, q, r.ID, d.originals)); err != nil {
		return err
	}
	return d.account.close(ctx, q)
}
