package workdir

import (
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/internal/shorten"
	"squadls/squads/internal/change"
	"squadls/squads/tasks"
)

// warnOfUnconfined warns, before all else, of changed files that one of the commands names. Trust
// covers a command's words alone, so once such a change is accepted it runs with no sandbox.
func (f *Folder) warnOfUnconfined(r *tasks.Record, commands [][]string, files []change.File) {
	named := map[string]bool{}
	for _, word := range slices.Concat(commands...) {
		// A word may be a script for "sh -c", or an option with its value.
		for _, part := range append(strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>='\"", r) }), word) {
			named[paths.Real(paths.From(f.source.Workspace, part))] = true
		}
	}
	var changed []string
	for _, file := range files {
		if named[filepath.Join(f.source.Workspace, filepath.FromSlash(file.Path))] {
			changed = append(changed, file.Path)
		}
	}
	if r.Unwarn(tasks.UnconfinedWarning); len(changed) > 0 {
		r.Warnings = slices.Insert(r.Warnings, 0, tasks.Warning{
			Kind:    tasks.UnconfinedWarning,
			Message: "read this change before you accept it: a hook, tool or MCP server of yours will run it outside the sandbox: " + shorten.List(changed),
		})
	}
}
