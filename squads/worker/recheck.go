package worker

import (
	"log/slog"
	"time"

	"squadls/squads/internal/recheck"
	"squadls/squads/internal/taskstore"
)

func (w *worker) project() recheck.Project {
	return recheck.Project{Store: w.store, Source: w.source, Workspace: w.source.Workspace}
}

// markStale is for an attempt that is about to end. If it fails, the next client that looks at the task does it.
func (w *worker) markStale(task *taskstore.Claim) (isStale bool) {
	r, err := task.Get()
	if err == nil {
		r, err = w.project().Mark(w.life, r)
	}
	return err == nil && r.CanGoStale() && r.Result.Proof.Stale
}

// keepProofsTrue proves stale tasks again, one at a time, whenever it is told to look.
func (l *local) keepProofsTrue() {
	w := l.worker
	for {
		select {
		case <-w.life.Done():
			return
		case <-w.mayBeStale:
		}
		l.isRechecking.Store(true)
		if err := w.recheckAll(); err != nil && w.life.Err() == nil {
			slog.Warn("cannot check a task again", "error", err)
		}
		l.isRechecking.Store(false)
	}
}

func (w *worker) recheckAll() error {
	const maxPasses = 3 // A file such as a log may never stop changing. The next save starts over.
	project, took := w.project(), map[string]time.Duration{}
	for range maxPasses {
		due, err := project.MarkAll(w.life)
		if err != nil || len(due) == 0 {
			return err
		}
		for _, r := range due {
			// While the user keeps saving, this takes no more than half of the time.
			select {
			case <-w.life.Done():
			case <-time.After(took[r.ID]):
			}
			start := time.Now()
			if err := project.Prove(w.life, r, w.envOf(&running{})); err != nil {
				return err
			}
			took[r.ID] = time.Since(start)
		}
	}
	return nil
}
