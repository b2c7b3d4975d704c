package tasks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"squadls/internal/fault"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
)

// A fleet's worker shares no disk with the user. A shipment brings it their
// project, and checkpoints bring it what other workers have done since.
type shipment struct {
	Parcel   checkout.Parcel `json:"parcel"`
	Settings Settings        `json:"settings"`
}

// travelPrefix starts the names of the attachments that only a running task needs.
const (
	travelPrefix       = "travel/"
	shipmentAttachment = travelPrefix + "shipment"
)

func checkpointAttachment(n int) string { return fmt.Sprintf("%scheckpoint/%d", travelPrefix, n) }

// A trail is where a run's checkpoints have got to.
type trail struct {
	Count  int           `json:"count"`
	Commit string        `json:"commit"`
	Tree   checkout.Tree `json:"tree"`
	SetUp  bool          `json:"setUp"` // the dependencies had been provided
}

func queueTopic(queue string) string { return "queue " + queue }

// pack prepares a run for the queue that the settings name. It returns nil for
// one that runs on this machine.
func (l ledger) pack(ctx context.Context, r record, setup Setup, in *input, request Request) (*shipment, error) {
	switch {
	case !r.travels(setup):
		return nil, nil
	case l.Pool == nil:
		return nil, fault.BadConfig.Errorf("tasks.queue is set, and a fleet needs Postgres; set database.url too, or remove tasks.queue")
	case len(request.Tools) > 0:
		return nil, fault.Invalid.Errorf("tools cannot be lent to a task on another machine; leave them out, or remove tasks.queue")
	}
	dir, err := os.MkdirTemp(l.home, "parcel-")
	if err != nil {
		return nil, err
	}
	parcel, err := checkout.Pack(ctx, dir, setup.source(r.Root, l.home, in.files()))
	in.Buffers = nil // Those that belong in the project are in the parcel.
	return &shipment{parcel, setup.Settings}, err
}

func (r record) travels(setup Setup) bool { return setup.Queue != "" && !r.Conversation }

// dispatch says where a run that is being stored is to run.
func (r *record) dispatch(ctx context.Context, q store.Queries, s *shipment) error {
	if r.Queue, r.Worker, r.Steps = "", "", (trail{}); s == nil {
		return nil
	}
	r.Queue, r.Steps.Commit, r.Activity = s.Settings.Queue, s.Parcel.Commit, "waiting for a worker of the queue "+s.Settings.Queue
	workers, err := q.Workers(ctx, r.Queue, maxSilence)
	if len(workers) == 0 {
		r.warn("queue", `no worker is serving the queue %s; start one with "squadls worker --queue %[1]s"`, r.Queue)
	}
	return err
}

// A lodging is a user's project on a fleet's worker.
type lodging struct {
	workspace string
	settings  Settings
}

// lodgings holds a folder for each of a home's fleet workers.
func lodgings(home string) string { return filepath.Join(home, "fleet", "workers") }

func (r *run) lodgingFolder() string { return r.folder() + "-project" }

// lodge makes the user's project here and, if another worker began the run, its checkout too.
func (r *run) lodge(ctx context.Context, task record) error {
	s, err := store.Attachment[shipment](ctx, r.ledger.Read(), r.Task, shipmentAttachment)
	if err != nil {
		return err
	}
	workspace, err := s.Parcel.Unpack(ctx, r.lodgingFolder(), filepath.Join(r.options.Home, "fleet", "mirrors"))
	if err != nil {
		return err
	}
	if r.lodging.Store(&lodging{workspace, s.Settings}); task.Steps.Count == 0 {
		return nil
	}
	setup, err := r.setup()
	if err != nil {
		return err
	}
	c, err := checkout.Create(ctx, r.folder(), setup.source(workspace, r.options.Home, nil))
	for n := 0; n < task.Steps.Count && err == nil; n++ {
		var point checkout.Checkpoint
		if point, err = store.Attachment[checkout.Checkpoint](ctx, r.ledger.Read(), r.Task, checkpointAttachment(n)); err == nil {
			err = c.Advance(ctx, point)
		}
	}
	if err == nil {
		err = c.Restore(ctx, task.Steps.Tree)
	}
	if err != nil || !task.Steps.SetUp || task.Stopping {
		return err
	}
	_, err = r.provide(ctx, site{Checkout: c}, task.Steps.Tree)
	return err
}

// checkpoint returns the edit that lets another worker go on from a tree, or from
// the checkout as it is if that is empty. Outside a fleet, the edit does nothing.
func (r *run) checkpoint(ctx context.Context, s site, tree checkout.Tree) (func(store.Queries, *record) error, error) {
	nothing := func(store.Queries, *record) error { return nil }
	if r.name == "" {
		return nothing, nil
	}
	task, err := r.record(ctx)
	if err == nil && tree == "" {
		tree, err = s.Checkout.Snapshot(ctx)
	}
	if err != nil || tree == task.Steps.Tree {
		return nothing, err
	}
	point, err := s.Checkout.Checkpoint(ctx, tree, task.Steps.Commit)
	if errors.Is(err, checkout.ErrBundleTooLarge) {
		return func(_ store.Queries, task *record) error {
			task.warn("checkpoint", "a step wrote over %d MiB, which would have been lost had the worker died", checkout.MaxBundleBytes>>20)
			return nil
		}, nil
	}
	return func(q store.Queries, task *record) error {
		name := checkpointAttachment(task.Steps.Count)
		task.Steps = trail{task.Steps.Count + 1, point.Commit, tree, task.Steps.SetUp}
		return q.Attach(ctx, r.Task, name, point)
	}, err
}
