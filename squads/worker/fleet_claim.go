package worker

import (
	"context"
	"errors"
	"slices"

	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

// look claims what there is room for, and attends to all that this worker has.
func (m member) look() error {
	w := m.worker
	if !w.slots.Draining() {
		if err := m.claimMore(); err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	claimed, err := m.claimed()
	w.attend(claimed)
	return err
}

func (m member) claimed() ([]tasks.Record, error) {
	return store.Claimed[tasks.Record](m.worker.life, m.worker.store.DB.Read(), m.fleet.Queue, m.worker.name)
}

// room returns how many more tasks the worker can have at work.
func (m member) room() (int, error) {
	now, _ := m.fleet.Source.Current(m.fleet.Source.Workspace) // A broken config is reported on the tasks.
	claimed, err := m.claimed()
	return now.Tasks.Parallel - len(slices.DeleteFunc(claimed, func(r tasks.Record) bool { return r.State == tasks.Waiting })), err
}

func (m member) claimMore() error {
	w, q := m.worker, m.worker.store.DB.Read()
	wanted, err := store.Orphans[tasks.Record](w.life, q, m.fleet.Queue)
	if err != nil {
		return err
	}
	room, err := m.room()
	if err != nil {
		return err
	}
	if room > 0 {
		fresh, err := store.Unclaimed[tasks.Record](w.life, q, m.fleet.Queue, 2*room) // Others may be quicker to some.
		if err != nil {
			return err
		}
		wanted = append(wanted, fresh...)
	}
	if len(wanted) > 0 {
		if err := w.store.DB.Current(w.life); err != nil {
			w.drain(m.fleet.Drain)
			return err
		}
	}
	// A task that has been begun is adopted whatever the room: it may only be waiting, or cancelled.
	for _, seen := range wanted {
		if seen.Attempt.Worker == "" && room <= 0 {
			break
		}
		switch err := m.claim(seen); {
		case err == nil:
			room--
		case errors.Is(err, errTaken):
			m.lookSoon()
		default:
			return err
		}
	}
	return nil
}

var errTaken = errors.New("another worker was quicker")

func (m member) claim(seen tasks.Record) error {
	name, from := m.worker.name, seen.Attempt.Worker
	_, err := m.worker.store.Transact(m.worker.life, seen.ID, func(_ context.Context, _ store.Queries, r *tasks.Record) error {
		if r.Attempt.Worker != from || r.AttemptID() != seen.AttemptID() || !r.State.Active() {
			return errTaken
		}
		text := "taken by " + name
		if from != "" {
			text = "adopted by " + name + " from " + from
		}
		r.Attempt.Worker = name
		r.Unwarn(tasks.QueueWarning)
		r.Log(tasks.WorkerEvent, "", text)
		return nil
	})
	if err == nil {
		m.log.Info("claimed a task", "task", seen.ID, "from", from)
	}
	return err
}
