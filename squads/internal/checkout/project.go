package checkout

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"

	"squadls/internal/paths"
)

// A project is the user's side of a checkout. Its paths are real ones.
type project struct {
	top       string
	workspace string

	// These are empty if the project is not in git.
	objects, exclude, shallow string // paths in its git directory
	objectFormat              string
	head                      string // also empty before the first commit
}

// locate finds the repository that workspace is part of, if any.
func locate(ctx context.Context, workspace string) (project, error) {
	if _, err := os.Stat(workspace); err != nil {
		return project{}, err
	}
	workspace = paths.Real(workspace)
	alone := project{top: workspace, workspace: workspace}
	user := git{dir: workspace}
	out, err := user.line(ctx, "", "rev-parse", "--path-format=absolute", "--show-toplevel",
		"--git-path", "objects", "--git-path", "info/exclude", "--git-path", "shallow",
		"--show-object-format", "--verify", "--quiet", "HEAD")
	if _, refused := errors.AsType[*exec.ExitError](err); err != nil && !refused {
		return project{}, err
	}
	lines := strings.Split(out, "\n")
	if err != nil {
		lines = append(lines, "") // There is no commit, or no repository.
	}
	if len(lines) != 6 {
		return alone, nil
	}
	p := project{
		top: paths.Real(lines[0]), workspace: workspace,
		objects: lines[1], exclude: lines[2], shallow: lines[3], objectFormat: lines[4], head: lines[5],
	}
	if p.top == workspace {
		return p, nil
	}
	// A repository of dotfiles encloses projects that are no part of it.
	home, _ := os.UserHomeDir()
	if _, inside := paths.Within(p.top, workspace); !inside || p.top == paths.Real(home) {
		return alone, nil
	}
	if _, err := user.run(ctx, "", "check-ignore", "--quiet", workspace); err == nil {
		return alone, nil
	}
	return p, nil
}
