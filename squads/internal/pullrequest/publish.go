// Package pullrequest offers a task's change on GitHub.
package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"squadls/internal/digest"
	"squadls/internal/fault"
	"squadls/squads"
	"squadls/squads/internal/change"
	"squadls/squads/internal/forge"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// Open pushes a branch that holds only the task's change, opens a draft pull request
// for it or updates the one it has, and posts the reviews. The pull request leaves draft only if
// the check passed and every veto holder approved this diff. The caller holds the lock on decisions.
func Open(ctx context.Context, s taskstore.Store, r tasks.Record, roster squads.Squad, now settings.Snapshot) (tasks.Record, error) {
	if r.State != tasks.Ready && r.State != tasks.Vetoed && r.State != tasks.Accepted {
		return r, r.Cannot("open a pull request for")
	}
	if r.Kind == tasks.OwnChanges {
		return r, fault.WrongState.Errorf("cannot open a pull request for task %s: it reviews your own work; commit and push that yourself", r.ID)
	}
	if r.Decision.Split {
		return r, fault.WrongState.Errorf("cannot open a pull request for task %s: you accepted part of it before a revision, so its diff is only the rest; accept that too, and push the whole yourself", r.ID)
	}
	if len(r.Result.Files) == 0 {
		return r, fault.WrongState.Errorf("cannot open a pull request for task %s: no files changed", r.ID)
	}
	if err := cmp.Or(r.HasResults(), os.MkdirAll(taskstore.Folder(s.Home, r.ID), 0o700)); err != nil {
		return r, err
	}
	p := publisher{store: s, task: r, whyDraft: whyDraft(r, roster), now: now, env: now.Models.WithoutKeys(os.Environ())}
	if err := p.prepare(ctx); err != nil {
		return r, fmt.Errorf("cannot open a pull request for task %s, and nothing was pushed: %w", r.ID, err)
	}
	if err := p.push(ctx); err != nil {
		return r, fmt.Errorf("cannot push task %s: %w", r.ID, err)
	}
	if err := p.present(ctx); err != nil {
		again := fault.Step{Commands: fmt.Sprintf(`"squadls task pr %s" goes on from here`, r.ID), Words: "opening it again goes on from here"}
		return r, fmt.Errorf("the branch %s is pushed, but its pull request is not up to date: %w\n(%w)", p.sent.Branch, err, again)
	}
	return p.task, nil
}

const publicationField store.Field[publication] = "publication"

// A publication is what has been sent of a task so far.
type publication struct {
	Base   forge.Base `json:"base"`
	Branch string     `json:"branch"`
	// Commits holds the digest of the diff in each commit made for the branch.
	Commits map[string]string `json:"commits"`
	// Posted is the digest of the diff and verdicts that were posted last.
	Posted string `json:"posted"`
}

// A publisher brings a task's branch and pull request up to date. It saves
// each step, so that another can go on after a failure.
type publisher struct {
	sent     publication
	store    taskstore.Store
	task     tasks.Record
	whyDraft string
	now      settings.Snapshot
	env      []string
	files    []change.File
	project  *forge.Project
	github   forge.GitHub
	pr       forge.PullRequest
	head     string // of the branch on the remote
}

// prepare learns how things stand, and changes nothing.
func (p *publisher) prepare(ctx context.Context) (err error) {
	if p.files, err = proposal.Files(ctx, p.store.DB.Read(), p.task.ID); err != nil {
		return err
	}
	if p.sent, err = publicationField.Get(ctx, p.store.DB.Read(), p.task.ID); err != nil {
		return err
	}
	if p.project, err = forge.Open(ctx, p.task.Workspace, p.env, p.sent.Base); err != nil {
		return err
	}
	if p.sent.Branch == "" {
		p.sent = publication{Base: p.project.Base, Branch: branchName(p.redacted()), Commits: map[string]string{}}
	}
	if p.github, err = p.project.GitHub(ctx); err != nil {
		return err
	}
	if p.pr, err = p.github.Find(ctx, p.sent.Branch); err != nil {
		return err
	}
	if p.pr.URL != "" && p.pr.State != "OPEN" {
		return fault.WrongState.Errorf("%s is %s; reopen it, or delegate anew", p.pr.URL, strings.ToLower(p.pr.State))
	}
	if p.head, err = p.project.Head(ctx, p.sent.Branch); err != nil {
		return err
	}
	if p.head != "" && p.sent.Commits[p.head] == "" {
		return fault.Conflict.Errorf("someone else has pushed to %s, and their work is never overwritten; carry on in that branch with git", p.sent.Branch)
	}
	return nil
}

// push puts the present diff on the branch, unless it is there.
func (p *publisher) push(ctx context.Context) (err error) {
	diff := digest.Of(p.files)
	if p.sent.Commits[p.head] == diff {
		return nil
	}
	in, err := proposal.InputField.Get(ctx, p.store.DB.Read(), p.task.ID)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(taskstore.Folder(p.store.Home, p.task.ID), "branch-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	commit, err := p.project.Commit(ctx, dir, p.files, in.Merge, commitMessage(p.redacted()))
	if err != nil {
		return err
	}
	if err := p.checkBranch(ctx, commit.Parent, in); err != nil {
		return err
	}
	// Work that is not approved must not be ready for review even for a moment.
	if p.pr.URL != "" && p.whyDraft != "" {
		if err := p.github.SetDraft(ctx, &p.pr, true); err != nil {
			return err
		}
	}
	// Saved first, so that the commit is known as ours however the push ends.
	p.sent.Commits[commit.ID] = diff
	if err := p.save(ctx); err != nil {
		return err
	}
	if err := commit.Push(ctx, p.sent.Branch, p.head); err != nil {
		return err
	}
	p.head = commit.ID
	return nil
}

// present opens the pull request if need be, posts the reviews, and promotes it if it may.
func (p *publisher) present(ctx context.Context) (err error) {
	if p.pr.URL == "" {
		if p.pr, err = p.github.CreateDraft(ctx, p.sent.Branch, title(p.redacted()), description(p.redacted())); err != nil {
			return err
		}
	}
	defer func() { err = errors.Join(err, p.save(ctx)) }()
	if version := digest.Of([]any{p.sent.Commits[p.head], p.task.Result.Reviews, p.whyDraft}); version != p.sent.Posted {
		if err := p.github.Comment(ctx, p.pr, reviewComment(p.redacted(), p.head, p.whyDraft)); err != nil {
			return err
		}
		p.sent.Posted = version
	}
	return p.github.SetDraft(ctx, &p.pr, p.whyDraft != "")
}

// save records what has happened on the remote, even if the caller has gone.
func (p *publisher) save(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	saved, err := p.store.Transact(ctx, p.task.ID, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		if p.pr.URL != "" {
			r.Decision.PullRequest = &tasks.PullRequest{URL: p.pr.URL, Draft: p.pr.Draft, Branch: p.sent.Branch}
			if p.pr.Draft {
				r.Decision.PullRequest.Reason = p.whyDraft
			}
		}
		return publicationField.Put(ctx, q, r.ID, p.sent)
	})
	p.task.Decision.PullRequest = saved.Decision.PullRequest
	return err
}
