package workdir

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/squads/internal/agent"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// maxNestedBytes bounds what is stored of the conventions of a project's folders.
const maxNestedBytes = 4 << 20

// readConventions must come before any agent's work is in the folder.
func (f *Folder) readConventions(ctx context.Context, now settings.Snapshot, location *tasks.Location) error {
	caller, err := f.Caller(now)
	if err != nil {
		return err
	}
	book, start := agent.Rulebook{Top: f.Checkout.Top, Protected: caller.Protected}, f.Checkout.FromTop(".")
	if location != nil {
		start = f.Checkout.FromTop(path.Dir(location.Path))
	}
	if f.Opening.Conventions = book.DownTo(start); !f.Private() {
		return nil
	}
	files, err := f.Checkout.Named(ctx, agent.ConventionNames...)
	var folders []string
	for _, file := range files {
		if strings.HasPrefix(file, f.Checkout.FromTop("")) && !strings.HasPrefix(start+"/", path.Dir(file)+"/") && path.Dir(file) != "." {
			folders = append(folders, path.Dir(file))
		}
	}
	slices.SortFunc(folders, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
	})
	room := maxNestedBytes
	for _, folder := range slices.Compact(folders) {
		for _, convention := range book.Of(folder) {
			if room -= len(convention.Text); room < 0 {
				return err
			}
			f.Opening.Nested = append(f.Opening.Nested, convention)
		}
	}
	return err
}

// ConventionsFor returns those of the folders that hold these files, outermost first and as the user has them.
func (f *Folder) ConventionsFor(now settings.Snapshot, files ...string) []agent.Convention {
	var names []string
	for _, file := range files {
		if name, inside := paths.Within(f.Checkout.Top, paths.From(f.Checkout.Dir, filepath.Clean(file))); inside {
			names = append(names, name)
		}
	}
	if f.Private() {
		return slices.DeleteFunc(slices.Clone(f.Opening.Nested), func(c agent.Convention) bool { return !slices.ContainsFunc(names, c.Covers) })
	}
	caller, err := f.Caller(now)
	if err != nil {
		return nil // The agent's call has said why.
	}
	var found []agent.Convention
	for _, name := range names { // No agent can write in the user's own folder.
		found = append(found, agent.Rulebook{Top: f.Checkout.Top, Protected: caller.Protected}.DownTo(path.Dir(name))...)
	}
	return found
}
