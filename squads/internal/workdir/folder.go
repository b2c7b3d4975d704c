package workdir

import (
	"path/filepath"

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

	task   *taskstore.Claim
	source settings.Source // its workspace is the project as this machine has it
	kind   tasks.Kind
	dir    string
	forked bool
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
}

// A storedFolder is what it takes to find a folder again.
type storedFolder struct {
	Checkout checkout.Checkout `json:"checkout"`
	Opening  Opening           `json:"opening"`
}

const folderAttachment store.Attachment[storedFolder] = "folder"

// Settings returns the config that is in force now. It also tells the policy which keys to hide.
func (f *Folder) Settings() (settings.Snapshot, error) {
	now, err := f.source.Current(f.source.Workspace)
	if f.sent != nil {
		parallel := now.Tasks.Parallel
		now.Tasks = *f.sent
		now.Tasks.Parallel = parallel
	}
	now.Policy.Hide(now.Models.Keys(f.Env())...)
	return now, err
}

// Private reports whether the folder is a copy. A conversation has the user's own, which it can only read.
func (f *Folder) Private() bool { return f.kind != tasks.Conversation }

// Unchanged reports whether a tree holds none of the squad's work.
func (f *Folder) Unchanged(tree checkout.Tree) bool { return tree == f.Opening.Start }

// Caller returns the bounds of an agent's tools in the folder, but for its commands; see [Folder.Box].
func (f *Folder) Caller(now settings.Snapshot) (tools.Caller, error) {
	caller := tools.Caller{Task: f.task.Task(), Dir: f.Checkout.Dir, ReadOnly: !f.Private(), Scratch: f.scratch(), Env: now.Models.WithoutKeys(f.Env())}
	if f.Private() {
		caller.Top = f.Checkout.Top
		// gh runs git outside the sandbox, and must not follow a .git that a command has replaced.
		caller.Env, caller.Wrote = append(f.Checkout.Env(caller.Env), "GIT_DIR="+f.Checkout.GitDir()), f.Checkout.Claim
	}
	return now.Policy.Bound(caller)
}

func (f *Folder) scratch() string { return filepath.Join(f.dir, "tmp") }

// marker is in the environment of all that is started in the folder.
func (f *Folder) marker() string { return "SQUADLS_CHECKOUT=" + f.dir }

// leftOut returns the folder for the agents' work that is in no diff.
func (f *Folder) leftOut() string { return f.beside("left-out") }

// beside returns a folder that outlasts this one.
func (f *Folder) beside(name string) string { return filepath.Join(filepath.Dir(f.dir), name) }
