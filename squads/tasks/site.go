package tasks

import (
	"context"
	"fmt"
	"path"

	"squadls/internal/paths"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
)

// A site is where a run works, and the terms that hold for the whole of it.
type site struct {
	Checkout checkout.Checkout `json:"checkout"`
	// Start is the user's project less the comments that requests were written
	// in. A run that ends there has changed nothing.
	Start checkout.Tree `json:"start"`
	// Opening is Start with the work of earlier runs.
	Opening checkout.Tree `json:"opening"`
	// Lost is the patch of earlier work that clashed with the user's edits.
	Lost      string     `json:"lost,omitzero"`
	LostParts []lostPart `json:"lostParts,omitzero"`
	// Tooling is known once the site has been set up.
	Tooling tooling `json:"tooling"`
	// Conventions are read before any agent could rewrite them for its reviewers.
	Conventions  []agent.Convention `json:"conventions,omitzero"`
	OwnChanges   bool               `json:"ownChanges,omitzero"`
	Conversation bool               `json:"conversation,omitzero"`
	MaxRevisions int                `json:"maxRevisions"`
}

// checkOut copies the project as the user sees it, and puts the work of earlier
// runs on top. It comes before the wait for a slot, since the user moves on.
func (r *run) checkOut(ctx context.Context) (s site, err error) {
	setup, err := r.setup()
	if err != nil {
		return s, err
	}
	task, err := r.record(ctx)
	if err != nil {
		return s, err
	}
	if task.Conversation {
		return conversationSite(task)
	}
	in, err := store.Attachment[input](ctx, r.ledger.Read(), r.Task, inputAttachment)
	if err != nil {
		return s, err
	}
	if err := r.checkouts.Acquire(ctx, 1); err != nil {
		return s, err
	}
	defer r.checkouts.Release(1)
	if _, err := r.update(ctx, func(task *record) { task.Activity = "copying the project" }); err != nil {
		return s, err
	}

	if task, err = r.rescue(ctx, task); err != nil {
		return s, err
	}
	if s.Checkout, err = checkout.Create(ctx, r.folder(), setup.source(r.workspace(), r.options.Home, in.files())); err != nil {
		return s, err
	}
	if from, to, departed := task.Place.Departure(ctx, task.Root, s.Checkout.Place); departed && r.name == "" {
		return s, fmt.Errorf("the project went from %s to %s before it was copied; a revision starts from it as it is then", from, to)
	}
	if s.Conventions, err = conventionsFor(s.Checkout, task.Location); err != nil {
		return s, err
	}
	s.MaxRevisions = setup.MaxRevisions
	if s.OwnChanges = task.OwnChanges; s.OwnChanges {
		return s, r.opened(ctx, s, s.Checkout.Base)
	}
	if err := s.dropComments(ctx, in); err != nil {
		return s, err
	}
	if err := r.carryOver(ctx, &s, task, in); err != nil {
		return s, err
	}
	return s, r.opened(ctx, s, s.Opening)
}

func (r *run) opened(ctx context.Context, s site, tree checkout.Tree) error {
	checkpoint, err := r.checkpoint(ctx, s, tree)
	if err != nil {
		return err
	}
	_, err = r.transact(ctx, func(q store.Queries, task *record) error {
		if s.Lost != "" && task.Copied < task.Run {
			task.log("revision", "", "These changes of the earlier version conflict with your edits, and are to be redone:\n"+s.Lost)
		}
		task.Tree, task.Copied, task.Activity = tree, task.Run, "waiting for its turn"
		return checkpoint(q, task)
	})
	return err
}

// here returns a site as it is on this machine, which may not be where it was made.
func (r *run) here(s site) site {
	project := s.Checkout.Project
	if r.name != "" {
		project = r.lodgingFolder()
	}
	if !s.Conversation {
		s.Checkout = s.Checkout.At(r.folder(), project)
	}
	return s
}

func conventionsFor(c checkout.Checkout, location *Location) ([]agent.Convention, error) {
	folder, _ := paths.Within(c.Top, c.Dir)
	if location != nil {
		folder = path.Join(folder, path.Dir(location.Path))
	}
	return agent.Conventions(c.Top, folder)
}

func (s *site) dropComments(ctx context.Context, in input) (err error) {
	s.Start = s.Checkout.Base
	for _, comment := range in.Comments {
		present, err := s.Checkout.Folder().Read(comment.Path)
		if err == nil {
			err = s.Checkout.Write(comment.Path, in.withoutComments(comment.Path, present))
		}
		if err != nil {
			return err
		}
	}
	if len(in.Comments) > 0 {
		s.Start, err = s.Checkout.Snapshot(ctx)
	}
	return err
}
