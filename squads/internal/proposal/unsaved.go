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

// followBuffers takes back the part of a decision that was in a buffer, if that is gone unsaved.
func followBuffers(ctx context.Context, s taskstore.Store, r tasks.Record) (news string, err error) {
	unsaved, err := unsavedAttachment.Get(ctx, s.DB.Read(), r.ID)
	if _, gone := os.Stat(r.Workspace); err != nil || gone != nil || r.State.Active() {
		return "", err
	}
	folder, buffers := change.Folder(r.Workspace), editors.Buffers(ctx, s.Home, r.Workspace, nil, true)
	var saved, lost []string
	for _, name := range slices.Sorted(maps.Keys(unsaved)) {
		path := string(unsaved[name].Path)
		switch onDisk, err := folder.Read(path); {
		case err != nil || change.Unsaved(buffers[folder.Path(path)], onDisk):
		case onDisk.Sum() != unsaved[name].Saved:
			saved = append(saved, name)
		default:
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
