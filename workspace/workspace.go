// Package workspace wires one project together: its config, skills, wiki, tools and
// tasks. Every face of squadls works through it.
package workspace

import (
	"errors"
	"os"
	"sync"

	"squadls/internal/paths"
	"squadls/internal/watch"
	"squadls/skills"
	"squadls/skills/install"
	"squadls/squads"
	"squadls/squads/client"
	"squadls/tools"
	"squadls/wiki"
	"squadls/wiki/search"
	"squadls/workspace/config"
)

// Options are the same for every workspace of a process.
type Options struct {
	Home    string
	Version string
	// Tools holds the tools that need no workspace, and the hooks that are written in Go.
	Tools *tools.Registry
	// Restricted is set where the user does not trust the folders. Only wiki and skills work.
	Restricted bool
}

// A Workspace is one project folder. It reads each of its parts on first use.
type Workspace struct {
	root    string
	options Options
	tasks   *client.Client
	config  *watch.Value[config.Loaded]
	skills  *watch.Value[skills.Catalogue]
	wiki    *watch.Value[wiki.Wiki]
	index   *search.Index
	squads  *watch.Value[[]squads.Squad]
	toolbox *toolbox

	mu     sync.Mutex
	others map[string]*Workspace // by root; see at
}

// Open returns the workspace at an absolute path.
func Open(root string, options Options) *Workspace {
	// Every way of naming the folder must lead to the same tasks and worker.
	w := &Workspace{root: paths.Real(root), options: options}
	w.tasks = client.New(w.source())
	databases := w.databaseDirs()
	w.config = watch.New(func(tree *watch.Tree, previous *config.Loaded) *config.Loaded {
		return config.Scan(tree, w.ConfigPlaces(), previous)
	}, databases...)
	w.skills = watch.New(func(tree *watch.Tree, previous *skills.Catalogue) *skills.Catalogue {
		userHome, _ := os.UserHomeDir() // With none, there are no other agents' skills to find.
		places := skills.Places{Home: options.Home, Workspace: w.root, UserHome: userHome, Dirs: w.configAtOnce().Skills.Dirs}
		return skills.Scan(tree, places, previous)
	}, databases...)
	w.wiki, w.index = watch.New(w.scanWiki, databases...), search.New(w.indexFile())
	w.squads = watch.New(w.scanSquads, databases...)
	w.toolbox, w.others = w.newToolbox(), map[string]*Workspace{}
	return w
}

// Close releases what the workspace holds, and ends its MCP servers. Its tasks go on.
func (w *Workspace) Close() error {
	w.toolbox.servers.Close()
	errs := []error{w.tasks.Close(), w.index.Close()}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, other := range w.others {
		errs = append(errs, other.Close())
	}
	return errors.Join(errs...)
}

// Root returns the folder, with symlinks resolved.
func (w *Workspace) Root() string { return w.root }

// Config returns the settings in force now. It waits for a file that is being saved.
func (w *Workspace) Config() *config.Loaded { return w.config.Current() }

// configAtOnce is for the scans of skills and the wiki, which hover and completion wait for.
func (w *Workspace) configAtOnce() *config.Loaded {
	return w.ConfigPlaces().ReadAtOnce(w.config.Peek())
}

// ConfigPlaces returns where the workspace's settings come from.
func (w *Workspace) ConfigPlaces() config.Places {
	return config.Places{Home: w.options.Home, Workspace: w.root}
}

// Skills returns the skills that there are now.
func (w *Workspace) Skills() *skills.Catalogue { return w.skills.Current() }

// SkillStore returns what installs and removes skills.
func (w *Workspace) SkillStore() install.Store {
	return install.Store{Home: w.options.Home, Workspace: w.root, RegistryURL: w.Config().Skills.RegistryURL, Catalogue: w.skills.Refresh}
}

// CommandEnv returns this process's environment, less the providers' keys.
func (w *Workspace) CommandEnv() []string { return w.Config().WithoutKeys(os.Environ()) }
