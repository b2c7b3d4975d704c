package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"squadls/squads/internal/store"
)

const (
	// idleTimeout is how long a worker outlives its last task.
	idleTimeout = 10 * time.Second
	// handOverTimeout is how long a worker waits for the one before it to go.
	handOverTimeout = 15 * time.Second
	// upgradePatience is how long steps in progress can hold up a newer build.
	upgradePatience = 2 * time.Minute
)

// A localWorker is the one process that runs a workspace's tasks on this machine.
type localWorker struct {
	*worker
	station station
	build   build
	idle    *time.Timer
	// The mutex guards successor: a newer build, which this one is making way for.
	successor *build
}

// Work runs a workspace's tasks until it has had none for a while, or ctx ends.
// Tasks that it leaves unfinished go on from their last step in the next worker.
//
// Tasks run in the environment of the client that started them. One that has no
// such client uses env or, if that is nil, the environment of the first to call.
func Work(ctx context.Context, options Options, env []string) error {
	l, err := openLedger(ctx, options, options.Database())
	if err != nil {
		return err
	}
	defer l.Close()
	w := &localWorker{worker: newWorker(ctx, options, l, env), station: l.station(options.Workspace), build: buildOf(options.Version)}
	if err := w.holdStation(); err != nil || w.successor == nil || ctx.Err() != nil {
		return err
	}
	return w.handOver(ctx)
}

func (w *localWorker) holdStation() error {
	defer w.exit(nil)
	s := w.station
	if conn, err := s.greet(w.life, greeting{Env: w.fallbackEnv, Build: w.build}); err == nil {
		return errors.Join(fmt.Errorf("a worker is already running for %s", s.workspace), conn.Close())
	}
	waiting, cancel := context.WithTimeout(w.life, handOverTimeout)
	defer cancel()
	unlock, err := s.lock(waiting, "worker")
	if err != nil {
		return fmt.Errorf("another worker holds %s and does not answer: %w", s.path("worker.lock"), err)
	}
	defer unlock()
	if err := os.WriteFile(s.path("worker.pid"), []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return store.Explain(err)
	}
	defer os.Remove(s.path("worker.pid"))
	defer w.close()

	// Each workspace is an application of its own, so that no other's worker takes its tasks.
	if w.engine, err = newEngine(w.worker, "squadls-"+shortName(w.ledger.Scope(s.workspace))); err != nil {
		return err
	}
	return w.serve()
}

func (w *localWorker) serve() error {
	listener, err := w.station.listen()
	if err != nil {
		return err
	}
	context.AfterFunc(w.life, func() { _ = listener.Close() })
	w.idle = time.NewTimer(idleTimeout)
	w.routines.Go(w.exitWhenIdle)
	w.routines.Go(func() { w.ledger.removeOrphans(w.life) })
	if w.fallbackEnv != nil {
		if err := w.welcome(greeting{Env: w.fallbackEnv}); err != nil {
			return err
		}
	}
	for {
		conn, err := listener.Accept()
		if cause := context.Cause(w.life); cause != nil { // The listener was closed on purpose.
			return ignoreCancel(cause)
		}
		if err != nil {
			return err
		}
		w.routines.Go(func() { w.receive(conn) })
	}
}

func ignoreCancel(cause error) error {
	if errors.Is(cause, context.Canceled) {
		return nil
	}
	return cause
}

// receive answers a client's greeting, and holds the line until either leaves.
func (w *localWorker) receive(conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(w.life, func() { _ = conn.Close() })()
	var g greeting
	if !w.station.admit(conn, &g) {
		return
	}
	if g.Exit || w.ledger.Replaced() {
		w.exit(nil)
		return
	}
	var a answer
	if err := w.welcome(g); w.life.Err() != nil {
		return // Hanging up makes the client start another worker.
	} else if err != nil {
		a.Error = err.Error()
	}
	if json.NewEncoder(conn).Encode(a) == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
}

// welcome takes a client's environment, and looks at what there is to do.
func (w *localWorker) welcome(g greeting) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.life.Err() != nil {
		return nil
	}
	w.idle.Reset(idleTimeout)
	if w.fallbackEnv == nil {
		w.fallbackEnv = g.Env
	}
	if w.successor == nil && g.Build.newerThan(w.build) {
		w.successor = &g.Build
		w.gate.close()
		w.routines.Go(func() { w.drain(upgradePatience) })
	}
	active, err := w.ledger.active(w.life, w.options.Workspace)
	if err != nil {
		return err
	}
	active = slices.DeleteFunc(active, func(r record) bool { return r.Queue != "" })
	for _, r := range active {
		switch run := w.runLocked(runKey{r.ID, r.Run}); {
		case run.clientEnv == nil && g.Inherited[r.ID] != nil:
			run.clientEnv = g.Inherited[r.ID]
		case r.ID == g.Task || run.lacks != nil && !run.lacks(g.Env):
			run.clientEnv = g.Env
		}
	}
	// Launching resumes interrupted tasks, so it waits for an environment.
	if err := w.engine.launch(); err != nil {
		return err
	}
	w.attend(active)
	return nil
}

func (w *localWorker) exitWhenIdle() {
	for tidied := false; ; {
		select {
		case <-w.life.Done():
			return
		case <-w.eased:
			w.idle.Reset(idleTimeout)
		case <-w.idle.C:
			if !tidied { // Not sooner, since a person is waiting for the first task.
				tidied = true
				w.tidy()
			}
			w.mu.Lock()
			if w.count(func(r *run) bool { return !r.parked }) == 0 {
				w.exit(nil)
			}
			w.mu.Unlock()
		}
	}
}

func (w *localWorker) tidy() {
	workspaces, err := w.ledger.Read().WorkspacesWithResults(w.life)
	for _, workspace := range workspaces {
		err = errors.Join(err, w.ledger.expire(w.life, w.options, workspace))
	}
	if err != nil && w.life.Err() == nil {
		slog.Warn("cannot remove old results", "error", err)
	}
}
