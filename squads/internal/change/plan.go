package change

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"squadls/internal/fault"
)

// A ConflictError names the places that both the user and the squad changed.
type ConflictError struct {
	Places []string // "calc.go:12", "calc.go:12-14" or "logo.png"
}

func (e *ConflictError) Error() string {
	const shown = 10
	places := strings.Join(e.Places[:min(shown, len(e.Places))], ", ")
	if more := len(e.Places) - shown; more > 0 {
		places += fmt.Sprintf(" and %d more", more)
	}
	return "you and the squad both changed " + places
}

// Unwrap gives the error its kind, [fault.Conflict].
func (e *ConflictError) Unwrap() error { return fault.Conflict.Errorf("%s", e.Error()) }

// An update is what it takes to apply one file.
type update struct {
	File           // from the user's version to the merged one
	disk   File    // the part of it that happens on disk
	buffer *buffer // the buffer to edit, if any
}

// plan merges every file and changes nothing.
func plan(folder Folder, files []File, buffers map[string]buffer) ([]update, error) {
	deleted := deletions{}
	for _, f := range files {
		if f.After.Mode == Absent {
			deleted[strings.ToLower(f.Path)] = f.Path
		}
	}
	var updates []update
	var places []string
	for _, f := range files {
		saved, err := folder.Read(f.Path)
		if err != nil {
			return nil, err
		}
		if deleted.hasTwin(folder, f.Path) {
			saved = Version{}
		}
		u, conflicts := planFile(f, saved, buffers[folder.Path(f.Path)])
		if len(conflicts) == 0 && u.After.Mode != Absent && !deleted.makeRoom(folder, f.Path) {
			conflicts = []LineRange{{}}
		}
		for _, lines := range conflicts {
			places = append(places, place(f.Path, lines))
		}
		updates = append(updates, u)
	}
	if len(places) > 0 {
		return nil, &ConflictError{places}
	}
	return updates, nil
}

// planFile merges f with its open buffer, or with what is saved if open is zero.
func planFile(f File, saved Version, open buffer) (update, []LineRange) {
	// A buffer can outlive the text file that it showed.
	isOpen := open.path != "" && saved.Mode != Symlink && (!saved.binary() || !f.Before.binary())
	present := saved
	if isOpen {
		present = Version{cmp.Or(saved.Mode, Regular), AsSaved(open.path, open.text)}
	}
	merged, conflicts := Merge(f, present)
	u := update{File: File{f.Path, present, merged}, disk: File{f.Path, saved, merged}}
	if !isOpen || !merged.isFile() || merged.Text() == nil {
		return u, conflicts
	}
	u.buffer = &open
	switch {
	case saved.Mode != Absent:
		u.disk.After.Data = saved.Data
	case f.Before.Mode == Absent:
		u.Before = Version{} // A new file is created even if the editor has a buffer for it.
	case merged.Mode != Executable:
		u.disk.After = saved // The user has yet to save it.
	}
	return u, conflicts
}

func place(path string, lines LineRange) string {
	switch {
	case lines == LineRange{}:
		return path
	case lines.First == lines.Last:
		return fmt.Sprintf("%s:%d", path, lines.First)
	default:
		return fmt.Sprintf("%s:%d-%d", path, lines.First, lines.Last)
	}
}

// deletions holds the paths that a change deletes, by their lower-case form.
type deletions map[string]string

func (d deletions) has(name string) bool { return d[strings.ToLower(name)] == name }

// hasTwin reports whether name is a deleted file under another spelling, as
// after renaming readme to README on a disk that ignores letter case.
func (d deletions) hasTwin(folder Folder, name string) bool {
	twin, ok := d[strings.ToLower(name)]
	if !ok || twin == name {
		return false
	}
	a, errA := os.Lstat(folder.Path(name))
	b, errB := os.Lstat(folder.Path(twin))
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// makeRoom reports whether a file can be written at name after the deletions.
func (d deletions) makeRoom(folder Folder, name string) bool {
	if obstacle := folder.Obstacle(name); obstacle != "" {
		return d.has(obstacle)
	}
	top := folder.Path(name)
	return nil == filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		if file == top || err == nil && (entry.IsDir() || d.has(name+filepath.ToSlash(file[len(top):]))) {
			return nil
		}
		return fs.ErrExist
	})
}
