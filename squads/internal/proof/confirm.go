package proof

import (
	"context"
	"slices"
)

// A failure can be chance, or come from runs that shared a port or a database. So none
// blames the author until it has been seen again, in a run that had the machine to itself.

// confirm runs again each version whose results decide something, and may be wrong.
func (p *Prover) confirm(ctx context.Context, c *comparison) error {
	for _, step := range []func(context.Context, *comparison) error{
		p.confirmBase, p.goPastRedTests, p.confirmChange, p.confirmUsersTests, p.confirmNewTests, p.confirmFixed,
	} {
		c.followMoves()
		if err := step(ctx, c); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// rerun adds a run in the change's own folder, which has all that the author has installed.
func (p *Prover) rerun(ctx context.Context, earlier *observed, v Version) (*observed, error) {
	run, err := p.tester.Run(ctx, v)
	return earlier.with(observe(run)), err
}

func (p *Prover) confirmBase(ctx context.Context, c *comparison) (err error) {
	if c.base.isRecalled && !c.isClean() { // The author is not to blame for what has happened to the machine since.
		recalled := c.base
		if c.base = p.base.second(); c.base.isGreen() {
			c.base = c.base.with(recalled)
		}
	}
	switch {
	case c.base.isDoubtful():
		c.base, err = p.rerun(ctx, c.base, p.limit.version(Base, nil, true))
		p.base.firstRun.Store(c.base) // Later versions of the change need not repeat that.
	case c.base.hasRedTests() || len(c.fixedSinceBase()) > 0 || c.mayBeRenamed():
		c.base = c.base.with(p.base.second())
	}
	return err
}

// goPastRedTests looks behind a test that was red already, which may have stopped the check before its other stages.
func (p *Prover) goPastRedTests(ctx context.Context, c *comparison) error {
	if c.goesOn || !c.base.hasRedTests() || !c.change.hasRedTests() {
		return nil
	}
	base := c.base
	*c = comparison{command: c.command, parts: c.parts, goesOn: true, moves: c.moves}
	err := p.runAtOnce(ctx, c)
	c.base = base
	return err
}

func (p *Prover) confirmChange(ctx context.Context, c *comparison) (err error) {
	if len(c.broken()) > 0 && len(c.newlyUnbuilt()) == 0 && !c.change.run.Outcome.TimedOut {
		c.change, err = p.rerun(ctx, c.change, theChange(c.goesOn))
	}
	return err
}

func (p *Prover) confirmUsersTests(ctx context.Context, c *comparison) (err error) {
	r := c.usersTests
	if r != nil && len(c.broken()) == 0 && (r.isDoubtful() || len(c.rewritten()) > 0 && len(r.unbuilt) == 0) {
		c.usersTests, err = p.rerun(ctx, r, p.limit.version(UsersTests, c.parts.code, c.goesOn))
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
		c.newTests, err = p.rerun(ctx, r, p.limit.version(NewTests, c.parts.tests, c.goesOn))
	}
	return err
}

// confirmFixed keeps what the author has built or installed, and the user will not get, from passing for the fix.
func (p *Prover) confirmFixed(ctx context.Context, c *comparison) error {
	fixed, _ := c.fixed()
	if c.diffAlone == nil && len(fixed) > 0 && len(c.broken()) == 0 && (c.change.run.HasLeftovers || len(c.fixedSinceBase()) > 0) {
		c.diffAlone = aside(ctx, p.tester, p.limit.version(DiffAlone, c.parts.all, c.goesOn))
	}
	return nil
}
