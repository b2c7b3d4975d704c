package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"squadls/internal/nudge"
	"squadls/internal/process"
	"squadls/squads/internal/cleanup"
	"squadls/squads/internal/ipc"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

const (
	// idleTimeout is how long a worker outlives its last task.
	idleTimeout = 10 * time.Second
	// handOverTimeout is how long a worker waits for the one before it to go.
	handOverTimeout = 15 * time.Second
	// upgradePatience is how long steps in progress can hold up a newer build.
	upgradePatience = 2 * time.Minute
)

// A local hosts the one worker that runs a workspace's tasks on this machine.
type local struct {
	worker       *worker
	runtime      ipc.Folder
	build        ipc.Build
	idle         *time.Timer
	isRechecking atomic.Bool
	// The worker's mutex guards successor: a newer build, which this one is making way for.
	successor *ipc.Build
}

// Work runs a workspace's tasks until it has had none for a while, or ctx ends.
// Tasks that it leaves unfinished go on from their last step in the next worker.
//
// Tasks run in the environment of the client that started them. One that has no
// such client uses env or, if that is nil, the environment of the first to call.
func Work(ctx context.Context, source settings.Source, env []string) error {
	store, err := taskstore.Open(ctx, source, source.Database())
	if err != nil {
		return err
	}
	defer store.DB.Close()
	l := &local{worker: newWorker(ctx, source, store, "", env), runtime: store.Runtime(source.Workspace), build: ipc.ThisBuild(source.Version)}
	if err := l.run(); err != nil || l.successor == nil || ctx.Err() != nil {
		return err
	}
	return l.handOver(ctx)
}

func (l *local) run() error {
	w := l.worker
	defer w.stop(nil)
	if conn, err := l.runtime.Hello(w.life, ipc.Hello{Env: w.env, Build: l.build}); err == nil {
		return errors.Join(fmt.Errorf("a worker is already running for %s", w.source.Workspace), conn.Close())
	}
	waiting, cancel := context.WithTimeout(w.life, handOverTimeout)
	defer cancel()
	unlock, err := l.runtime.Lock(waiting, ipc.WorkerLock)
	if err != nil {
		return fmt.Errorf("another worker holds %s and does not answer: %w", l.runtime.Path("worker.lock"), err)
	}
	defer unlock()
	if err := os.WriteFile(l.runtime.Path("worker.pid"), []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return store.Explain(err)
	}
	defer os.Remove(l.runtime.Path("worker.pid"))
	defer w.close()

	// Each workspace is an application of its own, so that no other's worker takes its tasks.
	if err := w.startEngine("squadls-" + ipc.ShortName(w.store.DB.Scope(w.source.Workspace))); err != nil {
		return err
	}
	return l.serve()
}

func (l *local) serve() error {
	w := l.worker
	listener, err := l.runtime.Serve()
	if err != nil {
		return err
	}
	context.AfterFunc(w.life, func() { _ = listener.Close() })
	l.idle = time.NewTimer(idleTimeout)
	w.routines.Go(l.stopWhenIdle)
	w.routines.Go(l.keepProofsTrue)
	w.routines.Go(func() { cleanup.RemoveOrphans(w.life, w.store) })
	if w.env != nil {
		if err := l.look(ipc.Hello{Env: w.env}); err != nil {
			return err
		}
	}
	for {
		conn, err := listener.Accept()
		if w.life.Err() != nil { // The listener was closed on purpose.
			return w.failure()
		}
		if err != nil {
			return err
		}
		w.routines.Go(func() { l.answer(conn) })
	}
}

// answer replies to a client's hello, and keeps the connection open until either leaves.
func (l *local) answer(conn net.Conn) {
	w := l.worker
	defer conn.Close()
	defer context.AfterFunc(w.life, func() { _ = conn.Close() })()
	var hello ipc.Hello
	if !l.runtime.Receive(conn, &hello) {
		return
	}
	if hello.Exit || w.store.DB.Replaced() {
		w.stop(nil)
		return
	}
	var reply ipc.Reply
	if err := l.look(hello); w.life.Err() != nil {
		return // Hanging up makes the client start another worker.
	} else if err != nil {
		reply.Error = err.Error()
	}
	if json.NewEncoder(conn).Encode(reply) == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
}

