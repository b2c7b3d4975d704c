// Package forge publishes a change: as a branch, with git, and as a pull
// request, with gh. It writes nothing in the user's folder or git directory.
package forge

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"squadls/internal/fault"
	"squadls/internal/git"
	"squadls/internal/paths"
)

// patience bounds one command, most of all a push.
const patience = 5 * time.Minute

// A Project is the user's repository, and the remote that it publishes to.
type Project struct {
	Base Base

	git                   git.Runner
	env                   []string
	prefix                string // the workspace's path in the repository
	objects, objectFormat string
	pushURL               string
}

// A Base is the branch that a pull request asks to be merged into.
type Base struct {
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	Ref    string `json:"ref"` // where the user's last fetch put it
}

func (b Base) String() string { return b.Remote + "/" + b.Branch }

// Open finds the repository of a workspace. Commands get the environment env.
// A zero base stands for the current branch's upstream, or else the remote's
// default branch.
func Open(ctx context.Context, workspace string, env []string, base Base) (_ *Project, err error) {
	user := git.New(workspace, env).Unattended().Config("core.splitIndex=false", "core.sparseCheckout=false", "core.safecrlf=false", "user.useConfigOnly=true")
	user.Timeout = patience
	if _, err := exec.LookPath("git"); err != nil {
		return nil, fmt.Errorf("cannot run git, which has to be on the PATH: %w", err)
	}
	facts := strings.Split(user.Ask(ctx, "rev-parse", "--path-format=absolute",
		"--show-toplevel", "--show-prefix", "--git-path", "objects", "--show-object-format"), "\n")
	if len(facts) != 4 || facts[1] != "" && merelyEncloses(ctx, user, facts[0]) {
		return nil, fault.Invalid.Errorf("%s is not in a git repository; clone the project from GitHub and delegate there", workspace)
	}
	user.Dir = facts[0]
	p := &Project{Base: base, git: user, env: env, prefix: facts[1], objects: facts[2], objectFormat: facts[3]}
	if base == (Base{}) {
		if p.Base, err = findBase(ctx, user); err != nil {
			return nil, err
		}
	}
	p.pushURL, err = user.Line(ctx, "", "remote", "get-url", "--push", "--", p.Base.Remote)
	return p, err
}

// merelyEncloses reports whether the workspace is no part of the repository at
// top, as with a repository of dotfiles.
func merelyEncloses(ctx context.Context, user git.Runner, top string) bool {
	home, _ := os.UserHomeDir()
	return paths.Real(top) == paths.Real(home) || user.Ask(ctx, "check-ignore", user.Dir) != ""
}

func findBase(ctx context.Context, user git.Runner) (Base, error) {
	remotes := strings.Fields(user.Ask(ctx, "remote"))
	if len(remotes) == 0 {
		return Base{}, fault.Invalid.Errorf(`the project has no GitHub remote; add one with "git remote add origin URL", and push to it`)
	}
	remote := remotes[max(0, slices.Index(remotes, "origin"))]
	if current := user.Ask(ctx, "symbolic-ref", "--quiet", "HEAD"); current != "" {
		upstream := strings.Fields(user.Ask(ctx, "for-each-ref", "--format=%(upstream:remotename) %(upstream:remoteref) %(upstream)", current))
		if len(upstream) == 3 && slices.Contains(remotes, upstream[0]) {
			remote = upstream[0]
			if user.Ask(ctx, "rev-parse", "--verify", "--quiet", upstream[2]) != "" {
				return Base{Remote: remote, Branch: strings.TrimPrefix(upstream[1], "refs/heads/"), Ref: upstream[2]}, nil
			}
		}
	}
	tracking := "refs/remotes/" + remote + "/"
	ref := user.Ask(ctx, "symbolic-ref", "--quiet", tracking+"HEAD")
	if ref == "" {
		return Base{}, fault.Invalid.Errorf(`the current branch has no upstream, and the default branch of %s is not known; run "git fetch %[1]s" and "git remote set-head %[1]s --auto"`, remote)
	}
	return Base{Remote: remote, Branch: strings.TrimPrefix(ref, tracking), Ref: ref}, nil
}

// Head returns the commit that a branch has on the remote now, or "" if there
// is no such branch.
func (p *Project) Head(ctx context.Context, branch string) (string, error) {
	ref := "refs/heads/" + branch
	listing, err := p.git.Line(ctx, "", "ls-remote", "--", p.pushURL, ref)
	if err != nil {
		return "", fmt.Errorf(`cannot reach the remote %s (check that "git push" works without a prompt): %w`, p.Base.Remote, err)
	}
	for line := range strings.SplitSeq(listing, "\n") {
		if id, found := strings.CutSuffix(line, "\t"+ref); found {
			return id, nil
		}
	}
	return "", nil
}
