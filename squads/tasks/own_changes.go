package tasks

import (
	"context"
	"slices"

	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
)

// ReviewChanges has a squad's reviewers judge the user's own uncommitted work. The
// task ends done, with their verdicts. The instruction may say what to look for.
func (c *Client) ReviewChanges(ctx context.Context, request Request) (Task, error) {
	if request.Instruction == "" {
		request.Instruction = "Review my uncommitted changes"
	}
	return c.startSquad(ctx, request, Task{OwnChanges: true})
}

// judge is the life of such a task, after its checkout.
func (f flow) judge(s site) (State, error) {
	changed, err := step(f, "compare", func(ctx context.Context) (bool, error) { return f.compare(ctx, s) })
	if err == nil && changed {
		_, err = step(f, "review", func(ctx context.Context) (panel, error) { return f.review(ctx, s, 0, nil) })
	}
	return Done, err
}

// compare stores the user's changes since their last commit as the task's diff.
func (r *run) compare(ctx context.Context, s site) (changed bool, err error) {
	setup, err := r.setup()
	if err != nil {
		return false, err
	}
	files, err := s.Checkout.Uncommitted(ctx)
	if err != nil {
		return false, err
	}
	var hidden []string
	files = slices.DeleteFunc(files, func(f change.File) bool {
		if setup.Policy.Protects(f.Path) {
			hidden = append(hidden, f.Path+" (protected)")
		}
		return setup.Policy.Protects(f.Path)
	})
	summary := summarize(files)
	_, err = r.transact(ctx, func(q store.Queries, task *record) error {
		task.leaveOut(hidden)
		return task.setChange(ctx, q, files, summary)
	})
	return len(files) > 0, err
}
