package agent

import (
	"fmt"
	"path"
	"strings"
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
	if all.Len() == 0 {
		return "", fmt.Errorf("nothing changed at %s; leave out the path to list the changed files", name)
	}
	return TextPage(all.String(), offset, room)
}
