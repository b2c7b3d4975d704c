package client

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"squadls/internal/fault"
	"squadls/squads/internal/ipc"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
)

// checkTools refuses a request whose toolNames or own tools make no sense.
func checkTools(ctx context.Context, now settings.Snapshot, kind tasks.Kind, request tasks.Request) error {
	if len(request.ToolNames)+len(request.Tools) == 0 {
		return nil
	}
	role := runner.Specialist
	if kind == tasks.Conversation {
		role = runner.Orchestrator
	}
	registry, err := role.WorkspaceTools(ctx, now)
	if err != nil {
		return err
	}
	for _, tool := range request.Tools {
		if slices.Contains(tasks.ReservedTools, tool.Spec().Name) {
			return fault.Invalid.Errorf("squadls has a tool named %q; rename yours", tool.Spec().Name)
		}
	}
	if registry, err = registry.With(request.Tools...); err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	for _, name := range request.ToolNames {
		if _, ok := registry.Lookup(name); !ok && !slices.Contains(tasks.RoleTools, name) {
			return fault.Invalid.Errorf(`toolNames has %q, which is not a tool that agents can have (see "squadls tool list")`, name)
		}
	}
	return nil
}

// A toolHost runs a client's own tools for the tasks of one workspace.
type toolHost struct {
	name string
	stop context.CancelFunc
	work sync.WaitGroup

	mu     sync.Mutex
	byTask map[string]*hosted
}

type hosted struct {
	tools   *tools.Registry
	started map[string]bool // invocations, by key
}

// hostTools describes tools for a task's brief, and returns what starts to run them for that task.
func (c *Client) hostTools(ctx context.Context, s taskstore.Store, workspace string, own []tools.Tool) (_ runner.ClientTools, forTask func(id string), err error) {
	registry, err := tools.NewRegistry(tools.Hooks{}, own...)
	if err != nil {
		return runner.ClientTools{}, nil, fault.Invalid.Errorf("%w", err)
	}
	host, err := c.toolHost(ctx, s, workspace)
	if err != nil {
		return runner.ClientTools{}, nil, err
	}
	return runner.ClientTools{Client: host.name, Tools: registry.List()}, func(id string) {
		host.mu.Lock()
		defer host.mu.Unlock()
		host.byTask[id] = &hosted{registry, map[string]bool{}}
	}, nil
}

func (c *Client) toolHost(ctx context.Context, s taskstore.Store, workspace string) (*toolHost, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	runtime := s.Runtime(workspace)
	if found := c.hosts[runtime]; found != nil {
		return found, nil
	}
	w, err := c.watchFromNow(ctx, s, workspace)
	if err != nil {
		return nil, err
	}
	host := &toolHost{name: rand.Text(), byTask: map[string]*hosted{}}
	unlock, err := runtime.Lock(ctx, ipc.ClientLock(host.name))
	if err != nil {
		return nil, err
	}
	ctx, host.stop = context.WithCancel(context.WithoutCancel(ctx))
	host.work.Go(func() {
		defer runtime.ClientIsGone(host.name)
		defer unlock()
		err := w.run(ctx, func(r tasks.Record, _ []tasks.Event) bool {
			host.serve(ctx, r, func(key string, reply tasks.Reply) error {
				_, err := s.Update(ctx, r.ID, func(r *tasks.Record) { r.Resume(key, reply) })
				return errors.Join(err, c.wakeWorker(ctx, s, r, keepEnv))
			})
			return true
		})
		if ctx.Err() == nil {
			slog.Warn("cannot run the client's tools any longer", "error", err)
		}
	})
	c.hosts[runtime] = host
	return host, nil
}

// serve starts the task's new invocations.
func (h *toolHost) serve(ctx context.Context, r tasks.Record, reply func(key string, reply tasks.Reply) error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !r.State.Active() && !r.State.Undecided() {
		defer delete(h.byTask, r.ID)
	}
	task := h.byTask[r.ID]
	for _, p := range r.Waits.Pauses {
		if task == nil || p.Invocation == nil || p.Invocation.Client != h.name || p.Reply != nil || task.started[p.Key] {
			continue
		}
		task.started[p.Key] = true
		h.work.Go(func() {
			running, cancel := context.WithDeadline(ctx, p.Until)
			defer cancel()
			result := task.tools.Call(running, tools.Caller{}, p.Invocation.Name, p.Invocation.Arguments)
			outcome := tasks.Reply{Value: result.Text}
			if !result.Success {
				outcome = tasks.Reply{Failure: p.Invocation.Name + " failed: " + result.Text}
			}
			if err := reply(p.Key, outcome); err != nil && ctx.Err() == nil {
				slog.Warn("cannot return the result of the client's tool", "task", r.ID, "error", err)
			}
		})
	}
}

func (h *toolHost) close() {
	h.stop()
	h.work.Wait()
}
