package workdir

import (
	"context"
	"errors"
	"fmt"

	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/store"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools/confine"
)

// sourceOf says what a copy of a workspace holds.
func sourceOf(now settings.Snapshot, workspace, home string, in proposal.Input, env []string) checkout.Source {
	return checkout.Source{
		Workspace: workspace, Buffers: in.Files(), Include: in.Accepted, Copy: now.Tasks.Copy, Skip: home, Protected: now.Policy.Protector(),
		Check: now.Tasks.CheckCommand, Env: withoutSecrets(now, env),
	}
}

func (f *Folder) create(ctx context.Context) error {
	now, err := f.Settings()
	if err != nil {
		return err
	}
	record, err := f.task.Update(func(r *tasks.Record) { r.Activity = "copying the project" })
	if err != nil {
		return err
	}
	in, err := proposal.InputField.Get(ctx, f.task.Read(), record.ID)
	if err != nil {
		return err
	}
	if record, err = f.rescue(ctx, record); err != nil {
		return err
	}
	if f.Checkout, err = checkout.Create(ctx, f.dir, sourceOf(now, f.source.Workspace, f.source.Home, in, f.Env())); err != nil {
		return err
	}
	if from, to, departed := checkout.Departure(ctx, record.Workspace, record.Decision.Place, f.Checkout.Place); departed && f.task.Worker == "" {
		return fmt.Errorf("the project went from %s to %s before it was copied; a revision starts from it as it is then", from, to)
	}
	f.Opening = Opening{Start: f.Checkout.Base, Tree: f.Checkout.Base}
	if err := f.readConventions(ctx, now, record.Location); err != nil {
		return err
	}
	if record.Kind == tasks.Change {
		if err := f.dropComments(ctx, in); err != nil {
			return err
		}
		if err := f.carryOver(ctx, record, in); err != nil {
			return err
		}
	}
	return f.save(ctx)
}

func (f *Folder) save(ctx context.Context) error {
	checkpoint, err := f.checkpoint(ctx, f.Opening.Tree)
	if err != nil {
		return err
	}
	_, err = f.task.Transact(checkpoint, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		if f.Opening.Lost != "" {
			r.Log(tasks.RevisionEvent, "", "These changes of the earlier version conflict with your edits, and are to be redone:\n"+f.Opening.Lost)
		}
		r.Result.Tree, r.Attempt.Copied, r.Activity = string(f.Opening.Tree), true, "waiting for its turn"
		if f.task.Worker == "" { // A fleet's worker has not seen the user's own files.
			r.Result.Basis = tasks.Basis{Saved: f.Checkout.Saved, Tree: string(f.Checkout.Base)}
		}
		return folderField.Put(ctx, q, r.ID, storedFolder{f.Checkout, f.Opening})
	})
	return err
}

func (f *Folder) reopen(ctx context.Context, record tasks.Record) error {
	stored, err := folderField.Get(ctx, f.task.Read(), record.ID)
	if err != nil {
		return err
	}
	if f.Opening = stored.Opening; f.task.Worker != "" {
		return f.rebuild(ctx, record.Attempt)
	}
	f.Checkout = stored.Checkout.At(f.dir)
	// The last worker may have died during a command.
	if err := (confine.Box{Top: f.Checkout.Top, Dir: f.Checkout.Dir}).RestoreDir(); err != nil {
		return err
	}
	return errors.Join(f.Checkout.AbandonBuild(ctx, f.Opening.Tree), f.Checkout.EndVisit(ctx, checkout.Tree(record.Result.Tree)))
}

func (f *Folder) useProject(ctx context.Context, record tasks.Record) error {
	f.Checkout = checkout.Checkout{Dir: record.Workspace, Top: record.Workspace}
	now, _ := f.Settings() // A broken config comes with the default policy.
	return f.readConventions(ctx, now, record.Location)
}

func (f *Folder) dropComments(ctx context.Context, in proposal.Input) (err error) {
	for _, comment := range in.Comments {
		present, err := f.Checkout.Folder().Read(comment.Path)
		if err == nil {
			err = f.Checkout.Write(comment.Path, in.WithoutComments(comment.Path, present))
		}
		if err != nil {
			return err
		}
	}
	if len(in.Comments) > 0 {
		f.Opening.Start, err = f.Checkout.Snapshot(ctx)
		f.Opening.Tree = f.Opening.Start
	}
	return err
}
