package proposal

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"squadls/internal/shorten"
	"squadls/squads/editors"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// followBuffers takes back the part of a decision that was in a buffer, if that is gone and its file lacks it.
func followBuffers(ctx context.Context, s taskstore.Store, r tasks.Record) (news string, err error) {
	if _, gone := os.Stat(r.Workspace); gone != nil || r.State.Active() {
		return "", nil //nolint:nilerr // The task waits for the project's return.
	}
	seen, err := openAccount(ctx, s.DB.Read(), &r)
	if err != nil {
		return "", err
	}
	unsaved, folder, buffers := seen.unsaved, change.Folder(r.Workspace), editors.Buffers(ctx, s.Home, r.Workspace, nil, true)
	var saved, lost []string
	for _, name := range slices.Sorted(maps.Keys(unsaved)) {
		path := string(unsaved[name].Path)
		onDisk, err := folder.Read(path)
		held := change.Unsaved(buffers[folder.Path(path)], onDisk)
		if err != nil || held && len(onDisk.Data) == 0 { // A file that has been moved may come back, and an empty one be half written.
			continue
		}
		switch lacks, err := seen.lacksUnsaved(ctx, s.DB.Read().Blobs(r.ID), name, onDisk); {
		case err != nil:
			return "", err
		case !lacks:
			saved = append(saved, name)
		case !held:
			lost = append(lost, name)
		}
	}
	if len(lost) > 0 {
		if _, move, err := Locate(ctx, r); err != nil || move != "" {
			return "", err
		}
	}
	if len(saved)+len(lost) == 0 {
		return "", nil
	}
	_, err = s.Transact(ctx, r.ID, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		a, err := openAccount(ctx, q, r)
		if err != nil {
			return err
		}
		var changed, takenOut []string
		var parts []earlierPart
		for _, name := range lost {
			now, then := a.standingOf(name), unsaved[name].standing
			if now.Whole != then.Whole || now.Earlier != then.Earlier || !slices.Equal(now.Hunks, then.Hunks) {
				changed = append(changed, name)
			}
			if now.Earlier && unsaved[name].BeforeRevision {
				onDisk, readErr := folder.Read(string(unsaved[name].Path))
				part, err := a.neverSaved(ctx, q.Blobs(r.ID), name, onDisk)
				if err = errors.Join(readErr, err); err != nil {
					return err
				}
				takenOut, parts = append(takenOut, name), append(parts, part...)
			}
			a.set(name, then)
		}
		whole, err := rejoin(ctx, q, *r, parts)
		if err != nil {
			return err
		}
		for _, name := range slices.Concat(saved, lost) {
			delete(a.unsaved, name)
		}
		if len(changed) > 0 {
			news = "your last decision on " + shorten.List(changed) + " was never saved, and so has been taken back"
			r.Warn(tasks.UnsavedWarning, "%s", news)
		}
		return errors.Join(a.rejoin(ctx, q, takenOut, whole), a.close(ctx, q))
	})
	return news, err
}

// lacksUnsaved reports whether a file has none of what was decided in its buffer. That it has
// changed does not settle it: a pull or a formatter may have done that, or the user undone the edit.
func (a *account) lacksUnsaved(ctx context.Context, blobs change.Blobs, name string, onDisk change.Version) (bool, error) {
	then := a.unsaved[name]
	if onDisk.Sum() == then.Saved {
		return true, nil
	}
	var reverted, accepted []change.Stored
	for i, one := range a.applied[name] {
		switch {
		case one.Withdrawn && then.inForce(i):
			reverted = slices.Insert(reverted, 0, one.Reverse())
		case !one.Withdrawn && !then.inForce(i):
			accepted = append(accepted, one.Stored)
		}
	}
	decided, err := change.LoadAll(ctx, blobs, slices.Concat(reverted, accepted))
	text := onDisk
	for _, f := range decided {
		if !change.Lacks(text, f) {
			return false, nil
		}
		text, _ = change.Merge(f, text)
	}
	return !text.Equal(onDisk), err // A revert and an accept may add up to nothing.
}
