package agent

import (
	"fmt"
	"path"
	"strings"
	"unicode/utf8"
)

// PageRoom returns how many bytes of a diff a reviewer can take in at once.
func PageRoom(window int) int { return min(window/8*bytesPerCodeToken, 48<<10) }

// Page returns a part of the patches at or below a path or, with no path, of the list of files.
// They are redacted before they are cut, since half a key would not be recognised.
func (d Diff) Page(name string, offset, room int, redact func(string) string) (string, error) {
	var all strings.Builder
	top := path.Clean(name)
	for _, f := range d {
		switch {
		case all.Len()-room > offset:
		case name == "":
			all.WriteString(redact(f.line()))
		case top == "." || strings.HasPrefix(f.Path+"/", top+"/"):
			all.WriteString(redact(f.Patch))
		}
	}
	switch {
	case all.Len() == 0:
		return "", fmt.Errorf("nothing changed at %s; leave out the path to list the changed files", name)
	case offset < 0 || offset >= all.Len():
		return "", fmt.Errorf("there is nothing at offset %d; use 0, or the one that the last result named", offset)
	}
	page := all.String()[offset:]
	if len(page) <= room {
		return page, nil
	}
	end := strings.LastIndexByte(page[:room], '\n') + 1
	if end == 0 {
		for end = room; end > room-utf8.UTFMax && !utf8.RuneStart(page[end]); {
			end--
		}
	}
	return fmt.Sprintf("%s\n[It goes on at offset %d.]", page[:end], offset+end), nil
}
