package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
)

const renewInterval = time.Second

// keepLease keeps this worker's tasks its own, and frees those of workers whose lease has expired.
func (m member) keepLease() {
	w := m.worker
	last, steadySince := time.Now(), time.Now()
	for tick := time.Tick(renewInterval); ; {
		select {
		case <-w.life.Done():
			return
		case <-tick:
		}
		if time.Since(last) > taskstore.Lease/2 {
			steadySince = time.Now()
		}
		// After an outage of the database every lease has expired, so the others get time to renew theirs.
		if err := m.renew(time.Since(steadySince) > taskstore.Lease/2); err != nil {
			w.stop(err)
		}
		if last = time.Now(); !w.slots.Draining() {
			m.fleet.renewed.Store(new(last))
		}
		m.lookSoon()
	}
}

func (m member) renew(evictOthers bool) error {
	ctx, cancel := context.WithTimeout(m.worker.life, taskstore.Lease)
	defer cancel()
	q := m.worker.store.DB.Read()
	registered, err := q.Renew(ctx, m.worker.name)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%w: it did not answer within %s", store.ErrUnavailable, taskstore.Lease)
	case err != nil:
		return err
	case !registered:
		return taskstore.ErrEvicted
	case !evictOthers:
		return nil
	}
	expired, err := q.EvictExpired(ctx, m.fleet.Queue, taskstore.Lease)
	for _, name := range expired {
		m.log.Warn("evicted a worker whose lease had expired", "evicted", name)
		m.worker.engine.ForgetWorker(name)
	}
	if len(expired) > 0 {
		err = q.Notify(ctx, taskstore.QueueTopic(m.fleet.Queue))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil // A slow database is left to the next renewal.
	}
	return store.Explain(err)
}
