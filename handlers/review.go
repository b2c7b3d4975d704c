package handlers

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/squads/client"
)

const reviewName = "review.md"

// showsDiff keeps anyone from accepting one diff while reading another.
func (s *Session) showsDiff(ctx context.Context, f *file, client *client.Client, id string) error {
	diff, err := client.Diff(ctx, id)
	if err != nil {
		return err
	}
	var present paragraphs
	present.block("diff", diff.Patch)
	if strings.Contains(strings.ReplaceAll(f.text.String(), "\r\n", "\n"), strings.Join(present, "")) {
		return nil
	}
	s.refreshReview(ctx, client, id)
	return fault.Conflict.Errorf("cannot accept task %s: this review does not show its present diff, so nothing was applied; reload the file and read it again", id)
}

func (v view) openReview(ctx context.Context, client *client.Client, id string) error {
	if v.session.presentsTasks {
		v.session.notify(taskShow, asJSON{taskArgument{id}})
		return nil
	}
	task, err := client.Get(ctx, id)
	if err != nil {
		return err
	}
	if awaitsPlanApproval(task) {
		return v.openPlan(client, task)
	}
	path, err := v.session.writeReview(ctx, client, id)
	if err != nil {
		return err
	}
	if err := v.session.awaitNotes(client, id); err != nil {
		log.Printf("cannot watch the folder of task %s: %v", id, err)
	}
	v.session.showFile(path, "The review of task "+id, true)
	return nil
}

// refreshReview rewrites a review that has been opened.
func (s *Session) refreshReview(ctx context.Context, client *client.Client, id string) {
	if _, err := os.Stat(filepath.Join(client.Folder(id), reviewName)); err != nil {
		return
	}
	if _, err := s.writeReview(ctx, client, id); err != nil {
		log.Printf("cannot refresh the review of task %s: %v", id, err)
	}
}

func (s *Session) writeReview(ctx context.Context, client *client.Client, id string) (path string, err error) {
	task, err := client.Get(ctx, id)
	if err != nil {
		return "", err
	}
	diff, err := client.Diff(ctx, id)
	if err != nil {
		return "", err
	}
	path = filepath.Join(client.Folder(task.ID), reviewName)
	text := review(task, diff.Patch)
	if isOpen, err := s.showInBuffer(ctx, path, text); isOpen {
		return path, err
	}
	return path, writeDocument(path, text)
}

// showInBuffer replaces the text of a document that is open in an editor which would not reload it.
// Its file stays as it is, or the editor would refuse to save. What the user has typed there is left alone.
func (s *Session) showInBuffer(ctx context.Context, path, text string) (isOpen bool, err error) {
	s.documents.Lock()
	defer s.documents.Unlock()
	s.mu.Lock()
	f := s.fileAt(paths.Real(path))
	s.mu.Unlock()
	if !s.isHelix || f == nil || f.edited() && f.text.String() != s.documents.shown[path] {
		return false, nil
	}
	if err = (&editor{session: s}).Replace(ctx, f.path, f.text.String(), text); err == nil {
		s.documents.shown[path] = text
	}
	return true, err
}

// openDocuments holds what we last put in the buffer of each document, by path. Its lock lets one edit be under way.
type openDocuments struct {
	sync.Mutex
	shown map[string]string
}
