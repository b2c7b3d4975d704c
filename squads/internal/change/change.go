// Package change describes changed files, shows them as a patch, and merges
// them into a project that has moved on meanwhile. It needs no git.
package change

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"squadls/internal/textfile"
	"squadls/squads/internal/change/lines"
)

// A File is one file before and after a change.
type File struct {
	Path          string // with slashes, relative to the workspace
	Before, After Version
}

// A Version is a file at one moment. The zero Version is a missing file.
type Version struct {
	Mode Mode
	Data []byte // a symlink's target, or a file's content
	// Access is what the file gets if it has to be created. With none, it follows the umask.
	Access Access `json:",omitzero"`
	// Within is, for a missing file, the nearest folder around it that has files which
	// the change neither adds nor deletes. It is "." for the top, and empty if not known.
	Within string `json:",omitzero"`
}

// A Mode is the kind of a file.
type Mode int

// These values are stored, so they never change.
const (
	Absent     Mode = 0
	Regular    Mode = 1
	Executable Mode = 2
	Symlink    Mode = 3
)

// Access says who may use a file.
type Access struct {
	Perm  fs.FileMode
	Owner *Owner `json:",omitzero"`
}

// An Owner is a user and a group.
type Owner struct{ UID, GID int }

// Name returns a path as text. A byte that is not UTF-8, which JSON would drop, is written as \xe9.
func Name(path string) string {
	var name strings.Builder
	for path != "" {
		r, size := utf8.DecodeRuneInString(path)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&name, `\x%02x`, path[0])
		} else {
			name.WriteRune(r)
		}
		path = path[size:]
	}
	return name.String()
}

// Status is "added", "deleted" or "modified".
func (f File) Status() string {
	switch {
	case f.Before.Mode == Absent:
		return "added"
	case f.After.Mode == Absent:
		return "deleted"
	default:
		return "modified"
	}
}

// Binary reports whether f's content cannot be shown. A file that was text is
// shown whatever has been put into it, so that no line can be hidden that way.
func (f File) Binary() bool {
	wasText := len(f.Before.Data) > 0 && !f.Before.binary()
	return !wasText && (f.Before.binary() || f.After.binary()) && !bytes.Equal(f.Before.Data, f.After.Data)
}

// Lines counts the lines that f adds and removes. A binary file has none.
func (f File) Lines() (added, removed int) {
	if f.Binary() {
		return 0, 0
	}
	for _, h := range lines.Diff(f.Before.lines(), f.After.lines()) {
		added += len(h.Lines)
		removed += h.End - h.Start
	}
	return added, removed
}

// Texts returns both versions as an editor would show them. One that is absent or binary is nil.
func (f File) Texts() (before, after *string) {
	text := func(v Version) *string {
		if v.Mode == Absent || f.Binary() || f.Before.binary() {
			return nil
		}
		text, _ := textfile.Decode(v.Data)
		return &text
	}
	return text(f.Before), text(f.After)
}

// Reverse returns the change that undoes f.
func (f File) Reverse() File {
	return File{Path: f.Path, Before: f.After, After: f.Before}
}

// Equal reports whether v and other have the same mode and bytes.
func (v Version) Equal(other Version) bool {
	return v.Mode == other.Mode && bytes.Equal(v.Data, other.Data)
}

// HasLines reports whether v is a text file, which can be merged line by line.
func (v Version) HasLines() bool { return v.isFile() && !v.binary() }

// isFile reports whether v is neither absent nor a symlink.
func (v Version) isFile() bool { return v.Mode == Regular || v.Mode == Executable }

// binary lets a stray NUL pass in what is otherwise text.
func (v Version) binary() bool {
	if bytes.IndexByte(v.Data, 0) < 0 {
		return false
	}
	content, _ := v.content()
	nuls := strings.Count(content, "\x00")
	return nuls > 0 && (nuls > len(content)/8 || !utf8.ValidString(content))
}

// content turns UTF-16 into UTF-8, and leaves all other bytes as they are. The
// encoding leads back from it.
func (v Version) content() (string, textfile.Encoding) {
	if len(v.Data) > 0 && v.Data[0] >= 0xfe {
		if text, encoding := textfile.Decode(v.Data); encoding.Wide() {
			return text, encoding
		}
	}
	return string(v.Data), textfile.UTF8
}

// lines splits the content after each newline.
func (v Version) lines() []string {
	content, _ := v.content()
	return slices.Collect(strings.Lines(content))
}
