package runner

import (
	"context"

	"squadls/internal/process"
	"squadls/squads/internal/taskstore"
	"squadls/tools/confine"
)

// background returns the [tools.Caller]'s Background, for commands in a box.
func (c *caller) background(box confine.Box, scratch string) func(context.Context, process.Command) (string, error) {
	return func(ctx context.Context, command process.Command) (string, error) {
		box, err := c.folder.Unattended(box)
		if err != nil {
			return "", err
		}
		return c.tools.own.jobs.Start(ctx, scratch, command, box.Run)
	}
}

// checkpoint stores the folder's files. Git fails if one vanishes while it looks, and then the jobs have to go.
func (c *caller) checkpoint() (taskstore.Edit, error) {
	jobs := &c.tools.own.jobs
	hadJobs := jobs.Running() > 0
	edit, err := c.folder.Checkpoint()
	if err == nil || !hadJobs {
		return edit, err
	}
	jobs.Stop()
	return c.folder.Checkpoint()
}
