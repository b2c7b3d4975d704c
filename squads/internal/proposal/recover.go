package proposal

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/shorten"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// recoverDecision deals with an accept or a revert whose process died halfway. Another
// branch does not show how far that got, so there it only says what it is waiting for.
func recoverDecision(ctx context.Context, s taskstore.Store, r tasks.Record) (news string, err error) {
	j, err := journalField.Get(ctx, s.DB.Read(), r.ID)
	if err != nil {
		return "", err
	}
	now, err := checkout.Locate(ctx, r.Workspace)
	if err != nil {
		return "", err
	}
	from, _, departed := checkout.Departure(ctx, r.Workspace, j.Place, now)
	if !departed {
		return recoverAt(ctx, s, r, j, now)
	}
	news = fmt.Sprintf("its %s was cut short on %s; switch back to have that put right", j.Action, from)
	if slices.Contains(r.Warnings, tasks.Warning{Kind: tasks.InterruptedWarning, Message: news}) {
		return "", nil
	}
	_, err = s.Update(ctx, r.ID, func(r *tasks.Record) { r.Warn(tasks.InterruptedWarning, "%s", news) })
	return news, err
}

// Interrupted fails for a task whose last decision was cut short somewhere else, and so still awaits recovery.
func Interrupted(r tasks.Record, action string) error {
	if !r.Decision.Underway {
		return nil
	}
	return fault.WrongState.Errorf("cannot %s task %s: its last accept or revert was cut short on another branch or clone; switch back first", action, r.ID)
}

// forceRecovery has such a decision judged by the present files, if force is set, so that another can follow.
func forceRecovery(ctx context.Context, s taskstore.Store, r tasks.Record, action string, force bool) (tasks.Record, error) {
	if !r.Decision.Underway {
		return r, nil
	}
	now, _, err := Locate(ctx, r)
	if err != nil || !force {
		return r, cmp.Or(err, Interrupted(r, action))
	}
	j, err := journalField.Get(ctx, s.DB.Read(), r.ID)
	if err == nil {
		_, err = recoverAt(ctx, s, r, j, now)
	}
	if err != nil {
		return r, err
	}
	return s.Get(ctx, r.ID)
}

func recoverAt(ctx context.Context, s taskstore.Store, r tasks.Record, j journal, now tasks.Place) (news string, err error) {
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