// look takes a client's environment, and sees what there is to do.
func (l *local) look(hello ipc.Hello) error {
	w := l.worker
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.life.Err() != nil {
		return nil
	}
	l.idle.Reset(idleTimeout)
	if w.env == nil {
		w.env = hello.Env
	}
	if l.successor == nil && hello.Build.NewerThan(l.build) {
		l.successor = &hello.Build
		w.slots.Drain()
		w.routines.Go(func() { w.drain(upgradePatience) })
	}
	active, err := w.store.Active(w.life, w.source.Workspace)
	if err != nil {
		return err
	}
	active = slices.DeleteFunc(active, func(r tasks.Record) bool { return r.Attempt.Queue != "" })
	for _, r := range active {
		switch attempt := w.running(r.AttemptID()); {
		case attempt.env == nil && hello.Inherited[r.ID] != nil:
			attempt.env = hello.Inherited[r.ID]
		case r.ID == hello.Task || bringsKey(hello.Env, r):
			attempt.env = hello.Env
		}
	}
	// Launching resumes interrupted tasks, so it waits for an environment.
	if err := w.engine.Launch(); err != nil {
		return err
	}
	w.attend(active)
	if hello.Task == "" { // Or else it has come to delegate, which must not be slowed.
		nudge.Send(w.mayBeStale)
	}
	return nil
}

// bringsKey reports whether env has a key that a task waits for.
func bringsKey(env []string, r tasks.Record) bool {
	return slices.ContainsFunc(r.Waits.Pauses, func(p tasks.Pause) bool {
		return p.Variable != "" && strings.TrimSpace(process.Getenv(env, p.Variable)) != ""
	})
}

func (l *local) stopWhenIdle() {
	w := l.worker
	// Not sooner, since a person is waiting for the first task.
	expire := sync.OnceFunc(func() {
		workspaces, _ := w.store.DB.Read().WorkspacesWithResults(w.life) // The next worker tries again.
		cleanup.Expire(w.life, w.store, w.source, workspaces...)
		cleanup.TrimCaches(w.source.Home)
		workdir.Reclaim(w.life, w.store)
		workdir.Trim(w.life, w.source.Home)
	})
	for {
		select {
		case <-w.life.Done():
			return
		case <-w.slots.Freed:
			l.idle.Reset(idleTimeout)
		case <-l.idle.C:
			expire()
			cleanup.Shrink(w.life, w.store)
			l.stopUnlessNeeded()
		}
	}
}

// stopUnlessNeeded leaves the tasks that wait for an answer to the worker that the answer starts.
func (l *local) stopUnlessNeeded() {
	w := l.worker
	w.mu.Lock()
	defer w.mu.Unlock()
	if l.isRechecking.Load() || len(w.mayBeStale) > 0 {
		l.idle.Reset(idleTimeout)
		return
	}
	for id, attempt := range w.attempts {
		if r, err := w.store.Get(w.life, id.Task); attempt.supervised && (err != nil || !r.State.Active() || r.NeedsWorker()) {
			return
		}
	}
	w.stop(nil)
}

// handOver starts the newer build, since no client may be there to do so. All
// environments go in one hello, as the first sets every task going.
func (l *local) handOver(ctx context.Context) error {
	w := l.worker
	hello := ipc.Hello{Env: w.env, Build: *l.successor, Inherited: map[string][]string{}}
	for id, attempt := range w.attempts {
		hello.Inherited[id.Task] = attempt.env
	}
	conn, err := l.runtime.EnsureWorker(ctx, w.source.Workspace, hello, os.Environ())
	if err != nil {
		return err
	}
	return conn.Close()
}
