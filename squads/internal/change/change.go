// Package change describes changed files, shows them as a patch, and merges
// them into a project that has moved on meanwhile. It needs no git.
package change

import (
	"bytes"
	"unicode/utf8"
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

// Lines counts the lines that f adds and removes. A binary file has none.
func (f File) Lines() (added, removed int) {
	if f.Before.binary() || f.After.binary() {
		return 0, 0
	}
	for _, h := range diff(f.Before.lines(), f.After.lines()) {
		added += len(h.lines)
		removed += h.end - h.start
	}
	return added, removed
}

// Reverse returns the change that undoes f.
func (f File) Reverse() File {
	return File{Path: f.Path, Before: f.After, After: f.Before}
}

// Text returns the content, or nil if the file is absent, binary or not UTF-8.
func (v Version) Text() *string {
	if v.Mode == Absent || v.binary() || !utf8.Valid(v.Data) {
		return nil
	}
	return new(string(v.Data))
}

// Equal reports whether v and other have the same mode and bytes.
func (v Version) Equal(other Version) bool {
	return v.Mode == other.Mode && bytes.Equal(v.Data, other.Data)
}

func (v Version) binary() bool { return bytes.IndexByte(v.Data, 0) >= 0 }

// isFile reports whether v is neither absent nor a symlink.
func (v Version) isFile() bool { return v.Mode == Regular || v.Mode == Executable }

// hasLines reports whether v can be merged line by line.
func (v Version) hasLines() bool { return v.isFile() && !v.binary() }
