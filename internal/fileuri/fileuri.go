// Package fileuri lets the core keep speaking paths while its results, over
// LSP or from --json, carry URIs.
package fileuri

import (
	"net/url"
	"path/filepath"
	"strings"
)

// A Path is an absolute file path that is written in JSON as a file URI.
type Path string

// URI returns the path's file URI.
func (p Path) URI() string {
	// A Windows path starts with its drive, and a URI's with a slash.
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(string(p)), "/")
	return (&url.URL{Scheme: "file", Path: rooted}).String()
}

// MarshalText implements [encoding.TextMarshaler].
func (p Path) MarshalText() ([]byte, error) { return []byte(p.URI()), nil }

// PathOf returns the path that a file URI names.
func PathOf(uri *url.URL) string {
	if drive := filepath.FromSlash(strings.TrimPrefix(uri.Path, "/")); filepath.VolumeName(drive) != "" {
		return drive
	}
	return filepath.FromSlash(uri.Path)
}
