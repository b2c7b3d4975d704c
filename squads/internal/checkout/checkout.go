// Package checkout gives a task a private copy of the project as the user sees
// it, and tells what changed there. It never writes in the user's folder.
//
// The copy is a git repository of its own that borrows the user's objects. A
// git worktree would share their refs, stash, config and hooks. A checkout's folder holds:
//
//	work/       the work tree, some levels down, and the siblings that its build names
//	base.index  the index of the base, from which each snapshot starts
//	base/       the base's objects, the record of work/, and the output that is kept
//	git/        the git directory, whose index and HEAD are the agents' to spoil
//	objects/    the task's objects, kept apart so that git never freshens the user's
//	…           the lists that say which files belong to the change
//
// The first three outlast a task, so that the next one copies only what differs.
package checkout

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
	"squadls/squads/internal/toolchain"
	"squadls/squads/tasks"
)

// A Checkout is a plain value that holds no resources, so it can be stored.
type Checkout struct {
	Dir     string      // the workspace's counterpart, where agents work
	Top     string      // the top of the work tree: Dir or a parent of it
	Project string      // the top of the user's project, which Top mirrors
	Base    Tree        // the project as the user saw it
	Place   tasks.Place `json:",omitzero"` // where the project was then

	// Saved is a fingerprint of the saved files that it was made from.
	Saved string `json:",omitzero"`
	// Nest is the path of Top in work/.
	Nest   string         `json:",omitzero"`
	Plan   toolchain.Plan `json:",omitzero"`
	Around Surroundings   `json:",omitzero"`
	// IsBare says that the work tree is to have nothing but the base, which spares looking for more.
	IsBare bool `json:",omitzero"`
}

// A Tree names one state of a checkout's files.
type Tree string

// At returns the checkout as it is when its folder is dir.
func (c Checkout) At(dir string) Checkout {
	top := filepath.Join(paths.Real(dir), "work", c.Nest)
	c.Top, c.Dir = top, filepath.Join(top, c.prefix())
	return c
}

// Open returns the checkout that an earlier run left in dir. It fails with
// [fs.ErrNotExist] if there is none, or only a part of one.
func Open(ctx context.Context, dir, workspace string) (Checkout, error) {
	p, err := locate(ctx, workspace)
	if err != nil {
		return Checkout{}, err
	}
	c := p.checkoutIn(dir)
	if _, err := os.Stat(c.baseObjects()); err != nil { // Format 3's work tree is work/ itself.
		c.Nest = ""
		c = c.At(dir)
	}
	if _, err := os.Stat(c.baseIndex()); err != nil {
		return c, err
	}
	c.Base, err = writeTree(ctx, c.writer(c.baseIndex()))
	return c, err
}

func (p project) checkoutIn(dir string) Checkout {
	return Checkout{Top: p.top, Dir: p.workspace, Project: p.top, Nest: nestOf(p.top)}.At(dir)
}

// Folder returns the workspace's counterpart.
func (c Checkout) Folder() change.Folder { return change.Folder(c.Dir) }

// Write sets the file at a path relative to the workspace, and claims it.
func (c Checkout) Write(path string, v change.Version) error {
	return errors.Join(c.Folder().Write(path, v), c.Claim(c.Folder().Path(path)))
}

// Env adapts env for commands that run in c.Dir.
func (c Checkout) Env(env []string) []string {
	env = slices.DeleteFunc(git.WithoutRepository(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "PWD" || name == "OLDPWD" || name == "GIT_CEILING_DIRECTORIES"
	})
	return append(env, "PWD="+c.Dir, "GIT_CEILING_DIRECTORIES="+filepath.Dir(c.Top))
}

func (c Checkout) work() change.Folder { return change.Folder(c.Top) }

func (c Checkout) folder() change.Folder { return change.Folder(c.root()) }

// root returns the checkout's folder.
func (c Checkout) root() string { return filepath.Dir(c.Region()) }

// beside returns the path of one of work/'s neighbours.
func (c Checkout) beside(name string) string { return filepath.Join(c.root(), name) }

// GitDir returns the repository, which lies outside the work tree.
func (c Checkout) GitDir() string { return c.beside("git") }

func (c Checkout) objectDir() string   { return c.beside("objects") }
func (c Checkout) baseObjects() string { return c.beside("base/objects") }
func (c Checkout) agentsIndex() string { return filepath.Join(c.GitDir(), "index") }
func (c Checkout) baseIndex() string   { return c.beside("base.index") }

// FromTop turns a path in the workspace into one from the top of the work tree.
func (c Checkout) FromTop(name string) string { return c.prefix() + name }

// prefix is what turns a path in the workspace into a path in the work tree.
func (c Checkout) prefix() string {
	if name, _ := paths.Within(c.Top, c.Dir); name != "." {
		return name + "/"
	}
	return ""
}
