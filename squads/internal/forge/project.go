package forge

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/paths"
)

// A Project is the user's repository, and the remote that it publishes to.
type Project struct {
	Base Base

	git                   program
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
func Open(ctx context.Context, workspace string, env []string, base Base) (*Project, error) {
	git, err := userGit(ctx, workspace, env)
	if err != nil {
		return nil, err
	}
	facts := strings.Split(git.ask(ctx, "rev-parse", "--path-format=absolute",
		"--show-toplevel", "--show-prefix", "--git-path", "objects", "--show-object-format"), "\n")
	if len(facts) != 4 || facts[1] != "" && merelyEncloses(ctx, git, facts[0]) {
		return nil, fault.Invalid.Errorf("%s is not in a git repository; clone the project from GitHub and delegate there", workspace)
	}
	git.dir = facts[0]
	p := &Project{Base: base, git: git, prefix: facts[1], objects: facts[2], objectFormat: facts[3]}
	if base == (Base{}) {
		if p.Base, err = findBase(ctx, git); err != nil {
			return nil, err
		}
	}
	p.pushURL, err = git.line(ctx, "", "remote", "get-url", "--push", "--", p.Base.Remote)
	return p, err
}

// merelyEncloses reports whether the workspace is no part of the repository at
// top, as with a repository of dotfiles.
func merelyEncloses(ctx context.Context, git program, top string) bool {
	home, _ := os.UserHomeDir()
	return paths.Real(top) == paths.Real(home) || git.ask(ctx, "check-ignore", git.dir) != ""
}

func findBase(ctx context.Context, git program) (Base, error) {
	remotes := strings.Fields(git.ask(ctx, "remote"))
	if len(remotes) == 0 {
		return Base{}, fault.Invalid.Errorf(`the project has no GitHub remote; add one with "git remote add origin URL", and push to it`)
	}
	remote := remotes[max(0, slices.Index(remotes, "origin"))]
	if current := git.ask(ctx, "symbolic-ref", "--quiet", "HEAD"); current != "" {
		upstream := strings.Fields(git.ask(ctx, "for-each-ref", "--format=%(upstream:remotename) %(upstream:remoteref) %(upstream)", current))
		if len(upstream) == 3 && slices.Contains(remotes, upstream[0]) {
			remote = upstream[0]
			if git.ask(ctx, "rev-parse", "--verify", "--quiet", upstream[2]) != "" {
				return Base{Remote: remote, Branch: strings.TrimPrefix(upstream[1], "refs/heads/"), Ref: upstream[2]}, nil
			}
		}
	}
	tracking := "refs/remotes/" + remote + "/"
	ref := git.ask(ctx, "symbolic-ref", "--quiet", tracking+"HEAD")
	if ref == "" {
		return Base{}, fault.Invalid.Errorf(`the current branch has no upstream, and the default branch of %s is not known; run "git fetch %[1]s" and "git remote set-head %[1]s --auto"`, remote)
	}
	return Base{Remote: remote, Branch: strings.TrimPrefix(ref, tracking), Ref: ref}, nil
}

// Head returns the commit that a branch has on the remote now, or "" if there
// is no such branch.
func (p *Project) Head(ctx context.Context, branch string) (string, error) {
	ref := "refs/heads/" + branch
	listing, err := p.git.line(ctx, "", "ls-remote", "--", p.pushURL, ref)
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
