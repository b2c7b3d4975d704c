package client

import (
	"context"

	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// Answer lets a waiting task go on. If the answer or one of its files is refused, neither is sent.
func (c *Client) Answer(ctx context.Context, id string, answer tasks.Answer) (tasks.Task, error) {
	s, r, err := c.find(ctx, id)
	sendFiles := taskstore.NoEdit
	if err == nil && len(answer.Attachments) > 0 {
		sendFiles, err = c.steering(ctx, s, r, tasks.Revision{Text: "These files go with my answer.", Attachments: answer.Attachments, Editor: answer.Editor})
	}
	if err != nil {
		return tasks.Task{}, err
	}
	r, err = s.Transact(ctx, r.ID, func(_ context.Context, _ store.Queries, r *tasks.Record) error { return r.Answer(answer) }, sendFiles)
	if err != nil {
		return tasks.Task{}, err
	}
	if r.Attempt.Stopping {
		return c.stop(ctx, s, r)
	}
	// The answer is stored: a caller who gives up now must not strand it.
	return r.View(), c.wakeWorker(context.WithoutCancel(ctx), s, r, giveEnv)
}
