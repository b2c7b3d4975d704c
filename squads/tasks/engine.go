package tasks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite" // DBOS on SQLite
)

// An engine makes tasks durable with DBOS. It has two workflows: a run of a
// task, and one stint of an agent's conversation. A step starts a conversation
// under an id that it will choose again if it is run again, so that it then
// joins the conversation instead of repeating it.
//
// A later release resumes the tasks of this one by replaying their steps. Guard
// any change to the order of steps with dbos.Patch.
type engine struct {
	dbos   dbos.Context
	launch func() error

	task         dbos.Workflow[runKey, State]
	conversation dbos.Workflow[stint, outcome[string]]
}

func newEngine(w *worker, s station) (*engine, error) {
	// These would override the config below, and can name a host to report to.
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "DBOS__") {
			_ = os.Unsetenv(name)
		}
	}
	// Each workspace is an application of its own, so that no other workspace's
	// worker takes its tasks. Left to DBOS, the version would change with each
	// build, and strand whatever was running.
	application := "squadls-" + s.key
	config := dbos.Config{
		AppName: application, ExecutorID: application, ApplicationVersion: application + "-1",
		SQLiteSystemDB: w.ledger.DB,
		Logger:         slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	e := &engine{task: w.taskWorkflow, conversation: w.conversationWorkflow}
	// DBOS ends by stop alone: it takes a cancelled context as an order to cancel its workflows for good.
	ctx := context.Background()
	err := w.ledger.Migrating(ctx, func() (err error) {
		e.dbos, err = dbos.NewContext(ctx, config)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start the workflow engine: %w", err)
	}
	// Every restart of the worker counts as an attempt.
	unlimited := dbos.WithMaxRecoveryAttempts(math.MaxInt32)
	dbos.RegisterWorkflow(e.dbos, e.task, dbos.WithWorkflowName("task"), unlimited)
	dbos.RegisterWorkflow(e.dbos, e.conversation, dbos.WithWorkflowName("conversation"), unlimited)
	e.launch = sync.OnceValue(func() error { return dbos.Launch(e.dbos) })
	return e, nil
}

// stop interrupts all steps, and leaves their workflows to be resumed.
func (e *engine) stop() {
	if err := dbos.Shutdown(e.dbos, 5*time.Second); err != nil {
		slog.Warn("the workflow engine did not stop cleanly", "error", err)
	}
}

func (e *engine) runTask(key runKey) error {
	_, err := join(e.dbos, e.task, key.String(), key)
	return err
}

func (e *engine) runStint(id string, s stint) (string, error) {
	result, err := join(e.dbos, e.conversation, id, s)
	if err != nil {
		return "", err
	}
	return result.unwrap()
}

// join starts the workflow with this id, unless it has been started before, and
// waits for its result.
func join[In, Out any](ctx dbos.Context, workflow dbos.Workflow[In, Out], id string, in In) (out Out, err error) {
	// RunWorkflow would find it too, but with a handle that ignores shutdown.
	handle, err := dbos.RetrieveWorkflow[Out](ctx, id)
	if errors.Is(err, dbos.ErrNonExistentWorkflow) {
		handle, err = dbos.RunWorkflow(ctx, workflow, in, dbos.WithWorkflowID(id))
	}
	if err != nil {
		return out, err
	}
	return handle.GetResult(dbos.WithHandlePollingInterval(20 * time.Millisecond))
}

// An outcome carries a failure as data, which reads the same on replay.
type outcome[T any] struct {
	Value   T      `json:"value"`
	Failure string `json:"failure,omitzero"`
}

func wrap[T any](value T, err error) outcome[T] {
	if err != nil {
		return outcome[T]{value, err.Error()}
	}
	return outcome[T]{Value: value}
}

func (o outcome[T]) unwrap() (T, error) {
	if o.Failure != "" {
		return o.Value, errors.New(o.Failure)
	}
	return o.Value, nil
}

// A flow is a workflow in progress.
type flow struct {
	*run
	workflow dbos.Context
}

// interruptible returns a context that ends when the task is cancelled or the
// worker stops.
func (f flow) interruptible() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(f.live)
	detach := context.AfterFunc(f.workflow, cancel)
	return ctx, func() {
		detach()
		cancel()
	}
}

// step runs fn once: on replay it returns what fn returned then. If the worker
// died meanwhile, fn is run again.
func step[T any](f flow, name string, fn func(context.Context) (T, error)) (T, error) {
	result, err := dbos.RunAsStep(f.workflow, func(context.Context) (outcome[T], error) {
		ctx, cancel := f.interruptible()
		defer cancel()
		return wrap(fn(ctx)), nil
	}, dbos.WithStepName(name))
	if err != nil {
		return result.Value, err
	}
	return result.unwrap()
}
