// Package worker runs tasks. [Work] is the worker of one workspace on the user's machine,
// and a [Fleet] one that claims the tasks of a queue.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/conc"

	"squadls/internal/nudge"
	"squadls/squads/internal/cleanup"
	"squadls/squads/internal/durable"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// A worker is what both hosts share: it keeps an attempt running for each task that it is shown.
type worker struct {
	source settings.Source
	// name is what the tasks that it has claimed call it. It is empty outside a fleet.
	name     string
	store    taskstore.Store
	engine   *durable.Engine
	folders  *workdir.Pool
	slots    *slots.Pool
	routines conc.WaitGroup
	// mayBeStale is told when the user's files may have moved on from a task.
	mayBeStale chan struct{}
	// life ends when the worker is to stop. Its tasks are then left as they are, for the next.
	life context.Context
	stop context.CancelCauseFunc

	mu       sync.Mutex
	attempts map[tasks.AttemptID]*running
	// env is for the attempts that no client has given one.
	env []string
}

// A running is the part of an attempt that does not outlive the worker. The worker's mutex guards it.
type running struct {
	ctx        context.Context // ends when the task is cancelled, or the worker stops
	cancel     context.CancelFunc
	supervised bool
	news       chan struct{} // closes when a client may have changed the task
	env        []string
}

// newWorker returns a worker, which needs an engine and must be closed.
func newWorker(ctx context.Context, source settings.Source, store taskstore.Store, name string, env []string) *worker {
	w := &worker{source: source, name: name, store: store, env: env, folders: workdir.NewPool(source), attempts: map[tasks.AttemptID]*running{}}
	w.life, w.stop = context.WithCancelCause(ctx)
	w.slots, w.mayBeStale = slots.NewPool(w.life), make(chan struct{}, 1)
	return w
}

// startEngine joins the workers of an application, which share their attempts.
func (w *worker) startEngine(application string) (err error) {
	w.engine, err = durable.New(w.store.DB, durable.Config{Application: application, Worker: w.name, Attempt: w.carryOut, Life: w.life, Stop: w.stop})
	return err
}

// close interrupts whatever is running, and waits for it.
func (w *worker) close() {
	if w.stop(nil); w.engine != nil {
		w.engine.Close()
	}
	w.routines.Wait()
}

// drain lets the steps in progress finish, for a time, and then stops the worker.
func (w *worker) drain(patience time.Duration) {
	select {
	case <-w.slots.Drain():
	case <-time.After(patience):
	case <-w.life.Done():
	}
	w.stop(nil)
}

// failure returns why the worker has stopped, unless it was asked to.
func (w *worker) failure() error {
	if cause := context.Cause(w.life); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// attend brings what runs in line with the stored tasks, which are newest first. It needs the mutex.
func (w *worker) attend(active []tasks.Record) {
	for _, record := range slices.Backward(active) {
		id := record.AttemptID()
		attempt := w.running(id)
		if record.Attempt.Stopping {
			attempt.cancel()
		}
		close(attempt.news)
		attempt.news = make(chan struct{})
		if !attempt.supervised {
			attempt.supervised = true
			w.routines.Go(func() { w.supervise(id) })
		}
	}
}

// running needs the mutex. The engine may ask for an attempt that it resumes before any client has.
func (w *worker) running(id tasks.AttemptID) *running {
	if w.attempts[id] == nil {
		attempt := &running{news: make(chan struct{})}
		attempt.ctx, attempt.cancel = context.WithCancel(w.life)
		w.attempts[id] = attempt
	}
	return w.attempts[id]
}

// supervise sees an attempt to its end. That stores its own outcome; if it broke
// down before it could, the task is failed here rather than left looking busy.
func (w *worker) supervise(id tasks.AttemptID) {
	task := w.claim(id)
	cause := w.engine.Run(id)
	if cause != nil && !task.Lost(cause) {
		slog.Error("a task broke down", "task", id.Task, "error", cause)
		task.Lost(finish(task, "", cause))
	}
	if w.life.Err() != nil {
		return
	}
	w.engine.Forget(id)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.attempts[id].cancel()
	delete(w.attempts, id)
	nudge.Send(w.slots.Freed)
}

func (w *worker) claim(id tasks.AttemptID) *taskstore.Claim {
	return &taskstore.Claim{Attempt: id, Store: w.store, Worker: w.name, Life: w.life, Stop: w.stop, InFlight: new(taskstore.InFlight)}
}

// Sweep deletes the folders of a home that are waiting to be.
func Sweep(home string) {
	for _, dir := range cleanup.Pending(home) {
		cleanup.Remove(dir)
	}
}
