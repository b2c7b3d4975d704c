package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
)

// maxPatchBytes bounds a diff in a prompt. Agents can read the files.
const maxPatchBytes = 96 << 10

// capture stores the checkout's changes as the task's diff, and returns their
// tree. If it differs from the last, author has had a hand in it.
func (r *run) capture(ctx context.Context, s site, author string) (checkout.Tree, error) {
	tree, excess, err := r.collect(ctx, s, author)
	if err != nil {
		_, noteErr := r.update(ctx, func(task *record) { task.Uncollected = true })
		err = errors.Join(err, noteErr)
	}
	if err = cmp.Or(err, excess); err != nil && r.name == "" {
		err = fmt.Errorf("%w (the work is kept in %s, and a revision starts from it)", err, s.Checkout.Dir)
	}
	return tree, err
}

// collect stores as much of a change as is within the limits. If that is not all, excess says why.
func (r *run) collect(ctx context.Context, s site, author string) (tree checkout.Tree, excess, err error) {
	setup, _ := r.setup() // The work is kept whatever the state of the config.
	tree, leftOut, err := s.Checkout.Trim(ctx, setup.Policy.Protects, r.beside("left-out"))
	if err != nil {
		return "", nil, err
	}
	var files []change.File
	var rest checkout.Excess
	if tree != s.Start {
		if files, rest, err = s.Checkout.Changes(ctx, tree); err != nil {
			return "", nil, err
		}
	}
	checkpoint, err := r.checkpoint(ctx, s, tree)
	if err = errors.Join(err, s.Checkout.SaveExcess(r.beside("excess"), rest)); err != nil {
		return "", nil, err
	}
	summary, notRedone := summarize(files), s.notRedone(files)
	_, err = r.transact(ctx, func(q store.Queries, task *record) error {
		if author != "" && tree != task.Tree && !slices.Contains(task.Authors, author) {
			task.Authors = append(task.Authors, author)
		}
		task.Tree, task.Uncollected, task.Excess = tree, rest.Err() != nil, ""
		if task.Uncollected {
			task.Excess = rest.Err().Error()
		}
		task.leaveOut(leftOut)
		task.warnIf(task.Uncollected, "excess", "the diff is only a part of the work, since %s", task.Excess)
		task.warnIf(task.Run > 1 && tree == s.Opening, "unchanged", "the revision changed nothing")
		task.warnIf(len(notRedone) > 0, "not_redone", "the revision has not redone what conflicted with your edits at %s; the log has the earlier version", notRedone)
		return errors.Join(checkpoint(q, task), task.setChange(ctx, q, files, summary))
	})
	return tree, rest.Err(), err
}

// setChange makes files the task's diff.
func (r *record) setChange(ctx context.Context, q store.Queries, files []change.File, summary []File) error {
	a, err := openAccount(ctx, q, r)
	if err != nil {
		return err
	}
	a.rebase(summary)
	var binary []string
	for _, f := range summary {
		if f.Binary {
			binary = append(binary, f.Path)
		}
	}
	r.warnIf(len(binary) > 0, "binary", "these files are binary, so neither you nor the reviewers are shown their content: %s", few(binary))

	blobs := q.Blobs(r.ID)
	stored, err := change.StoreAll(ctx, blobs, files)
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, f := range stored {
		used[f.Before.Sum], used[f.After.Sum] = true, true
	}
	for _, applied := range a.applied {
		for _, one := range applied {
			used[one.Before.Sum], used[one.After.Sum] = true, true
		}
	}
	return errors.Join(q.Attach(ctx, r.ID, changesAttachment, stored), a.close(ctx, q), blobs.Keep(ctx, used))
}

func summarize(files []change.File) []File {
	summary := make([]File, len(files))
	for i, f := range files {
		added, removed := f.Lines()
		summary[i] = File{Path: change.Name(f.Path), Status: f.Status(), Added: added, Removed: removed, Binary: f.Binary()}
	}
	return summary
}

// salvage captures the work of an agent that was stopped. If it had done
// nothing, the stored diff stays: that of the last run may hold what could not be carried over.
func (r *run) salvage(ctx context.Context, s site, author string) error {
	task, err := r.record(ctx)
	if err != nil {
		return err
	}
	if tree, err := s.Checkout.Snapshot(ctx); err == nil && tree == task.Tree {
		return nil
	}
	_, err = r.capture(ctx, s, author)
	return err
}

// abridge cuts a patch, at a line, to what a prompt can hold.
func abridge(patch string) (start string, cut bool) {
	if patch = strings.ReplaceAll(patch, "\x00", "␀"); len(patch) <= maxPatchBytes {
		return patch, false
	}
	return patch[:strings.LastIndexByte(patch[:maxPatchBytes], '\n')+1], true
}

// few joins the first names of a list that may be long.
func few(names []string) string {
	const shown = 20
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
