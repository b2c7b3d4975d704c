package handlers

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"

	"go.lsp.dev/protocol"

	"squadls/internal/textfile"
	"squadls/squads/editors"
	"squadls/squads/tasks"
)

// LSP does not say whether a buffer has unsaved edits. That it differs from the disk
// says nothing either: the file may have changed, or gone, under a buffer that has none.

// saved is what is known of a buffer's file.
type saved struct {
	clean     string      // the buffer's text when it last had no unsaved edits
	disk      string      // the file's text, as of info
	info      fs.FileInfo // nil if there is no file
	hadFile   bool
	undecoded bool // the editor reads the file in an encoding that we do not know
}

// maxComparedBytes is the largest file that a task can change.
const maxComparedBytes = 32 << 20

// opened sets f.saved for a buffer that has just been opened or saved.
func (f *file) opened(justSaved bool) {
	f.saved = saved{}
	encoding := f.readDisk()
	differs := f.saved.info != nil && !textfile.Same(f.saved.disk, f.text.String())
	f.saved.undecoded = differs && (encoding == textfile.Windows1252 || strings.Contains(f.saved.disk, "\x00") || f.saved.info.Size() > maxComparedBytes)
	if f.saved.clean = f.text.String(); !justSaved && !f.saved.undecoded && (differs || f.saved.info == nil) {
		f.saved.clean = f.saved.disk // Editors bring unsaved buffers back.
	}
}

func (f *file) readDisk() (encoding textfile.Encoding) {
	f.saved.info, f.saved.disk = nil, ""
	info, err := os.Stat(f.path)
	if err != nil || !info.Mode().IsRegular() {
		return encoding
	}
	if f.saved.info, f.saved.hadFile = info, true; info.Size() <= maxComparedBytes {
		data, _ := os.ReadFile(f.path) // What cannot be read differs from the buffer.
		f.saved.disk, encoding = textfile.Decode(data)
	}
	return encoding
}

// compare notices if the buffer and its file have come to agree. Not every editor says when it saves or reloads.
func (f *file) compare() {
	was := f.saved.info
	if now, err := os.Stat(f.path); err != nil || was == nil || !now.ModTime().Equal(was.ModTime()) || now.Size() != was.Size() || !os.SameFile(now, was) {
		f.readDisk()
	}
	f.settle()
}

func (f *file) settle() {
	if f.saved.info != nil && textfile.Same(f.saved.disk, f.text.String()) {
		f.saved.clean = f.text.String()
	}
}

func (f *file) edited() bool {
	// A new buffer holds one line break in Neovim.
	return f.text.String() != f.saved.clean && (f.saved.hadFile || !textfile.Same(f.text.String(), ""))
}

// buffers returns each open file, by path.
func (st state) buffers() map[string]tasks.Buffer {
	buffers := map[string]tasks.Buffer{}
	for _, open := range st.files {
		f := *st.fileAt(open.path)
		f.compare()
		buffers[f.path] = tasks.Buffer{Text: f.text.String(), Edited: f.edited(), HadFile: f.saved.hadFile, Undecoded: f.saved.undecoded}
	}
	return buffers
}

func (s *Session) didSave(params protocol.DidSaveTextDocumentParams) error {
	if previous, open := s.files[params.TextDocument.URI]; open {
		f := *previous
		f.opened(true)
		s.files[f.uri] = &f
		s.editsEnded(previous)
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

// afterDecision brings the buffers in line with what an accept or a revert did on
// disk. One whose file it deleted has no edits: those would have been a conflict.
func (s *Session) afterDecision(before map[string]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, previous := range s.files {
		f := *previous
		if f.compare(); before[f.path] && f.saved.info == nil {
			f.saved.clean = f.text.String()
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
