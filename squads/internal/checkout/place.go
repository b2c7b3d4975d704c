package checkout

import (
	"context"
	"os"
	"strings"
	"time"

	"squadls/internal/git"
	"squadls/squads/internal/change"
	"squadls/squads/tasks"
)

// Locate returns the place that a workspace is at now.
func Locate(ctx context.Context, workspace string) (place tasks.Place, err error) {
	p, err := locate(ctx, workspace)
	if err != nil || p.objects == "" {
		return place, err
	}
	if info, err := os.Stat(p.description); err == nil {
		place.Cloned = info.ModTime()
	}
	place.Commit = p.head
	// HEAD's file saves starting git again, unless the refs are in a table.
	head, _ := os.ReadFile(p.headFile)
	ref, attached := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: ")
	if strings.HasSuffix(ref, "/.invalid") {
		ref, _ = git.In(p.top).Line(ctx, "", "symbolic-ref", "--quiet", "HEAD") // It fails if HEAD is detached.
	}
	if attached {
		place.Branch = change.Name(strings.TrimPrefix(ref, "refs/heads/"))
	}
	return place, ctx.Err()
}

// Departure describes a place and the present one, if the workspace has left the first for the
// second. New commits are no departure, and neither is renaming the branch or putting a project into git.
func Departure(ctx context.Context, workspace string, p, now tasks.Place) (from, to string, departed bool) {
	g := git.In(workspace)
	known := func(args ...string) bool {
		_, err := g.Run(ctx, "", args...)
		return err == nil
	}
	switch {
	case p.Branch == "" && p.Commit == "":
		return "", "", false
	case !p.Cloned.Equal(now.Cloned) || p.Cloned.IsZero() && p.Commit != "" && !known("cat-file", "-e", p.Commit):
		return branchOf(p) + cloneOf(p, "the"), branchOf(now) + cloneOf(now, "another"), true
	case p.Branch == "" && now.Branch == "":
		return branchOf(p), branchOf(now), !known("merge-base", "--is-ancestor", p.Commit, "HEAD")
	}
	return branchOf(p), branchOf(now), p.Branch != now.Branch && !renamed(ctx, g, p, now)
}

// renamed reports whether a place's branch is gone because it has become the present one.
func renamed(ctx context.Context, g git.Runner, p, now tasks.Place) bool {
	if p.Branch == "" || now.Branch == "" {
		return false
	}
	old := "refs/heads/" + p.Branch
	if _, missing := g.Run(ctx, "", "show-ref", "--quiet", "--verify", old); missing == nil {
		return false
	}
	if p.Commit == "" { // Before its first commit a branch is only a name, and has no reflog.
		return true
	}
	reflog, _ := g.Line(ctx, "", "log", "--walk-reflogs", "--format=%gs", "refs/heads/"+now.Branch, "--") // With none, there is no telling.
	return strings.Contains(reflog, "renamed "+old+" to ")
}

func branchOf(p tasks.Place) string {
	switch {
	case p.Branch != "":
		return "branch " + p.Branch
	case p.Commit != "":
		return "commit " + p.Commit[:8]
	}
	return "no branch"
}

func cloneOf(p tasks.Place, which string) string {
	switch {
	case p == tasks.Place{}:
		return ", outside git"
	case p.Cloned.IsZero():
		return " of " + which + " clone"
	}
	return " of " + which + " clone, made " + p.Cloned.Local().Format(time.DateTime)
}

// CommittedSince returns the workspace's files that differ between the place's commit and HEAD.
func CommittedSince(ctx context.Context, workspace string, p, now tasks.Place) (map[string]bool, error) {
	if now.Commit == "" || now.Commit == p.Commit {
		return nil, nil
	}
	g := git.In(workspace)
	names, err := g.Records(ctx, "diff-tree", "-r", "-z", "--name-only", "--relative", p.Commit, now.Commit, "--")
	if err != nil { // There was no commit then, or it is gone.
		names, err = g.Records(ctx, "ls-tree", "-r", "-z", "--name-only", now.Commit)
	}
	committed := map[string]bool{}
	for _, name := range names {
		committed[name] = true
	}
	return committed, err
}
