package checkout

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
	"squadls/squads/tasks"
)

// A project is the user's side of a checkout. Its paths are real ones.
type project struct {
	top       string
	workspace string

	// These are empty if the project is not in git.
	objects, exclude, shallow, indexLock, description, headFile string // paths in its git directory
	objectFormat                                                string
	head                                                        string // also empty before the first commit
}

// locate finds the repository that workspace is part of, if any.
func locate(ctx context.Context, workspace string) (project, error) {
	if _, err := os.Stat(workspace); err != nil {
		return project{}, err
	}
	workspace = paths.Real(workspace)
	alone := project{top: workspace, workspace: workspace}
	user := git.In(workspace)
	out, err := user.Line(ctx, "", "rev-parse", "--path-format=absolute", "--show-toplevel",
		"--git-path", "objects", "--git-path", "info/exclude", "--git-path", "shallow", "--git-path", "index.lock", "--git-path", "description", "--git-path", "HEAD",
		"--show-object-format", "--verify", "--quiet", "HEAD")
	if _, refused := errors.AsType[*exec.ExitError](err); err != nil && !refused {
		return project{}, err
	}
	lines := strings.Split(out, "\n")
	if err != nil {
		lines = append(lines, "") // There is no commit, or no repository.
	}
	if len(lines) != 9 {
		return alone, nil
	}
	p := project{
		top: paths.Real(lines[0]), workspace: workspace,
		objects: lines[1], exclude: lines[2], shallow: lines[3], indexLock: lines[4], description: lines[5], headFile: lines[6],
		objectFormat: lines[7], head: lines[8],
	}
	if p.top == workspace {
		return p, nil
	}
	// A repository of dotfiles encloses projects that are no part of it.
	home, _ := os.UserHomeDir()
	if _, inside := paths.Within(p.top, workspace); !inside || p.top == paths.Real(home) {
		return alone, nil
	}
	if _, err := user.Run(ctx, "", "check-ignore", "--quiet", workspace); err == nil {
		return alone, nil
	}
	return p, nil
}

// settled returns the project's place once no git command is writing its files. Git moves HEAD last.
func (p project) settled(ctx context.Context) (tasks.Place, error) {
	const patience = 2 * time.Second // An older lock is an editor's, or was left by a crash.
	if p.objects == "" {
		return tasks.Place{}, nil
	}
	for ctx.Err() == nil {
		if lock, err := os.Stat(p.indexLock); err != nil || time.Since(lock.ModTime()).Abs() > patience {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return Locate(ctx, p.workspace)
}

// Ignores reports whether git ignores a file of the workspace, given by its
// absolute path, so that a checkout lacks it. The file need not exist.
func Ignores(ctx context.Context, workspace, file string) (bool, error) {
	p, err := locate(ctx, workspace)
	if err != nil {
		return false, err
	}
	g := git.In(filepath.Dir(file))
	for len(g.Dir) > len(p.top) && !holds(change.Folder(g.Dir), ".", ".git") {
		g.Dir = filepath.Dir(g.Dir)
	}
	if g.Dir == p.top && p.objects == "" {
		// A project that is not in git may still have ignore files.
		empty, err := os.MkdirTemp("", "squadls-")
		if err != nil {
			return false, err
		}
		defer os.RemoveAll(empty)
		if _, err := git.In(empty).Run(ctx, "", "init", "--quiet", "--bare", "--template="); err != nil {
			return false, err
		}
		g = g.Env("GIT_DIR="+empty, "GIT_WORK_TREE="+p.top)
	}
	name, _ := paths.Within(g.Dir, file)
	if _, untracked := g.Run(ctx, "", "ls-files", "--error-unmatch", "--", ":(literal)"+name); untracked == nil {
		return false, nil
	}
	_, unmatched := g.Run(ctx, name+"\x00", "check-ignore", "-z", "--stdin")
	return unmatched == nil || isJunk(name) || isCargoOutput(change.Folder(g.Dir), name), ctx.Err()
}
