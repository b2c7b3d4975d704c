// Package durable lets an attempt go on where its last worker stopped. It is the only
// package that knows DBOS, and runs each attempt as one workflow, whose steps are its stages.
package durable

import (
	"cmp"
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
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite" // for the database in the home

	"squadls/internal/nudge"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// A Config describes the engine of one worker.
type Config struct {
	// Application names the workers that share attempts. No others run them.
	Application string
	// Worker is the name of a fleet's worker, and empty on the user's machine.
	Worker string
	// Attempt carries out an attempt, from its start each time.
	Attempt func(tasks.AttemptID, Journal) error
	// Life ends when the worker is stopping, which Stop brings about. Nothing is recorded after that.
	Life context.Context
	Stop context.CancelCauseFunc
}

// An Engine runs attempts.
type Engine struct {
	config Config
	dbos   dbos.Context
	launch func() error
	// returned holds a channel for each workflow, which is told when its function returns.
	returned sync.Map
	sweeping sync.WaitGroup
}

const queueInterval = 200 * time.Millisecond

// New returns an engine, which must be closed.
func New(db *store.Store, config Config) (*Engine, error) {
	// These would override the config below, and can name a host to report to.
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "DBOS__") {
			_ = os.Unsetenv(name)
		}
	}
	own := dbos.Config{
		AppName: config.Application, ExecutorID: cmp.Or(config.Worker, config.Application),
		// Left to DBOS, the version would change with each build, and strand whatever was running.
		ApplicationVersion: config.Application + "-2",
		SystemDBPool:       db.Pool, Logger: slog.New(warnings{slog.Default().Handler(), config.Life.Err}),
	}
	if db.Pool == nil {
		own.SQLiteSystemDB = db.DB
	}
	e := &Engine{config: config}
	// DBOS ends by Close alone: it takes a cancelled context as an order to cancel its workflows for good.
	err := db.Migrating(config.Life, func() (err error) {
		e.dbos, err = dbos.NewContext(context.Background(), own)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start the workflow engine: %w", store.Explain(err))
	}
	// To DBOS, each restart of the worker is one more try.
	dbos.RegisterWorkflow(e.dbos, e.workflow, dbos.WithWorkflowName("attempt"), dbos.WithMaxRecoveryAttempts(math.MaxInt32))
	e.launch = sync.OnceValue(func() error {
		if queue := config.Worker; queue != "" { // A fleet's worker takes a workflow over through a queue of its own.
			dbos.ListenQueues(e.dbos, queue)
			if _, err := dbos.RegisterQueue(e.dbos, queue, dbos.WithQueueBasePollingInterval(queueInterval)); err != nil {
				return store.Explain(err)
			}
		}
		if err := dbos.Launch(e.dbos); err != nil {
			return store.Explain(err)
		}
		e.sweeping.Go(e.forgetLeftovers)
		return nil
	})
	return e, nil
}

// Launch starts the engine, unless that has been done. It resumes the attempts that were interrupted.
func (e *Engine) Launch() error { return e.launch() }

// Close leaves the attempts that are running to be resumed. The worker's life must have ended.
func (e *Engine) Close() {
	defer e.sweeping.Wait()
	if err := dbos.Shutdown(e.dbos, 5*time.Second); err != nil {
		slog.Warn("the workflow engine did not stop cleanly", "error", err)
	}
}

func workflowID(id tasks.AttemptID) string { return "attempt/" + id.String() }

func (e *Engine) workflow(ctx dbos.Context, id tasks.AttemptID) (struct{}, error) {
	defer nudge.Send(e.returnOf(id))
	err := e.config.Attempt(id, Journal{e, ctx})
	if e.stopsFor(err) {
		<-ctx.Done()
		err = ctx.Err() // DBOS keeps the workflow pending.
	}
	return struct{}{}, err
}

// stopsFor reports whether the worker is stopping. It stops it if the database has failed, or another worker has the attempt.
func (e *Engine) stopsFor(err error) bool {
	if errors.Is(err, dbos.ErrConflictingWorkflowID) {
		e.config.Stop(taskstore.ErrEvicted)
	} else if errors.Is(err, store.ErrUnavailable) {
		e.config.Stop(err)
	}
	return e.config.Life.Err() != nil
}

// Run starts an attempt, unless it has been started before, and waits until it has ended or the worker stops.
func (e *Engine) Run(id tasks.AttemptID) error {
	// RunWorkflow would find it too, but with a handle that ignores shutdown.
	handle, err := dbos.RetrieveWorkflow[struct{}](e.dbos, workflowID(id))
	switch {
	case errors.Is(err, dbos.ErrNonExistentWorkflow):
		handle, err = dbos.RunWorkflow(e.dbos, e.workflow, id, dbos.WithWorkflowID(workflowID(id)))
	case err == nil:
		err = e.rejoin(id, handle.GetStatus)
	}
	if err == nil {
		_, err = handle.GetResult(dbos.WithHandlePollingInterval(5 * time.Millisecond))
	}
	err = store.Explain(err)
	e.stopsFor(err)
	return err
}

// rejoin waits for a workflow that an earlier worker began, without the polling
// of DBOS's own handle. In a fleet it first takes it from that worker.
func (e *Engine) rejoin(id tasks.AttemptID, look func() (dbos.WorkflowStatus, error)) error {
	for {
		status, err := look()
		if err != nil || status.Status != dbos.WorkflowStatusPending && status.Status != dbos.WorkflowStatusEnqueued {
			return err
		}
		if queue := e.config.Worker; queue != "" && status.QueueName != queue {
			if _, err := dbos.ResumeWorkflow[any](e.dbos, workflowID(id), dbos.WithResumeQueue(queue)); err != nil {
				return err
			}
		}
		select {
		case <-e.returnOf(id):
			return nil
		case <-e.dbos.Done():
			return e.dbos.Err()
		case <-time.After(5 * time.Second): // DBOS may have failed it without running it.
		}
	}
}

func (e *Engine) returnOf(id tasks.AttemptID) chan struct{} {
	returned, _ := e.returned.LoadOrStore(id, make(chan struct{}, 1))
	return returned.(chan struct{})
}

// Forget deletes the journal of an attempt that has ended. It repeats what the task's record holds.
func (e *Engine) Forget(id tasks.AttemptID) {
	if err := dbos.DeleteWorkflows(e.dbos, []string{workflowID(id)}); err != nil && e.dbos.Err() == nil {
		slog.Warn("cannot delete the journal of an attempt", "attempt", id, "error", err)
	}
	e.returned.Delete(id)
}

// forgetLeftovers deletes the journals of attempts whose workers stopped just after them. A failure leaves them for the next.
func (e *Engine) forgetLeftovers() {
	ended, _ := dbos.ListWorkflows(e.dbos, dbos.WithFilterStatus(dbos.WorkflowStatusSuccess), dbos.WithFilterCompletedBefore(time.Now().Add(-time.Hour)))
	for _, workflow := range ended {
		_ = dbos.DeleteWorkflows(e.dbos, []string{workflow.ID})
	}
}

// ForgetWorker deletes the queue of a fleet's worker that has gone.
func (e *Engine) ForgetWorker(name string) {
	ctx, cancel := dbos.WithTimeout(e.dbos, time.Second)
	defer cancel()
	_ = dbos.DeleteQueue(ctx, name) // One that stays is a row that nobody reads.
}
