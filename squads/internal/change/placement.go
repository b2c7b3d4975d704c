package change

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A file belongs with the files around it, as a line does with its lines. If one
// side has moved those, or both have moved the file, its place is in doubt.

// NoteFolders sets [Version.Within] for the files that a change adds or deletes, given the paths of all files before it.
func NoteFolders(files []File, before []string) {
	deleted, lasting := map[string]bool{}, map[string]bool{".": true}
	for _, f := range files {
		deleted[f.Path] = f.After.Mode == Absent
	}
	for _, name := range before {
		for dir := path.Dir(name); !deleted[name] && !lasting[dir]; dir = path.Dir(dir) {
			lasting[dir] = true
		}
	}
	for i, f := range files {
		dir := path.Dir(f.Path)
		for !lasting[dir] {
			dir = path.Dir(dir)
		}
		if f.Before.Mode == Absent {
			files[i].Before.Within = dir
		} else if f.After.Mode == Absent {
			files[i].After.Within = dir
		}
	}
}

// A placement holds a pending change against the folders that the project has now.
type placement struct {
	folder  Folder
	pending map[string]Stored // by path
	// made are the folders that the change makes, and emptied those that it deletes a file from.
	made, emptied map[string]bool
	filled        map[string]bool     // whether a folder has a file in it
	strangers     map[string][]string // a folder's own files that the change knows nothing of
}

func newPlacement(folder Folder, pending []Stored) placement {
	p := placement{folder, map[string]Stored{}, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string][]string{}}
	for _, f := range pending {
		p.pending[f.Path()] = f
		dir := path.Dir(f.Path())
		if f.deletes() {
			p.emptied[dir] = true
		}
		for ; f.adds() && dir != "." && dir != f.Before.Within; dir = path.Dir(dir) {
			p.made[dir] = true
		}
	}
	return p
}

// dropMisplaced makes a conflict of each new file whose place is in doubt.
func (p Project) dropMisplaced(ctx context.Context, plan *Plan) error {
	sources, err := findMoves(ctx, p.Blobs, p.Pending)
	if err != nil {
		return err
	}
	places := newPlacement(p.Folder, p.Pending)
	plan.Updates = slices.DeleteFunc(plan.Updates, func(u Update) bool {
		if !u.Change.adds() {
			return false
		}
		why := places.doubt(u.Change.Path(), sources[u.Change.Path()])
		if why != "" {
			plan.Conflicts = append(plan.Conflicts, Conflict{Name: u.Change.Name, Why: why})
		}
		return why != ""
	})
	plan.dropHalfMoves(sources)
	places.keepForRevert(plan.Updates)
	return nil
}

// dropHalfMoves keeps a file where it is for as long as it cannot arrive at its new path.
func (plan *Plan) dropHalfMoves(sources map[string]string) {
	conflicting, stuck := map[string]bool{}, map[string]bool{}
	for _, c := range plan.Conflicts {
		conflicting[c.Name] = true
	}
	for target, source := range sources {
		stuck[source] = stuck[source] || conflicting[Name(target)]
	}
	plan.Updates = slices.DeleteFunc(plan.Updates, func(u Update) bool {
		if stuck[u.Change.Path()] && !u.Change.Empty() {
			plan.Conflicts = append(plan.Conflicts, Conflict{Name: u.Change.Name, Why: "it stays until it can move"})
		}
		return stuck[u.Change.Path()]
	})
}

// doubt says why a new file may not belong at its path. The source is the file that moves there, if any.
func (p placement) doubt(name, source string) string {
	if dir := p.neededFolder(name); dir != "." && !p.isFilled(dir) {
		return fmt.Sprintf("you moved or deleted %s/", Name(dir))
	}
	if source == "" {
		return ""
	}
	if _, err := os.Lstat(p.folder.Path(source)); err != nil {
		return "you moved or deleted " + Name(source)
	}
	if stranger := p.leftBehind(source); stranger != "" {
		return fmt.Sprintf("%s would be left behind", Name(stranger))
	}
	return ""
}

// neededFolder returns the nearest folder that a new file was to find in the project.
func (p placement) neededFolder(name string) string {
	switch dir, within := path.Dir(name), p.pending[name].Before.Within; {
	case p.emptied[dir]:
		return dir
	case within == "" || p.made[within]:
		return "."
	default:
		return within
	}
}

// leftBehind returns a new file of the source's kind, in a folder that the change moves away.
func (p placement) leftBehind(source string) string {
	dir := path.Dir(source)
	if within := p.pending[source].After.Within; within == "" || within == dir || p.made[dir] {
		return ""
	}
	if _, listed := p.strangers[dir]; !listed {
		entries, _ := os.ReadDir(p.folder.Path(dir)) // The source was read from it just now.
		p.strangers[dir] = nil
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); !entry.IsDir() && p.pending[name].Name == "" {
				p.strangers[dir] = append(p.strangers[dir], name)
			}
		}
	}
	for _, name := range p.strangers[dir] {
		if path.Ext(name) == path.Ext(source) {
			return name
		}
	}
	return ""
}

func (p placement) isFilled(dir string) bool {
	if _, known := p.filled[dir]; !known {
		p.filled[dir] = p.holds(dir, func(string) bool { return true })
	}
	return p.filled[dir]
}

// holds reports whether a file that counts is in dir, at any depth.
func (p placement) holds(dir string, counts func(name string) bool) (found bool) {
	top := p.folder.Path(dir)
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		if found = err == nil && !entry.IsDir() && counts(dir+filepath.ToSlash(strings.TrimPrefix(file, top))); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// keepForRevert notes in the updates which folders their reverse will count on.
func (p placement) keepForRevert(updates []Update) {
	lasts := map[string]bool{"": false, ".": true}
	for i := range updates {
		c := &updates[i].Change
		if c.adds() {
			c.Before.Within = p.pending[c.Path()].Before.Within
		}
		dir := c.After.Within
		if _, known := lasts[dir]; !known {
			lasts[dir] = p.holds(dir, func(name string) bool { return !p.pending[name].deletes() })
		}
		if !lasts[dir] {
			c.After.Within = ""
		}
	}
}
