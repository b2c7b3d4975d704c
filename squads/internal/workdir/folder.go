package workdir

import (
	"context"
	"path/filepath"
	"sync"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
)

// A Folder is where an attempt works.
type Folder struct {
	Checkout checkout.Checkout
	Opening  Opening
	// Env returns the attempt's environment, keys included.
	Env func() []string
	// Slot is given up while a command waits for the user.
	Slot *slots.Slot

	pool   *Pool
	task   *taskstore.Claim
	source settings.Source // its workspace is the project as this machine has it
	kind   tasks.Kind
	dir    string
	lease  *lease // nil unless dir is the pool's
	build  *build // nil unless one has been started
	forked bool
	own    *fork   // nil until a fork has files of its own
	branch *branch // nil unless a fork's work is kept
	// installed is the [dependenciesIn] the change that the folder's packages are for.
	installed string
	// merging is held while its branches read or change it.
	merging *sync.Mutex
	// sent holds the settings that came with the project, in a fleet.
	sent *settings.Tasks
}

// An Opening is how a folder stood when its attempt began.
type Opening struct {
	// Start is the user's project less the comments that requests were written
	// in. An attempt that ends there has changed nothing.
	Start checkout.Tree `json:"start"`
	// Tree is Start with the work of earlier attempts.
	Tree checkout.Tree `json:"tree"`
	// Lost is the patch of earlier work that conflicted with the user's edits.
	Lost string `json:"lost,omitzero"`
	// LostParts holds that work, and what earlier revisions have not redone of theirs.
	LostParts []lostPart `json:"lostParts,omitzero"`
	// Conventions are read before any agent could rewrite them for its reviewers.
	Conventions []agent.Convention `json:"conventions,omitzero"`
	// Nested holds those of the other folders, for whoever comes there.
	Nested []agent.Convention `json:"nested,omitzero"`
}

// A storedFolder is what it takes to find a folder again.
type storedFolder struct {
	Checkout checkout.Checkout `json:"checkout"`
	Opening  Opening           `json:"opening"`
}

const folderField store.Field[storedFolder] = "folder"

// Settings returns the config that is in force now. It also tells the policy which keys to hide.
func (f *Folder) Settings() (settings.Snapshot, error) {
	now, err := f.source.Current(f.source.Workspace)
	if f.sent != nil {
		own := now.Tasks
		now.Tasks = *f.sent
		now.Tasks.Parallel, now.Tasks.PoolSize = own.Parallel, own.PoolSize
	}
	now.Policy.Hide(now.Models.Keys(f.Env())...)
	return now, err
}

// Private reports whether the folder is a copy. A conversation has the user's own, which it can only read.
func (f *Folder) Private() bool { return f.kind != tasks.Conversation }

// Unchanged reports whether a tree holds none of the squad's work.
func (f *Folder) Unchanged(tree checkout.Tree) bool { return tree == f.Opening.Start }

// HasWork reports whether the folder holds any.
func (f *Folder) HasWork(ctx context.Context) (bool, error) {
	if f.build.isRunning() {
		return false, nil
	}
	tree, err := f.Checkout.Snapshot(ctx)
	return !f.Unchanged(tree), err
}

// Caller returns the bounds of an agent's tools in the folder, but for its commands; see [Folder.Box].
func (f *Folder) Caller(now settings.Snapshot) (tools.Caller, error) {
	caller := tools.Caller{Task: f.task.Task(), Dir: f.Checkout.Dir, ReadOnly: !f.Private(), Scratch: scratchIn(f.dir), Env: now.Models.WithoutKeys(f.Env())}
	if f.Private() {
		caller.Top = f.Checkout.Top
		// gh runs git outside the sandbox, and must not follow a .git that a command has replaced.
		caller.Env, caller.Wrote = append(f.Checkout.Env(caller.Env), "GIT_DIR="+f.Checkout.GitDir()), f.Checkout.Claim
	}
	return now.Policy.Bound(caller)
}

func scratchIn(dir string) string { return filepath.Join(dir, "tmp") }

// markerOf is in the environment of all that is started in a folder.
func markerOf(dir string) string { return "SQUADLS_CHECKOUT=" + dir }

// leftOut returns the folder for the agents' work that is in no diff.
func (f *Folder) leftOut() string {
	if f.branch != nil {
		return filepath.Join(f.beside("left-out"), f.branch.name())
	}
	return f.beside("left-out")
}

// beside returns a folder that outlasts this one.
func (f *Folder) beside(name string) string {
	if f.task.Worker != "" {
		return filepath.Join(FleetFolder(f.source.Home, f.task.Worker), f.task.Task(), name)
	}
	return filepath.Join(taskstore.Folder(f.source.Home, f.task.Task()), name)
}
