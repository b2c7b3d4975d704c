package tasks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
)

// A task's state can fall behind the user's files in two ways: the process that was
// deciding dies halfway, or a buffer that a decision edited is closed without saving.

// Reconcile brings the states of the workspace's tasks in line with its files. It
// waits for a decision that is being made.
func (c *Client) Reconcile(ctx context.Context) {
	err := func() error {
		l, err := c.ledger(ctx)
		if err != nil {
			return err
		}
		if behind, err := l.mayBeBehind(ctx, c.options.Workspace); !behind {
			return err
		}
		unlock, err := l.station(c.options.Workspace).lock(ctx, "decide")
		if err != nil {
			return err
		}
		defer unlock()
		return c.reconcileLocked(ctx, l, c.options.Workspace)
	}()
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot compare the tasks with the project", "error", err)
	}
}

func (l ledger) mayBeBehind(ctx context.Context, workspace string) (bool, error) {
	for _, name := range []string{journalAttachment, unsavedAttachment} {
		if all, err := store.TasksWith[struct{}](ctx, l.Read(), workspace, name); len(all) > 0 || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

// reconcile does not wait: if a decision is being made, its maker has seen to that.
func (c *Client) reconcile(ctx context.Context, l ledger, workspace string) (looked bool, err error) {
	if behind, err := l.mayBeBehind(ctx, workspace); !behind {
		return false, err
	}
	s := l.station(workspace)
	if err := s.create(); err != nil {
		return false, err
	}
	lock := flock.New(s.path("decide.lock"))
	if locked, err := lock.TryLock(); !locked {
		return false, err
	}
	return true, errors.Join(c.reconcileLocked(ctx, l, workspace), lock.Unlock())
}

func (c *Client) findReconciled(ctx context.Context, id string) (ledger, record, error) {
	l, r, err := c.find(ctx, id)
	if err != nil {
		return l, r, err
	}
	if looked, err := c.reconcile(ctx, l, r.Root); !looked || err != nil {
		return l, r, err
	}
	return c.find(ctx, id)
}

// reconcileLocked needs the lock on decisions. A project that is gone, or on another
// branch, says nothing about a task, which then waits for its return.
func (c *Client) reconcileLocked(ctx context.Context, l ledger, workspace string) error {
	for _, kind := range []struct {
		attachment string
		reconcile  func(context.Context, ledger, record) (news string, err error)
	}{{journalAttachment, c.recover}, {unsavedAttachment, c.followBuffers}} {
		all, err := store.TasksWith[record](ctx, l.Read(), workspace, kind.attachment)
		if err != nil {
			return err
		}
		for _, r := range all {
			news, err := kind.reconcile(ctx, l, r)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if news != "" && c.Notify != nil {
				c.Notify("Task " + r.ID + ": " + news)
			}
		}
	}
	return nil
}

// recover deals with an accept or a revert whose process died halfway.
func (c *Client) recover(ctx context.Context, l ledger, r record) (news string, err error) {
	j, err := store.Attachment[journal](ctx, l.Read(), r.ID, journalAttachment)
	if err != nil {
		return "", err
	}
	for _, f := range j.OnDisk {
		j.Plan.Updates = append(j.Plan.Updates, change.Update{Change: f, Disk: f})
	}
	now, err := checkout.Locate(ctx, r.Root)
	if err != nil {
		return "", err
	}
	committed, err := j.Place.CommittedSince(ctx, r.Root, now)
	if err != nil {
		return "", err
	}
	var log change.Log
	if info, err := os.Stat(l.journalLog(r.ID)); err == nil {
		text, _ := os.ReadFile(l.journalLog(r.ID)) // With no log, nothing is known to be ours.
		log = change.Log{Text: string(text), Written: info.ModTime()}
	}
	project := change.Project{Folder: change.Folder(r.Root), Blobs: l.Read().Blobs(r.ID)}
	recovery, err := project.Recover(ctx, j.Plan, log, func(path string) bool { return committed[path] })
	if err != nil {
		return "", fmt.Errorf("the %s of task %s was cut short, and cannot be undone: %w", j.Action, r.ID, err)
	}
	news = describeRecovery(j, recovery)
	_, err = l.transact(ctx, r.ID, func(q store.Queries, r *record) error {
		err := r.conclude(ctx, q, j, recovery.Done)
		r.warn("interrupted", "%s", news)
		r.log("error", "", news)
		return err
	})
	return news, err
}

func describeRecovery(j journal, r change.Recovery) string {
	if len(r.Done) == len(j.Plan.Updates) {
		return "its " + j.Action + " was cut short, but every file has it by now, so nothing was undone"
	}
	var done []string
	for _, u := range r.Done {
		done = append(done, u.Change.Name)
	}
	slices.Sort(done)
	parts := []string{"its " + j.Action + " was cut short"}
	for _, part := range []struct {
		words string
		names []string
	}{{"it has been undone in ", r.Undone}, {"it stays in what you have committed, written yourself or have open: ", done}, {"look at what you have edited since: ", r.Doubtful}} {
		if len(part.names) > 0 {
			parts = append(parts, part.words+few(part.names))
		}
	}
	if len(parts) == 1 {
		return parts[0] + ", and no file has any of it"
	}
	return strings.Join(parts, "; ")
}

// followBuffers takes back the part of a decision that was in a buffer, if that is gone unsaved.
func (c *Client) followBuffers(ctx context.Context, l ledger, r record) (news string, err error) {
	unsaved, err := store.Attachment[map[string]unsavedFile](ctx, l.Read(), r.ID, unsavedAttachment)
	if _, gone := os.Stat(r.Root); err != nil || gone != nil || r.State.Active() {
		return "", err
	}
	folder, buffers := change.Folder(r.Root), c.buffers(ctx, r.Root, nil, true)
	var saved, lost []string
	for _, name := range slices.Sorted(maps.Keys(unsaved)) {
		path := string(unsaved[name].Path)
		switch onDisk, err := folder.Read(path); {
		case err != nil || buffers[folder.Path(path)].Edited:
		case onDisk.Sum() != unsaved[name].Saved:
			saved = append(saved, name)
		default:
			lost = append(lost, name)
		}
	}
	if len(lost) > 0 {
		if _, move, err := r.whereNow(ctx); err != nil || move != "" {
			return "", err
		}
	}
	if len(saved)+len(lost) == 0 {
		return "", nil
	}
	_, err = l.transact(ctx, r.ID, func(q store.Queries, r *record) error {
		a, err := openAccount(ctx, q, r)
		if err != nil {
			return err
		}
		var changed, takenOut []string
		var parts []change.Stored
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
			news = "your last decision on " + few(changed) + " was never saved, and so has been taken back"
			r.warn("unsaved", "%s", news)
		}
		return errors.Join(a.rejoin(ctx, q, takenOut, whole), a.close(ctx, q))
	})
	return news, err
}
