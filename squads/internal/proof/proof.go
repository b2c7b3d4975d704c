// Package proof finds out what a project's tests say of a change. It has the check run on up to
// four versions of the project, and compares them test by test:
//
//	the base                      what passed before
//	the change                    what passes now
//	the base, with the new tests  which of them need the change
//	the change, with the user's   what it would break, had it left the tests alone
package proof

import (
	"context"
	"time"

	"github.com/sourcegraph/conc"

	"squadls/internal/process"
	"squadls/squads/internal/change"
	"squadls/squads/internal/testreport"
	"squadls/squads/tasks"
)

// A Tester runs the check on versions of one project.
type Tester interface {
	// Run uses the folder that the change was made in, and so must run alone.
	Run(ctx context.Context, v Version) (Run, error)
	// RunAside uses a copy of its own.
	RunAside(ctx context.Context, v Version) (Run, error)
	// Recall returns the run of the base that Remember was given, in any task, if there is one.
	Recall() (Run, bool)
	Remember(base Run)
}

// A Version is the base with some files changed.
type Version struct {
	Kind  VersionKind
	Files []change.File
	// GoesOn keeps a red test from stopping the check; see [testreport.Recorder.GoOn].
	GoesOn bool
	// Bound returns the context for the check itself, once its folder is ready.
	Bound func(context.Context) (context.Context, context.CancelFunc)
}

// A VersionKind says which version it is, in words that follow the check's command.
type VersionKind string

// The versions that are compared.
const (
	Change      VersionKind = ""
	Base        VersionKind = " (without the change)"
	NewTests    VersionKind = " (the change's tests, on your code)"
	UsersTests  VersionKind = " (your tests, on the changed code)"
	OthersTests VersionKind = " (another attempt's tests, on this one's code)"
	DiffAlone   VersionKind = " (the change, in a fresh copy)"
)

// A Run is one run of the check.
type Run struct {
	Outcome process.Outcome   `json:"outcome"`
	Report  testreport.Report `json:"report"`
	Took    time.Duration     `json:"took"`
	// Doubtful is set if a failure may be its copy's, which lacked a new dependency or the user's consent.
	Doubtful bool `json:"doubtful,omitzero"`
	// HasLeftovers is set if its folder has files of the author's that are not in the diff.
	HasLeftovers bool `json:"-"`
}

// A Result is a proof, with what authors and reviewers need to act on it.
type Result struct {
	Proof tasks.Proof
	// Outcome is the check's, on the change.
	Outcome process.Outcome
	// Failures says why the first broken or changed tests fail, and BaseFailures why the base's do.
	Failures, BaseFailures string
	// Inconclusive is set if the check fails for what may be no fault of the change.
	Inconclusive bool
	// LacksTest is set if code has changed whose tests can be told apart, and none needs the change.
	LacksTest bool

	comparison comparison
	fixed      []test
}

// A Prover judges changes to one base. It must be closed.
type Prover struct {
	tester  Tester
	command string
	limit   *limit
	base    *baseRuns
}

// New returns a prover that has not run anything yet. What it runs in the background ends with ctx.
func New(ctx context.Context, tester Tester, command string) *Prover {
	limit := newLimit()
	return &Prover{tester: tester, command: command, limit: limit, base: newBaseRuns(ctx, tester, limit)}
}

// Start runs the check on the base meanwhile, so that no change has to wait for that.
func (p *Prover) Start() { p.base.start() }

// Close ends what is running.
func (p *Prover) Close() { p.base.close() }

// Prove judges a change.
func (p *Prover) Prove(ctx context.Context, files []change.File) (Result, error) {
	c := comparison{command: p.command, parts: split(files, p.command), goesOn: p.base.isKnownRed(), moves: map[string]string{}}
	if err := p.runAtOnce(ctx, &c); err != nil {
		return Result{}, err
	}
	if err := p.confirm(ctx, &c); err != nil {
		return Result{}, err
	}
	return c.result(), nil
}

// runAtOnce runs each version that the change calls for.
func (p *Prover) runAtOnce(ctx context.Context, c *comparison) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var others conc.WaitGroup
	isMixed := !c.parts.isTestsAlone() // Or else the last two versions are the change and the base.
	if isMixed && len(c.parts.tests) > 0 {
		others.Go(func() { c.newTests = aside(ctx, p.tester, p.limit.version(NewTests, c.parts.tests, c.goesOn)) })
	}
	others.Go(func() {
		// Tests that have only been added weaken none, unless they are what mends the base.
		if isMixed && (len(c.parts.edited) > 0 || len(c.parts.tests) > 0 && !p.base.first(ctx).isGreen()) {
			c.usersTests = aside(ctx, p.tester, p.limit.version(UsersTests, c.parts.code, c.goesOn))
		}
	})
	if c.goesOn { // The change is likely to be for a test that is red.
		others.Go(func() { c.diffAlone = aside(ctx, p.tester, p.limit.version(DiffAlone, c.parts.all, true)) })
	}
	run, err := p.tester.Run(ctx, theChange(c.goesOn))
	if err != nil {
		cancel()
	}
	c.change = observe(run)
	p.limit.learn(c.change)
	c.base = p.base.first(ctx)
	others.Wait()
	return err
}

func theChange(goesOn bool) Version {
	return Version{Kind: Change, GoesOn: goesOn, Bound: context.WithCancel}
}

// aside turns a copy that cannot be made into a doubtful run, which is made up for in the change's own folder.
func aside(ctx context.Context, tester Tester, v Version) *observed {
	run, err := tester.RunAside(ctx, v)
	if err != nil {
		run = Run{Outcome: process.Outcome{ExitCode: 1, Output: err.Error()}, Doubtful: true}
	}
	run.Doubtful = run.Doubtful || run.Outcome.TimedOut || mayHaveClashed(run) // The copy may have been cold.
	return observe(run)
}
