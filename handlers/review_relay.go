package handlers

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"squadls/squads/client"
	"squadls/squads/tasks"
)

// A review lies outside the project, so an editor with a server for each root,
// such as Neovim, gives it to a second server. That one cannot see the project's
// buffers. It passes a merge to the server that opened the review, by leaving
// a note in the task's folder. Whichever of them removes the note does the work.

// relayTime is how long a note waits to be taken.
const relayTime = 2 * time.Second

// A merge is a decision on a task that edits the project's buffers.
type merge struct{ revert, override, force, markers bool }

var merges = []merge{{}, {force: true}, {markers: true}, {force: true, markers: true}, {revert: true}, {override: true}, {override: true, markers: true}}

// mergeOrRelay has the server that holds the task's project do m.
func (s *Session) mergeOrRelay(ctx context.Context, client *client.Client, id string, m merge) error {
	task, err := client.Get(ctx, id)
	if err != nil {
		return err
	}
	if !s.shows(task) {
		note := s.notePath(client, task.ID, m)
		if err := os.WriteFile(note, nil, 0o600); err != nil {
			return err
		}
		wait(ctx, nil, relayTime)
		if errors.Is(os.Remove(note), os.ErrNotExist) {
			return nil
		}
	}
	return s.merge(ctx, client, task.ID, m)
}

func (s *Session) merge(ctx context.Context, client *client.Client, id string, m merge) (err error) {
	if m.revert {
		_, err = s.revert(ctx, client, id, m.force)
	} else {
		_, err = s.accept(ctx, client, id, tasks.Acceptance{Override: m.override, Force: m.force, Markers: m.markers})
	}
	return err
}

// notePath is the same for all servers of one editor, and for no others.
func (s *Session) notePath(client *client.Client, id string, m merge) string {
	return filepath.Join(client.Folder(id), fmt.Sprintf("merge-%d.editor-%d", slices.Index(merges, m), s.editorPID))
}

// awaitNotes takes the notes for a task from now on. A review stays open after
// its task is accepted, so only the end of the session stops that.
func (s *Session) awaitNotes(client *client.Client, id string) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tasks[id] == nil {
		return nil
	}
	if s.notes == nil {
		if s.notes, err = fsnotify.NewWatcher(); err != nil {
			return err
		}
		s.work.Go(func() { s.takeNotes(client) })
	}
	return s.notes.Add(client.Folder(id))
}

// takeNotes needs only one client, since any of them finds any task.
func (s *Session) takeNotes(client *client.Client) {
	defer s.notes.Close()
	for {
		select {
		case <-s.ctx.Done():
			return
		case err := <-s.notes.Errors:
			log.Printf("watching the folders of reviews: %v", err)
		case event := <-s.notes.Events:
			id := filepath.Base(filepath.Dir(event.Name))
			for _, m := range merges {
				if os.Remove(s.notePath(client, id, m)) == nil {
					s.inBackground(func(ctx context.Context) error { return s.merge(ctx, client, id, m) })
				}
			}
		}
	}
}
