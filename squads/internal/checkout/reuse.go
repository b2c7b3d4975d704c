package checkout

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"squadls/internal/paths"
	"squadls/squads/internal/mirror"
)

// The layers of work/.
const (
	baseLayer      mirror.Layer = iota
	extraLayer                  // ignored files, and siblings
	installedLayer              // the user's dependencies
	taskLayer                   // what has been provided for this task alone
	setupLayer                  // what the setup wrote, for the user's code
	buildLayer                  // what building that wrote
)

// lasting is what a checkout's folder keeps between tasks.
var lasting = []string{"work", "base", "base.index"}

// lastUse says what base.index was last brought up to. It is missing while that is being done.
type lastUse struct {
	Project, Head, Format string
	Base                  Tree
}

const lastUseFile, manifestFile = "base/last-use", "base/manifest"

// reopen returns what can be used of an earlier checkout in the same folder.
func (c Checkout) reopen(p project) (m *mirror.Mirror, last lastUse, err error) {
	if readJSON(c.beside(lastUseFile), &last) && holds(c.folder(), ".", "base.index") {
		m, _ = c.mirror() // Without it, the checkout is made anew.
	}
	keep := lasting
	// Objects that were borrowed have to be stored if there is no HEAD any more.
	if m == nil || last.Project != p.top || last.Format != p.objectFormat || p.head == "" && last.Head != "" {
		m, last, keep = mirror.New(c.Region(), c.beside(manifestFile)), lastUse{}, nil
	}
	return m, last, errors.Join(removeAllBut(c.root(), keep), os.RemoveAll(c.beside(lastUseFile)), os.MkdirAll(c.root(), 0o700))
}

func (c Checkout) remember(m *mirror.Mirror, p project) error {
	if err := m.Save(); err != nil {
		return err
	}
	return writeJSON(c.beside(lastUseFile), lastUse{Project: p.top, Head: p.head, Format: p.objectFormat, Base: c.Base})
}

func (c Checkout) mirror() (*mirror.Mirror, error) {
	return mirror.Load(c.Region(), c.beside(manifestFile))
}

// IsCleared reports whether a folder has nothing of a task's.
func IsCleared(dir string) bool { return !paths.Exists(filepath.Join(dir, "objects")) }

// Clear removes all that a task has written in a checkout's folder. [Create] would, but this frees the disk sooner.
func Clear(ctx context.Context, dir string) error {
	m, err := mirror.Load(filepath.Join(dir, "work"), filepath.Join(dir, manifestFile))
	if err != nil {
		return paths.RemoveAll(dir)
	}
	return errors.Join(m.Remove(m.Names(taskLayer)), m.Clean(ctx), removeAllBut(dir, lasting))
}

func removeAllBut(dir string, keep []string) (err error) {
	entries, _ := os.ReadDir(dir) // It may not have been made yet.
	for _, entry := range entries {
		if !slices.Contains(keep, entry.Name()) {
			err = errors.Join(err, paths.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// readJSON reports false for a file that is missing, or was cut short.
func readJSON(file string, value any) bool {
	data, err := os.ReadFile(file)
	return err == nil && json.Unmarshal(data, value) == nil
}

func writeJSON(file string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}
