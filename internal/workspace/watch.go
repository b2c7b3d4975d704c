package workspace

import (
	"context"
	"slices"
	"sync"

	"squadls/internal/config"
	"squadls/skills"
)

// A Part is something in a workspace that reloads by itself.
type Part string

// The parts, by their names in squadls/didChange.
const (
	ConfigPart Part = "config"
	SkillsPart Part = "skills"
)

// Watch reloads the workspace's parts as their files change, until ctx ends. It
// calls changed when a part is first loaded, and each time that it is different.
// If the system cannot watch files, it polls, and calls polling once to say why.
func (w *Workspace) Watch(ctx context.Context, changed func(Part), polling func(cause error)) {
	var warning sync.Once
	warn := func(cause error) { warning.Do(func() { polling(cause) }) }
	var parts sync.WaitGroup
	defer parts.Wait()

	parts.Go(func() { w.skills.Watch(ctx, func(*skills.Catalogue) { changed(SkillsPart) }, warn) })
	before := w.Config()
	w.config.Watch(ctx, func(now *config.Loaded) {
		if !slices.Equal(before.Skills.Dirs, now.Skills.Dirs) {
			w.skills.Refresh()
		}
		before = now
		changed(ConfigPart)
	}, warn)
}

// A Snapshot holds the parts of a workspace as they were last loaded. One that
// has not been loaded yet is nil.
type Snapshot struct {
	Config *config.Loaded
	Skills *skills.Catalogue
}

// Snapshot never waits, so it suits what has to be done on each keystroke.
func (w *Workspace) Snapshot() Snapshot {
	return Snapshot{Config: w.config.Peek(), Skills: w.skills.Peek()}
}
