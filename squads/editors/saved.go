package editors

import (
	"bytes"
	"io/fs"
	"os"

	"squadls/internal/textfile"
	"squadls/squads/internal/change"
	"squadls/squads/tasks"
)

// LSP does not say whether a buffer has unsaved edits. That it differs from the disk
// says nothing either: the file may have changed, or gone, under a buffer that has none.

// Saved is what is known of a buffer's file, from which its edits can be told. It is a plain value.
type Saved struct {
	path      string
	clean     string         // the buffer's text when it last had no unsaved edits
	disk      change.Version // as of info
	info      fs.FileInfo    // nil if there is no file
	hadFile   bool
	undecoded bool // the editor reads the file in an encoding that we do not know
}

// maxComparedBytes is the largest file that a task can change.
const maxComparedBytes = 32 << 20

// AtOpen is for a buffer that has just been opened. It may have edits already, since editors bring unsaved buffers back.
func AtOpen(path, text string) Saved {
	s := AtSave(path, text)
	if !s.undecoded && s.differs(text) {
		s.clean, _ = textfile.Decode(s.disk.Data)
	}
	return s
}

// AtSave is for a buffer that has just been saved.
func AtSave(path, text string) Saved {
	s := Saved{path: path, clean: text}.read()
	if s.info != nil && s.differs(text) {
		_, encoding := textfile.Decode(s.disk.Data)
		s.undecoded = encoding == textfile.Windows1252 || !encoding.Wide() && bytes.IndexByte(s.disk.Data, 0) >= 0 || s.info.Size() > maxComparedBytes
	}
	return s
}

// Refresh looks at the file again. Not every editor says when it saves or reloads.
func (s Saved) Refresh(text string) Saved {
	if now, err := os.Stat(s.path); err != nil || s.info == nil || !now.ModTime().Equal(s.info.ModTime()) || now.Size() != s.info.Size() || !os.SameFile(now, s.info) {
		s = s.read()
	}
	return s.Typed(text)
}

// Typed notices if the buffer has come to agree with its file.
func (s Saved) Typed(text string) Saved {
	if text != s.clean && !s.differs(text) {
		s.clean = text
	}
	return s
}

// Decided follows [Saved.Refresh] for a file that was there before an accept or a revert. If
// that has deleted it, the buffer has no edits: those would have been a conflict.
func (s Saved) Decided(text string) Saved {
	if s.info == nil {
		s.clean = text
	}
	return s
}

// Buffer describes the buffer for [change.Present], which decides what the user's present text is.
func (s Saved) Buffer(text string) tasks.Buffer {
	// A new buffer holds one line break in Neovim.
	edited := text != s.clean && (s.hadFile || !textfile.Same(text, ""))
	return tasks.Buffer{Text: text, Edited: edited, HadFile: s.hadFile, Undecoded: s.undecoded}
}

func (s Saved) differs(text string) bool {
	return change.Unsaved(tasks.Buffer{Text: text, Edited: true}, s.disk)
}

func (s Saved) read() Saved {
	s.info, s.disk = nil, change.Version{}
	info, err := os.Stat(s.path)
	if err != nil || !info.Mode().IsRegular() {
		return s
	}
	if s.info, s.hadFile, s.disk.Mode = info, true, change.Regular; info.Size() <= maxComparedBytes {
		s.disk.Data, _ = os.ReadFile(s.path) // What cannot be read differs from the buffer.
	}
	return s
}
