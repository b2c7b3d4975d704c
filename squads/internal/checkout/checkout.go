// Package checkout gives a task a private copy of the project as the user sees
// it, and tells what changed there. It never writes in the user's folder.
//
// The copy is a git repository of its own that borrows the user's objects. A
// git worktree would share their refs, stash, config and hooks. A task's folder holds:
//
//	work/       the work tree
//	git/        the git directory, whose index and HEAD are the agents' to spoil
//	objects/    every object written here, kept apart so that git never freshens the user's
//	base.index  the index of the base, from which each snapshot starts
//	…           the lists that say which files belong to the change
package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/squads/internal/change"
	"squadls/squads/tasks"
)

// A Checkout is a plain value that holds no resources, so it can be stored.
type Checkout struct {
	Dir     string      // the workspace's counterpart, where agents work
	Top     string      // the top of the work tree: Dir or a parent of it
	Project string      // the top of the user's project, which Top mirrors
	Base    Tree        // the project as the user saw it
	Place   tasks.Place `json:",omitzero"` // where the project was then
}

// A Tree names one state of a checkout's files.
type Tree string

// At returns the checkout as it is when made in dir, from the project there. A
// stored checkout may be taken up on another machine.
func (c Checkout) At(dir, project string) Checkout {
	top := filepath.Join(paths.Real(dir), "work")
	return Checkout{Top: top, Dir: filepath.Join(top, c.prefix()), Project: project, Base: c.Base, Place: c.Place}
}

// Open returns the checkout that an earlier run left in dir. It fails with
// [fs.ErrNotExist] if there is none, or only a part of one.
func Open(ctx context.Context, dir, workspace string) (Checkout, error) {
	p, err := locate(ctx, workspace)
	if err != nil {
		return Checkout{}, err
	}
	c := p.checkoutIn(dir)
	if _, err := os.Stat(c.baseIndex()); err != nil {
		return c, err
	}
	c.Base, err = writeTree(ctx, c.writer(c.baseIndex()))
	return c, err
}

func (p project) checkoutIn(dir string) Checkout {
	top := filepath.Join(paths.Real(dir), "work")
	subfolder, _ := paths.Within(p.top, p.workspace)
	return Checkout{Top: top, Dir: filepath.Join(top, subfolder), Project: p.top}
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
	// Go looks past a .git file, and would stamp or trip over an enclosing
	// repository. GOFLAGS hides what "go env -w" set, so it is set only then.
	if inRepository(filepath.Dir(c.Top)) {
		env = append(env, "GOFLAGS="+strings.TrimSpace(process.Getenv(env, "GOFLAGS")+" -buildvcs=false"))
	}
	return append(env, "PWD="+c.Dir, "GIT_CEILING_DIRECTORIES="+filepath.Dir(c.Top))
}

func inRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil || dir != filepath.Dir(dir) && inRepository(filepath.Dir(dir))
}

// Remove deletes a task's folder, read-only parts included. It follows no links.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	unlock := func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // The second attempt reports what is still in the way.
		}
		return nil
	}
	return errors.Join(filepath.WalkDir(dir, unlock), os.RemoveAll(dir))
}

func (c Checkout) work() change.Folder { return change.Folder(c.Top) }

// beside returns the path of one of the work tree's siblings.
func (c Checkout) beside(name string) string { return filepath.Join(filepath.Dir(c.Top), name) }

// GitDir returns the repository, which lies outside the work tree.
func (c Checkout) GitDir() string { return c.beside("git") }

func (c Checkout) objectDir() string   { return c.beside("objects") }
func (c Checkout) agentsIndex() string { return filepath.Join(c.GitDir(), "index") }
func (c Checkout) baseIndex() string   { return c.beside("base.index") }

// prefix is what turns a path in the workspace into a path in the work tree.
func (c Checkout) prefix() string {
	if name, _ := paths.Within(c.Top, c.Dir); name != "." {
		return name + "/"
	}
	return ""
}
