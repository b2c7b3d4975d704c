package ipc

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Notify tells listeners that a task changed. They read what from the database, so
// a notification that is missed or doubled cannot lose or double an event.
func (f Folder) Notify() {
	// Truncating it, as os.WriteFile does, would make ext4 flush it each time.
	file, err := os.OpenFile(f.Path("changed"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString("\n")
		err = errors.Join(err, file.Close())
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		slog.Warn("cannot announce a change to a task", "error", err)
	}
}

// Listen calls wake after each notification, until ctx ends. It polls if the system
// has no file watches left to give.
func (f Folder) Listen(ctx context.Context, wake func()) {
	var events <-chan fsnotify.Event
	var dropped <-chan error
	var poll <-chan time.Time
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer watcher.Close()
		events, dropped, err = watcher.Events, watcher.Errors, errors.Join(f.Create(), watcher.Add(f.Path("")))
	}
	if err != nil {
		slog.Warn("cannot watch for changes to tasks, so polling for them", "error", err)
		poll = time.Tick(250 * time.Millisecond)
	}
	for {
		wake() // The first time, for what was missed while nobody listened.
		select {
		case <-events:
		case <-dropped: //nolint:errcheck // catching up covers whatever was missed
		case <-poll:
		case <-ctx.Done():
			return
		}
	}
}
