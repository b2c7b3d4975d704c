package proposal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"squadls/internal/shorten"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// A task's state can fall behind the user's files in two ways: the process that was
// deciding dies halfway, or a buffer that a decision edited is closed without saving.

// backlog holds each kind of thing that a task can have left to do, and how to find the tasks that have it.
var backlog = []struct {
	holders   func(ctx context.Context, q store.Queries, workspace string) ([]string, error)
	reconcile func(context.Context, taskstore.Store, tasks.Record) (news string, err error)
}{
	{journalAttachment.Holders, recoverDecision},
	{unsavedAttachment.Holders, followBuffers},
	{conflictingAttachment.Holders, receiveConflicting},
}

// MayBeBehind reports whether [Reconcile] has anything to look at.
func MayBeBehind(ctx context.Context, q store.Queries, workspace string) (bool, error) {
	for _, kind := range backlog {
		if ids, err := kind.holders(ctx, q, workspace); err != nil || len(ids) > 0 {
			return len(ids) > 0, err
		}
	}
	return false, nil
}

// Reconcile brings the states of a workspace's tasks in line with its files, and tells what it
// has put right. The caller holds the lock on decisions. A project that is gone, or on another
// branch, says nothing about a task, which then waits for its return.
func Reconcile(ctx context.Context, s taskstore.Store, workspace string, tell func(news string)) error {
	for _, kind := range backlog {
		ids, err := kind.holders(ctx, s.DB.Read(), workspace)
		if err != nil {
			return err
		}
		for _, id := range ids {
			r, err := s.Get(ctx, id)
			if err != nil {
				return err
			}
			news, err := kind.reconcile(ctx, s, r)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if news != "" {
				tell("Task " + id + ": " + news)
			}
		}
	}
	return nil
}

// recoverDecision deals with an accept or a revert whose process died halfway.
func recoverDecision(ctx context.Context, s taskstore.Store, r tasks.Record) (news string, err error) {
	j, err := journalAttachment.Get(ctx, s.DB.Read(), r.ID)
	if err != nil {
		return "", err
	}
	now, err := checkout.Locate(ctx, r.Workspace)
	if err != nil {
		return "", err
	}
	committed, err := checkout.CommittedSince(ctx, r.Workspace, j.Place, now)
	if err != nil {
		return "", err
	}
	var log change.Log
	if info, err := os.Stat(journalLog(s.Home, r.ID)); err == nil {
		text, _ := os.ReadFile(journalLog(s.Home, r.ID)) // With no log, nothing is known to be ours.
		log = change.Log{Text: string(text), Written: info.ModTime()}
	}
	project := change.Project{Folder: change.Folder(r.Workspace), Blobs: s.DB.Read().Blobs(r.ID)}
	recovery, err := project.Recover(ctx, j.Plan, log, func(path string) bool { return committed[path] })
	if err != nil {
		return "", fmt.Errorf("the %s of task %s was cut short, and cannot be undone: %w", j.Action, r.ID, err)
	}
	news = describeRecovery(j, recovery)
	_, err = s.Transact(ctx, r.ID, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		err := conclude(ctx, q, r, j, recovery.Done)
		r.Warn(tasks.InterruptedWarning, "%s", news)
		r.Log(tasks.ErrorEvent, "", news)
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
			parts = append(parts, part.words+shorten.List(part.names))
		}
	}
	if len(parts) == 1 {
		return parts[0] + ", and no file has any of it"
	}
	return strings.Join(parts, "; ")
}
