package tasks

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
	"squadls/squads/internal/forge"
	"squadls/squads/internal/store"
)

// OpenPullRequest pushes a branch that holds only the task's change, opens a
// draft pull request for it or updates the one it has, and posts the reviews.
// The pull request leaves draft only if the check passed and every veto holder
// approved this diff.
func (c *Client) OpenPullRequest(ctx context.Context, id string) (Task, error) {
	return c.decide(ctx, id, func(l ledger, r record) (Task, error) {
		if r.State != Ready && r.State != Vetoed && r.State != Accepted {
			return Task{}, r.cannot("open a pull request for")
		}
		if r.OwnChanges {
			return Task{}, fault.WrongState.Errorf("cannot open a pull request for task %s: it reviews your own work; commit and push that yourself", r.ID)
		}
		if r.Split {
			return Task{}, fault.WrongState.Errorf("cannot open a pull request for task %s: you accepted part of it before a revision, so its diff is only the rest; accept that too, and push the whole yourself", r.ID)
		}
		if len(r.Files) == 0 {
			return Task{}, fault.WrongState.Errorf("cannot open a pull request for task %s: no files changed", r.ID)
		}
		setup, err := c.options.Current(r.Root)
		if err = cmp.Or(r.hasResults(), err, os.MkdirAll(taskFolder(l.home, r.ID), 0o700)); err != nil {
			return Task{}, err
		}
		p := publisher{ledger: l, task: r, setup: setup, env: setup.WithoutKeys(os.Environ())}
		if err := p.prepare(ctx); err != nil {
			return Task{}, fmt.Errorf("cannot open a pull request for task %s, and nothing was pushed: %w", r.ID, err)
		}
		if err := p.push(ctx); err != nil {
			return Task{}, fmt.Errorf("cannot push task %s: %w", r.ID, err)
		}
		if err := p.present(ctx); err != nil {
			again := fault.Step{Commands: fmt.Sprintf(`"squadls task pr %s" goes on from here`, r.ID), Words: "opening it again goes on from here"}
			return Task{}, fmt.Errorf("the branch %s is pushed, but its pull request is not up to date: %w\n(%w)", p.Branch, err, again)
		}
		return p.task.public(), nil
	})
}

const publicationAttachment = "publication"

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
	publication
	ledger  ledger
	task    record
	setup   Setup
	env     []string
	files   []change.File
	project *forge.Project
	github  forge.GitHub
	pr      forge.PullRequest
	head    string // of the branch on the remote
}

// prepare learns how things stand, and changes nothing.
func (p *publisher) prepare(ctx context.Context) (err error) {
	if p.files, err = p.ledger.changes(ctx, p.task.ID); err != nil {
		return err
	}
	if p.publication, err = store.Attachment[publication](ctx, p.ledger.Read(), p.task.ID, publicationAttachment); err != nil {
		return err
	}
	if p.project, err = forge.Open(ctx, p.task.Root, p.env, p.Base); err != nil {
		return err
	}
	if p.Branch == "" {
		p.publication = publication{Base: p.project.Base, Branch: p.told().branchName(), Commits: map[string]string{}}
	}
	if p.github, err = p.project.GitHub(ctx); err != nil {
		return err
	}
	if p.pr, err = p.github.Find(ctx, p.Branch); err != nil {
		return err
	}
	if p.pr.URL != "" && p.pr.State != "OPEN" {
		return fault.WrongState.Errorf("%s is %s; reopen it, or delegate anew", p.pr.URL, strings.ToLower(p.pr.State))
	}
	if p.head, err = p.project.Head(ctx, p.Branch); err != nil {
		return err
	}
	if p.head != "" && p.Commits[p.head] == "" {
		return fault.Conflict.Errorf("someone else has pushed to %s, and their work is never overwritten; carry on in that branch with git", p.Branch)
	}
	return nil
}

// push puts the present diff on the branch, unless it is there.
func (p *publisher) push(ctx context.Context) (err error) {
	diff := digest(p.files)
	if p.Commits[p.head] == diff {
		return nil
	}
	in, err := store.Attachment[input](ctx, p.ledger.Read(), p.task.ID, inputAttachment)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(taskFolder(p.ledger.home, p.task.ID), "branch-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	commit, err := p.project.Commit(ctx, dir, p.files, in.merge, p.told().commitMessage())
	if err != nil {
		return err
	}
	if err := p.rehearse(ctx, dir, commit.Parent, in); err != nil {
		return err
	}
	// Work that is not approved must not be ready for review even for a moment.
	if p.pr.URL != "" && p.task.whyDraft() != "" {
		if err := p.github.SetDraft(ctx, &p.pr, true); err != nil {
			return err
		}
	}
	// Saved first, so that the commit is known as ours however the push ends.
	p.Commits[commit.ID] = diff
	if err := p.save(ctx); err != nil {
		return err
	}
	if err := commit.Push(ctx, p.Branch, p.head); err != nil {
		return err
	}
	p.head = commit.ID
	return nil
}

// present opens the pull request if need be, posts the reviews, and promotes it if it may.
func (p *publisher) present(ctx context.Context) (err error) {
	if p.pr.URL == "" {
		if p.pr, err = p.github.CreateDraft(ctx, p.Branch, p.told().title(), p.told().description()); err != nil {
			return err
		}
	}
	defer func() { err = errors.Join(err, p.save(ctx)) }()
	if version := digest([]any{p.Commits[p.head], p.task.Reviews, p.task.whyDraft()}); version != p.Posted {
		if err := p.github.Comment(ctx, p.pr, p.told().reviewComment(p.head)); err != nil {
			return err
		}
		p.Posted = version
	}
	return p.github.SetDraft(ctx, &p.pr, p.task.whyDraft() != "")
}

// save records what has happened on the remote, even if the caller has gone.
func (p *publisher) save(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	saved, err := p.ledger.transact(ctx, p.task.ID, func(q store.Queries, r *record) error {
		if p.pr.URL != "" {
			r.PullRequest = &PullRequest{URL: p.pr.URL, Draft: p.pr.Draft, Branch: p.Branch}
			if p.pr.Draft {
				r.PullRequest.Reason = p.task.whyDraft()
			}
		}
		return q.Attach(ctx, r.ID, publicationAttachment, p.publication)
	})
	p.task.PullRequest = saved.PullRequest
	return err
}

func digest(plainData any) string {
	encoded, _ := json.Marshal(plainData) // Plain data always encodes.
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}
