package workspace

import (
	"context"
	"os"
	"reflect"
	"slices"

	"squadls/internal/watch"
	"squadls/squads"
)

// scanSquads reads the squads again whenever a process announces a change.
func (w *Workspace) scanSquads(tree *watch.Tree, previous *[]squads.Squad) *[]squads.Squad {
	registry := w.tasks.Squads()
	tree.Stat(registry.ChangeFile())
	all, err := registry.List(context.Background())
	// Whoever asks for the squads is told of a database that cannot be read.
	if previous != nil && (err != nil || reflect.DeepEqual(all, *previous)) {
		return previous
	}
	return &all
}

func (w *Workspace) ownSquads() []squads.Squad {
	all := w.squads.Peek()
	if all == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(*all), func(s squads.Squad) bool { return s.ProjectPath != w.root })
}

// at returns this workspace, or the project that one of the home's squads works on.
func (w *Workspace) at(root string) *Workspace {
	if root == w.root {
		return w
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.others[root] == nil {
		w.others[root] = Open(root, w.options)
	}
	return w.others[root]
}

// release closes a project that at has opened.
func (w *Workspace) release(root string) {
	w.mu.Lock()
	other := w.others[root]
	delete(w.others, root)
	w.mu.Unlock()
	if other != nil {
		_ = other.Close() // It has stored nothing.
		_ = os.Remove(other.indexFile())
	}
}
