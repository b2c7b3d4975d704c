package ipc

import (
	"context"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// A Lock is shared by all processes, and a crash releases it.
type Lock string

// The locks of a workspace.
const (
	WorkerLock   Lock = "worker" // held by its worker for life
	DecisionLock Lock = "decide" // held while a task is accepted, reverted, revised or discarded
	spawnLock    Lock = "summon" // an older worker takes it too, to start its successor
)

// ClientLock is held by a client for as long as it runs tools for tasks.
func ClientLock(client string) Lock { return Lock("client-" + client) }

func (f Folder) lockPath(lock Lock) string { return f.Path(string(lock) + ".lock") }

// Lock waits for a lock.
func (f Folder) Lock(ctx context.Context, name Lock) (unlock func(), err error) {
	if err := f.Create(); err != nil {
		return nil, err
	}
	lock := flock.New(f.lockPath(name))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// TryLock takes a lock, or returns nil if another process has it.
func (f Folder) TryLock(name Lock) (unlock func(), err error) {
	if err := f.Create(); err != nil {
		return nil, err
	}
	lock := flock.New(f.lockPath(name))
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// ClientIsGone reports whether a client has let go of its lock, and then removes that.
func (f Folder) ClientIsGone(client string) bool {
	unlock, _ := f.TryLock(ClientLock(client)) // If that cannot be told, it may still be there.
	if unlock != nil {
		unlock()
		_ = os.Remove(f.lockPath(ClientLock(client)))
	}
	return unlock != nil
}
