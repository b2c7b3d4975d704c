package handlers

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"squadls/squads/tasks"
)

// A review lies outside the project, so an editor with a server for each root,
// such as Neovim, gives it to a second server. That one cannot see the project's
// buffers. It passes an accept to the server that opened the review, by leaving
// a note in the task's folder. Whichever of them removes the note does the work.

// relayTime is how long a note waits to be taken.
const relayTime = 2 * time.Second

// notePath is the same for all servers of one editor, and for no others.
func (s *Session) notePath(client *tasks.Client, argument taskArgument) string {
	return filepath.Join(client.Folder(argument.ID), fmt.Sprintf("accept.editor-%d.force-%t", s.editorPID, argument.Force))
}

// relayAccept reports whether another server took on the accept.
func (s *Session) relayAccept(ctx context.Context, client *tasks.Client, argument taskArgument) (bool, error) {
	if _, err := client.Get(ctx, argument.ID); err != nil {
		return false, err
	}
	note := s.notePath(client, argument)
	if err := os.WriteFile(note, nil, 0o600); err != nil {
		return false, err
	}
	wait(ctx, nil, relayTime)
	return errors.Is(os.Remove(note), os.ErrNotExist), nil
}

// takeRelayedAccepts listens for notes until the task is decided.
func (s *Session) takeRelayedAccepts(client *tasks.Client, id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.relays[id] != nil || s.tasks[id] == nil {
		return nil
	}
	folder, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	if err := folder.Add(client.Folder(id)); err != nil {
		return errors.Join(err, folder.Close())
	}
	ctx, stop := context.WithCancel(s.ctx)
	s.relays[id] = stop
	s.work.Go(func() {
		defer stop()
		defer func() { _ = folder.Close() }()
		for {
			select {
			case <-ctx.Done():
				return
			case err := <-folder.Errors:
				log.Printf("watching the folder of task %s: %v", id, err)
			case <-folder.Events:
				s.takeNotes(client, id)
			}
		}
	})
	return nil
}

func (s *Session) takeNotes(client *tasks.Client, id string) {
	for _, force := range []bool{false, true} {
		if os.Remove(s.notePath(client, taskArgument{id, force})) == nil {
			s.inBackground(func(ctx context.Context) error {
				_, err := s.accept(ctx, client, id, tasks.Acceptance{Force: force})
				return err
			})
		}
	}
}
