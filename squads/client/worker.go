package client

import (
	"context"
	"errors"
	"net"
	"os"

	"squadls/squads/internal/ipc"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// An envChoice says whether a task is to run in this client's environment from now on.
type envChoice bool

const keepEnv, giveEnv envChoice = false, true

// wakeWorker makes sure that a worker is attending to a task.
func (c *Client) wakeWorker(ctx context.Context, s taskstore.Store, r tasks.Record, env envChoice) error {
	if queue := r.Attempt.Queue; queue != "" {
		return s.DB.Read().Notify(ctx, taskstore.QueueTopic(queue))
	}
	var hello ipc.Hello
	if env == giveEnv {
		hello.Task = r.ID
	}
	conn, err := c.ensureWorker(ctx, s, r.Workspace, hello)
	if err != nil {
		return err
	}
	return conn.Close()
}

// ensureWorker returns a connection that stays open while the workspace's worker runs.
func (c *Client) ensureWorker(ctx context.Context, s taskstore.Store, workspace string, hello ipc.Hello) (net.Conn, error) {
	// The worker gets keys over its socket alone, since an agent's command could
	// read the environment that it was started with. A broken config must not
	// stand in the way of cancelling: the worker reports it on the task.
	now, _ := c.source.Current(workspace)
	hello.Env, hello.Build = settings.Env(ctx), c.build
	own := append(now.Models.WithoutKeys(hello.Env), settings.DatabaseVariable+"="+s.URL, settings.PasswordVariable+"="+os.Getenv(settings.PasswordVariable))
	return s.Runtime(workspace).EnsureWorker(ctx, workspace, hello, own)
}

// StopWorker ends the workspace's worker, if one runs, and waits until it has
// gone. Its tasks go on from their last step when a client next looks at them.
func (c *Client) StopWorker(ctx context.Context) error {
	runtime := ipc.ForWorkspace(c.source.Home, c.source.Workspace, c.source.Database())
	conn, err := runtime.Hello(ctx, ipc.Hello{Exit: true})
	if err == nil {
		err = conn.Close()
	}
	if err != nil && !errors.Is(err, ipc.ErrNoWorker) {
		return err
	}
	unlock, err := runtime.Lock(ctx, ipc.WorkerLock)
	if err == nil {
		unlock()
	}
	return err
}
