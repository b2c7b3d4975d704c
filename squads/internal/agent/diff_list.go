package agent

import (
	"fmt"
	"strings"
)

// Summary says what has changed, briefly however much that is.
func (d Diff) Summary() string {
	const room = 3000
	if len(d) == 0 {
		return "No files have been changed."
	}
	return "Files changed so far:\n" + d.list(room)
}

// list accounts for every file in about room bytes: the first by name, and the rest by folder.
func (d Diff) list(room int) string {
	const maxDepth = 6
	var named []string
	size, inHalf := 0, 0
	for _, f := range d {
		named = append(named, f.line())
		if size += len(f.line()); size <= room/2 {
			inHalf = len(named)
		} else if size > room {
			break
		}
	}
	if size <= room {
		return strings.Join(named, "")
	}
	start := strings.Join(named[:inHalf], "")
	for depth := maxDepth; ; depth-- {
		if text := start + d[inHalf:].byFolder(depth); len(text) <= room || depth == 0 {
			return text
		}
	}
}

func (f ChangedFile) line() string {
	notes := []string{f.Status, fmt.Sprintf("+%d -%d", f.Added, f.Removed)}
	if f.Binary {
		notes[1] = "binary"
	}
	if f.kind.isBulk() {
		notes = append(notes, bulkNames[f.kind])
	}
	if f.begun {
		notes = append(notes, "only its start is shown")
	}
	return fmt.Sprintf("- %s (%s)\n", f.Path, strings.Join(notes, ", "))
}

// byFolder gives a line to each folder, down to a depth.
func (d Diff) byFolder(depth int) string {
	var folders []string
	inside := map[string]Diff{}
	for _, f := range d {
		parts := strings.Split(f.Path, "/")
		folder := "./"
		if n := min(depth, len(parts)-1); n > 0 {
			folder = strings.Join(parts[:n], "/") + "/"
		}
		if inside[folder] == nil {
			folders = append(folders, folder)
		}
		inside[folder] = append(inside[folder], f)
	}
	var text strings.Builder
	for _, folder := range folders {
		files, added, removed := inside[folder], 0, 0
		if len(files) == 1 && depth > 0 {
			text.WriteString(files[0].line())
			continue
		}
		for _, f := range files {
			added, removed = added+f.Added, removed+f.Removed
		}
		fmt.Fprintf(&text, "- %s (%d more files, +%d -%d)\n", folder, len(files), added, removed)
	}
	return text.String()
}
