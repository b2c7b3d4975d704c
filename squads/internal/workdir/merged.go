package workdir

import (
	"context"
	"errors"
	"slices"

	"squadls/internal/process"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proof"
)

// Saved returns a fingerprint of the user's saved files; see [checkout.Saved].
func (o Origin) Saved(ctx context.Context) (string, error) {
	return checkout.Saved(ctx, sourceOf(o.Settings, o.Workspace, o.Home, o.Input, o.Env))
}

// A Copy is the user's project as it is now, in which a stored change can be proved again. It must be released.
type Copy struct {
	memory
	origin Origin
	fork   *fork
}

// Copy takes a folder of the pool.
func (o Origin) Copy(ctx context.Context) (*Copy, error) {
	k, err := o.copy(ctx, firstFork)
	return &Copy{origin: o, fork: k}, err
}

// Checkout returns the copy's files, for the change to be merged into.
func (c *Copy) Checkout() checkout.Checkout { return c.fork.checkout }

// Release gives the folder back.
func (c *Copy) Release(ctx context.Context) { c.fork.release(ctx) }

// Prove judges what has been changed in the copy.
func (c *Copy) Prove(ctx context.Context) (Tooling, proof.Result, error) {
	k := c.fork
	files, err := c.provide(ctx)
	if err != nil || !k.tooling.CanProve() {
		return k.tooling, proof.Result{Inconclusive: true}, err
	}
	c.memory = c.origin.memory(k.checkout.Base, k.tooling.Check)
	prover := proof.New(ctx, c, k.tooling.Check)
	defer prover.Close()
	result, err := prover.Prove(ctx, files)
	return k.tooling, result, err
}

func (c *Copy) provide(ctx context.Context) (files []change.File, err error) {
	k := c.fork
	if k.tree, err = k.checkout.Snapshot(ctx); err != nil {
		return nil, err
	}
	files, excess, err := k.checkout.Changes(ctx, k.tree)
	if err = errors.Join(err, excess.Err()); err != nil {
		return nil, err
	}
	// What the author installed went with their folder. Other stacks download what a manifest names.
	plan := k.checkout.Plan
	k.lacksDependencies = len(plan.Needs.Installed)+len(plan.Python) > 0 && slices.ContainsFunc(files, func(f change.File) bool {
		return slices.Contains(plan.Inputs, k.checkout.FromTop(f.Path))
	})
	k.provision, err = provide(ctx, c.origin.Settings.Tasks, k.checkout, k.tree, k.box, func(script string) (process.Outcome, error) { return run(ctx, k.box, script) })
	if err == nil && dependenciesIn(k.checkout, files) != "" {
		var outcome process.Outcome
		outcome, err = install(ctx, k.checkout, k.tree, k.box)
		k.lacksDependencies = !outcome.OK()
	}
	return files, err
}

// RunAside makes a Copy a [proof.Tester].
func (c *Copy) RunAside(ctx context.Context, v proof.Version) (proof.Run, error) {
	return c.origin.runAside(ctx, c.fork.checkout, c.fork.tooling.Check, v)
}

// Run makes a Copy a [proof.Tester].
func (c *Copy) Run(ctx context.Context, v proof.Version) (r proof.Run, err error) {
	k := c.fork
	if v.Kind != proof.Change {
		return c.RunAside(ctx, v) // This folder has nothing that another lacks.
	}
	if err := errors.Join(k.checkout.Restore(ctx, k.tree), k.checkout.OutdateOutput(ctx, k.tree)); err != nil {
		return r, err
	}
	return k.runTests(ctx, c.origin, k.tooling.Check, v)
}
