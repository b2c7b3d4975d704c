package workspace

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"squadls/internal/nudge"
	"squadls/internal/paths"
	"squadls/skills"
	"squadls/squads"
	"squadls/wiki"
	"squadls/workspace/config"
)

// A Part is something in a workspace that reloads by itself.
type Part string

// The parts, by their names in squadls/didChange.
const (
	ConfigPart Part = "config"
	SkillsPart Part = "skills"
	WikiPart   Part = "wiki"
	SquadsPart Part = "squads"
	ToolsPart  Part = "tools"
)

// ExpectWatch says that Watch is about to be called, so that a request which comes first does not cost a second scan.
func (w *Workspace) ExpectWatch() {
	w.skills.ExpectWatch()
	w.wiki.ExpectWatch()
}

// Watch reloads the workspace's parts as their files change, until ctx ends. It
// calls changed when a part is first loaded, and each time that it is different.
// If the system cannot watch files, it polls, and calls polling once to say why.
func (w *Workspace) Watch(ctx context.Context, changed func(Part), polling func(cause error)) {
	var warning sync.Once
	warn := func(cause error) { warning.Do(func() { polling(cause) }) }
	var parts sync.WaitGroup
	defer parts.Wait()

	before := w.configAtOnce() // as the first scans of skills and wiki see it
	parts.Go(func() { w.skills.Watch(ctx, func(*skills.Catalogue) { changed(SkillsPart) }, warn) })
	parts.Go(func() { w.squads.Watch(ctx, func(*[]squads.Squad) { changed(SquadsPart) }, warn) })
	unindexed := make(chan struct{}, 1)
	parts.Go(func() { w.keepWarm(ctx, unindexed) })
	parts.Go(func() {
		w.wiki.Watch(ctx, func(*wiki.Wiki) {
			changed(WikiPart)
			nudge.Send(unindexed)
		}, warn)
	})
	parts.Go(func() { w.watchTools(ctx, changed) })
	w.config.Watch(ctx, func(now *config.Loaded) {
		if !slices.Equal(before.Skills.Dirs, now.Skills.Dirs) {
			w.skills.Refresh()
		}
		if !slices.Equal(before.Wiki.Dirs, now.Wiki.Dirs) {
			w.wiki.Refresh()
		}
		if before.Database != now.Database {
			w.squads.Refresh() // That opens the new database, and the watch on tasks follows.
		}
		before = now
		changed(ConfigPart)
		nudge.Send(w.toolbox.news)
	}, warn)
}

// databaseDirs returns the folders that no watch may open. SQLite keeps a
// database's other files beside the real one, if that is reached by a symlink.
func (w *Workspace) databaseDirs() []string {
	database := paths.Real(filepath.Join(w.options.Home, "squadls.db"))
	return slices.Compact([]string{w.options.Home, filepath.Dir(database), filepath.Dir(w.indexFile())})
}

// watchTools starts the MCP servers of each new config. One that dies stays down until it is next needed.
func (w *Workspace) watchTools(ctx context.Context, changed func(Part)) {
	var reported toolSets
	for {
		select {
		case <-w.toolbox.news:
		case <-ctx.Done():
			return
		}
		sets, err := w.toolsAtHand()
		if err != nil {
			continue // Whoever asks for the tools is told.
		}
		if sets.config != reported.config {
			w.toolbox.servers.Start()
		}
		if reported.all == nil || !reflect.DeepEqual(sets.findings, reported.findings) ||
			!reflect.DeepEqual(sets.config.Tools, reported.config.Tools) || !reflect.DeepEqual(sets.all.List(), reported.all.List()) {
			changed(ToolsPart)
		}
		reported = sets
	}
}

// A Snapshot holds the parts of a workspace as they were last loaded. One that
// has not been loaded yet is nil.
type Snapshot struct {
	Config *config.Loaded
	Wiki   *wiki.Wiki
	Squads []squads.Squad // those that work on this project
}

// Snapshot never waits, so it suits what has to be done on each keystroke.
func (w *Workspace) Snapshot() Snapshot {
	return Snapshot{Config: w.checkedConfig(), Wiki: w.wiki.Peek(), Squads: w.ownSquads()}
}
