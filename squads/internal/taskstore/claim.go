package taskstore

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

// ErrEvicted is the error of a worker whose tasks are no longer its own.
var ErrEvicted = errors.New("this worker's lease has expired, and others have taken over its tasks")

// Lease is how long a fleet's worker keeps its tasks without renewing it.
const Lease = 8 * time.Second

// QueueTopic is what the workers of a fleet's queue listen to.
func QueueTopic(queue string) string { return "queue " + queue }

// A Claim is a worker's right to change one task during an attempt.
//
// Its methods take no context. They go on after the task is cancelled, since what has been paid
// for or done must be stored. They fail once the worker is stopping, since what that cuts short is
// no result. A write comes before each model call and command, so a worker that has lost a task does no more.
type Claim struct {
	Attempt tasks.AttemptID
	// Candidate is the one that its changes are put down to, if any.
	Candidate int
	Store     Store
	// Worker is the name of a fleet's worker, and empty on the user's machine.
	Worker string
	// Life ends when the worker is stopping, which Stop brings about.
	Life context.Context
	Stop context.CancelCauseFunc
	// News returns a channel that closes when a client may have changed the task.
	News func() <-chan struct{}
	// InFlight is shared by all the task's runs, which keep to one cost cap.
	InFlight *InFlight
}

// Task returns the task's id.
func (c *Claim) Task() string { return c.Attempt.Task }

// As returns the claim for the work on one candidate.
func (c *Claim) As(candidate int) *Claim {
	own := *c
	own.Candidate = candidate
	return &own
}

// Read returns queries that each see the latest commit.
func (c *Claim) Read() store.Queries { return c.Store.DB.Read() }

// Get returns the task as it is now.
func (c *Claim) Get() (tasks.Record, error) { return c.Store.Get(c.Life, c.Task()) }

// Update changes the task's record.
func (c *Claim) Update(edit func(*tasks.Record)) (tasks.Record, error) { return c.Transact(Set(edit)) }

// Transact applies edits to the task, all or none.
func (c *Claim) Transact(edits ...Edit) (tasks.Record, error) {
	r, err := c.Store.Transact(c.Life, c.Task(), slices.Insert(edits, 0, c.holds)...)
	c.Lost(err)
	return r, err
}

func (c *Claim) holds(_ context.Context, _ store.Queries, r *tasks.Record) error {
	if r.Attempt.Worker != c.Worker {
		return ErrEvicted
	}
	r.ActAs(c.Candidate)
	return nil
}

// Announce shows progress. Failing to is no reason to stop the work.
func (c *Claim) Announce(edit func(*tasks.Record)) {
	if _, err := c.Update(edit); err != nil && c.Life.Err() == nil {
		slog.Warn("cannot log a task's progress", "task", c.Task(), "error", err)
	}
}

// Lost reports whether the worker is stopping. It stops it for an error that is
// not the task's fault, so that the task goes on later instead of failing.
func (c *Claim) Lost(err error) bool {
	if errors.Is(err, store.ErrUnavailable) || errors.Is(err, ErrEvicted) {
		c.Stop(err)
	}
	return c.Life.Err() != nil
}
