package handlers

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strings"

	"squadls/internal/fault"
	"squadls/squads/client"
)

const reviewName = "review.md"

// showsDiff keeps anyone from accepting one diff while reading another.
func (f *file) showsDiff(ctx context.Context, client *client.Client, id string) error {
	diff, err := client.Diff(ctx, id)
	if err != nil {
		return err
	}
	var present paragraphs
	present.block("diff", diff.Patch)
	if strings.Contains(strings.ReplaceAll(f.text.String(), "\r\n", "\n"), strings.Join(present, "")) {
		return nil
	}
	refreshReview(ctx, client, id)
	return fault.Conflict.Errorf("cannot accept task %s: this review does not show its present diff, so nothing was applied; reload the file and read it again", id)
}

func (v view) openReview(ctx context.Context, client *client.Client, id string) error {
	if v.session.presentsTasks {
		v.session.notify(taskShow, asJSON{taskArgument{id}})
		return nil
	}
	task, err := client.Get(ctx, id)
	if err != nil {
		return err
	}
	if awaitsPlanApproval(task) {
		return v.openPlan(client, task)
	}
	path, err := writeReview(ctx, client, id)
	if err != nil {
		return err
	}
	if err := v.session.awaitNotes(client, id); err != nil {
		log.Printf("cannot watch the folder of task %s: %v", id, err)
	}
	v.session.showFile(path, "The review of task "+id, true)
	return nil
}

// refreshReview rewrites a review that has been opened.
func refreshReview(ctx context.Context, client *client.Client, id string) {
	if _, err := os.Stat(filepath.Join(client.Folder(id), reviewName)); err != nil {
		return
	}
	if _, err := writeReview(ctx, client, id); err != nil {
		log.Printf("cannot refresh the review of task %s: %v", id, err)
	}
}

func writeReview(ctx context.Context, client *client.Client, id string) (path string, err error) {
	task, err := client.Get(ctx, id)
	if err != nil {
		return "", err
	}
	diff, err := client.Diff(ctx, id)
	if err != nil {
		return "", err
	}
	path = filepath.Join(client.Folder(task.ID), reviewName)
	return path, writeDocument(path, review(task, diff.Patch))
}
