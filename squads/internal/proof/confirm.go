package proof

import (
	"context"
	"slices"
)

// A failure can be chance, or come from runs that shared a port or a database. So none blames the
// author, or proves the change, until it has been seen again in a run that had the machine to itself.

// confirm runs again each version whose failures decide something.
func (p *Prover) confirm(ctx context.Context, c *comparison) error {
	for _, step := range []func(context.Context, *comparison) error{p.confirmBase, p.confirmChange, p.confirmUsersTests, p.confirmNewTests} {
		if err := step(ctx, c); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// rerun adds a run in the change's own folder, which has all that the author has installed.
func (p *Prover) rerun(ctx context.Context, earlier *results, v Version) (*results, error) {
	run, err := p.tester.Run(ctx, v)
	return earlier.with(resultsOf(run)), err
}

func (p *Prover) confirmBase(ctx context.Context, c *comparison) (err error) {
	if c.base.isDoubtful() {
		c.base, err = p.rerun(ctx, c.base, p.base.version)
		p.base.once = c.base // Later versions of the change need not repeat that.
	} else if c.base.isRecalled && !c.isClean() {
		return p.replaceRecalled(ctx, c)
	}
	if err == nil && (len(c.fixedSinceBase()) > 0 || c.mayBeRenamed()) {
		c.base = c.base.with(p.base.second())
	}
	return err
}

// replaceRecalled keeps the author from being blamed for what has happened to the machine since.
func (p *Prover) replaceRecalled(ctx context.Context, c *comparison) error {
	fresh := p.base.second()
	if c.base = fresh; fresh.isGreen() {
		c.base = fresh.with(p.base.once)
	}
	return p.confirmBase(ctx, c)
}

func (p *Prover) confirmChange(ctx context.Context, c *comparison) (err error) {
	if len(c.broken()) > 0 && len(c.newlyUnbuilt()) == 0 && !c.change.run.Outcome.TimedOut {
		c.change, err = p.rerun(ctx, c.change, theChange)
	}
	return err
}

func (p *Prover) confirmUsersTests(ctx context.Context, c *comparison) (err error) {
	if r := c.usersTests; r != nil && len(c.broken()) == 0 && (r.isDoubtful() || len(c.rewritten()) > 0 && len(r.unbuilt) == 0) {
		c.usersTests, err = p.rerun(ctx, r, p.limit.version(UsersTests, c.parts.code))
	}
	return err
}

// confirmNewTests spares the usual case a run: a test that the change has written fails, and no other run was disturbed.
func (p *Prover) confirmNewTests(ctx context.Context, c *comparison) (err error) {
	r := c.newTests
	if r == nil || len(c.broken()) > 0 {
		return nil
	}
	isUntouched := func(t test) bool { return c.base.status(t) == passed && len(c.parts.holding(t)) == 0 }
	if r.isDoubtful() || !r.isGreen() && len(c.flaky()) > 0 || slices.ContainsFunc(r.having(failed), isUntouched) {
		c.newTests, err = p.rerun(ctx, r, p.limit.version(NewTests, c.parts.tests))
	}
	return err
}
