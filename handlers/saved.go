package handlers

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"

	"go.lsp.dev/protocol"

	"squadls/squads/editors"
	"squadls/squads/tasks"
)

func (f *file) edited() bool { return f.saved.Buffer(f.text.String()).Edited }

// buffers returns each open file, by path.
func (st state) buffers() map[string]tasks.Buffer {
	buffers := map[string]tasks.Buffer{}
	for _, open := range st.files {
		f := st.fileAt(open.path)
		buffers[f.path] = f.saved.Refresh(f.text.String()).Buffer(f.text.String())
	}
	return buffers
}

func (s *Session) didSave(params protocol.DidSaveTextDocumentParams) error {
	if previous, open := s.files[params.TextDocument.URI]; open {
		f := *previous
		f.saved = editors.AtSave(f.path, f.text.String())
		s.files[f.uri] = &f
		s.editsEnded(previous)
	}
	for _, p := range s.projects {
		s.inBackground(func(ctx context.Context) error {
			p.workspace.Tasks().NoteSaved(ctx)
			return nil
		})
	}
	return nil
}

// editsEnded follows a save or a close, either of which may settle what a decision left in the buffer.
func (s *Session) editsEnded(f *file) {
	s.listEdited()
	if !f.edited() {
		return
	}
	for _, p := range s.projects {
		s.inBackground(func(ctx context.Context) error {
			p.workspace.Tasks().Reconcile(ctx)
			return nil
		})
	}
}

// afterDecision brings the buffers in line with what an accept or a revert did on disk.
func (s *Session) afterDecision(before map[string]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, previous := range s.files {
		f := *previous
		if f.saved = f.saved.Refresh(f.text.String()); before[f.path] {
			f.saved = f.saved.Decided(f.text.String())
		}
		s.files[name] = &f
	}
	s.listEdited()
}

// withFiles returns the paths of the buffers whose files are on disk.
func (s *Session) withFiles() map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := map[string]bool{}
	for _, f := range s.files {
		_, missing := os.Stat(f.path)
		paths[f.path] = missing == nil
	}
	return paths
}

// listEdited tells the home's other processes which buffers have edits.
func (s *Session) listEdited() {
	var edited []string
	for _, f := range s.files {
		if f.edited() {
			edited = append(edited, f.path)
		}
	}
	if err := s.listing.Update(edited); err != nil {
		log.Printf("cannot tell other processes of unsaved buffers: %v", err)
	}
}

func (s *Session) newListing(name string) *editors.Listing {
	name = cmp.Or(name, "an editor")
	if s.editorPID != 0 {
		name += fmt.Sprintf(" (process %d)", s.editorPID)
	}
	return editors.NewListing(s.options.Home, oneLine(name, 80), (&editor{session: s}).Buffers)
}
