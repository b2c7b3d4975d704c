package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"squadls/internal/fault"
	"squadls/internal/nudge"
	"squadls/squads/internal/cleanup"
	"squadls/squads/internal/ipc"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
)

// A Fleet hosts a worker that runs the tasks of a queue, for any user of its database.
type Fleet struct {
	// Source.Workspace is an empty folder: a worker goes by the config in its home.
	Source settings.Source
	Queue  string
	// Drain is how long steps in progress can hold up its exit.
	Drain time.Duration

	renewed  atomic.Pointer[time.Time]
	draining atomic.Bool
}

// Healthy reports whether the worker is taking tasks.
func (f *Fleet) Healthy() bool {
	last := f.renewed.Load()
	return !f.draining.Load() && last != nil && time.Since(*last) < taskstore.Lease
}

// Run works until ctx ends, and then drains. If it loses its tasks or its
// database, it starts again under a new name.
func (f *Fleet) Run(ctx context.Context) error {
	if f.Source.Database() == "" {
		return fault.BadConfig.Errorf("a fleet needs Postgres; set database.url, or %s", settings.DatabaseVariable)
	}
	for first := true; ; first = false {
		err := f.serve(ctx)
		passing := errors.Is(err, taskstore.ErrEvicted) || errors.Is(err, store.ErrUnavailable)
		if !passing || first && f.renewed.Load() == nil {
			return err
		}
		slog.Error("stopped all work, and will start again", "error", err)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(renewInterval):
		}
	}
}

// A member is a fleet's worker under one name.
type member struct {
	fleet  *Fleet
	worker *worker
	log    *slog.Logger
}

func (f *Fleet) serve(ctx context.Context) error {
	now, err := f.Source.Current(f.Source.Workspace)
	if err == nil {
		err = now.CheckModel("medium", os.Environ()) // Better to say so now than to fail each task.
	}
	if err != nil {
		return err
	}
	stored, err := taskstore.Open(ctx, f.Source, f.Source.Database())
	if err != nil {
		return err
	}
	defer stored.DB.Close()
	redact := stored.Redact
	stored.Redact = func(_, text string) string { return redact(f.Source.Workspace, text) } // A task's own workspace is on another machine.

	host, _ := os.Hostname() // It only makes the name easier to place.
	w := newWorker(context.WithoutCancel(ctx), f.Source, stored, host+"-"+strings.ToLower(rand.Text()[:6]), os.Environ())
	m := member{fleet: f, worker: w, log: slog.With("worker", w.name, "queue", f.Queue)}
	defer m.leave()
	if err := m.register(); err != nil {
		return err
	}
	w.routines.Go(m.keepLease)
	w.routines.Go(func() { stored.DB.Listen(w.life, taskstore.QueueTopic(f.Queue), m.lookSoon) })
	w.routines.Go(func() {
		select {
		case <-ctx.Done():
			w.slots.Drain() // Whoever reads the log must find that it is so.
			f.draining.Store(true)
			m.log.Info("draining")
			w.drain(f.Drain)
		case <-w.life.Done():
		}
	})
	for {
		select {
		case <-w.life.Done():
			return w.failure()
		case <-w.slots.Freed:
			if err := m.look(); err != nil {
				w.stop(err)
			}
		}
	}
}

func (m member) lookSoon() { nudge.Send(m.worker.slots.Freed) }

func (m member) register() error {
	w := m.worker
	if err := w.startEngine("squadls-fleet-" + ipc.ShortName(m.fleet.Queue)); err != nil {
		return err
	}
	if err := w.engine.Launch(); err != nil {
		return err
	}
	if err := w.store.DB.Read().Register(w.life, w.name, m.fleet.Queue); err != nil {
		return err
	}
	m.fleet.renewed.Store(new(time.Now()))
	m.log.Info("started", "version", w.source.Version, "database", w.store.DB.Name)
	return m.removeLeftovers()
}

// removeLeftovers removes the files of this home's earlier workers that were killed.
func (m member) removeLeftovers() error {
	w := m.worker
	folders, _ := os.ReadDir(workdir.FleetFolder(w.source.Home, "")) // There may have been none.
	alive, err := w.store.DB.Read().Workers(w.life, "", taskstore.Lease)
	for _, folder := range folders {
		if err == nil && !slices.Contains(alive, folder.Name()) {
			cleanup.Remove(workdir.FleetFolder(w.source.Home, folder.Name()))
		}
	}
	return err
}

// leave stops all work, and frees this worker's tasks for others at once.
func (m member) leave() {
	w := m.worker
	if w.stop(nil); w.engine != nil {
		w.engine.ForgetWorker(w.name)
	}
	w.close()
	ctx, cancel := context.WithTimeout(context.Background(), taskstore.Lease)
	defer cancel()
	if q := w.store.DB.Read(); q.Evict(ctx, w.name) == nil { // Or else its lease expires.
		_ = q.Notify(ctx, taskstore.QueueTopic(m.fleet.Queue))
	}
	cleanup.Remove(workdir.FleetFolder(w.source.Home, w.name))
	m.log.Info("stopped")
}
