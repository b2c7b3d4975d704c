package workdir

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"squadls/internal/digest"
	"squadls/internal/process"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/toolchain"
	"squadls/squads/settings"
	"squadls/tools/confine"
)

const (
	commandTimeout   = 20 * time.Minute
	maxCommandOutput = 12_000 // characters
)

// Tooling is how the project in a folder is built and tested.
type Tooling struct {
	Setup string `json:"setup"`
	Check string `json:"check"`
	// Reasons say how they were found.
	Reasons []string `json:"reasons,omitzero"`
	// Tested holds the folders whose tests the check runs, if those are known and are not the whole workspace.
	Tested []string `json:"tested,omitzero"`
	// Doubt is why the check might test the user's code and not the task's. It is then not run.
	Doubt string `json:"doubt,omitzero"`
	// SetupFailure is the output of a setup that failed. Agents can still do much
	// without dependencies, so it does not end the task.
	SetupFailure string `json:"setupFailure,omitzero"`
}

// CanProve reports whether there is a check that tests the task's own code.
func (t Tooling) CanProve() bool { return t.Check != "" && t.Doubt == "" }

// A provision gives a checkout that holds tree what its commands need.
type provision struct {
	checkout checkout.Checkout
	tree     checkout.Tree
	box      confine.Box

	tooling Tooling
	recipe  checkout.Recipe
	// isWarm is set if the checkout has the recipe's output already.
	isWarm bool
}

// provide copies the dependencies and the output that was kept, and calls setUp if the setup has to run.
func provide(ctx context.Context, configured settings.Tasks, c checkout.Checkout, tree checkout.Tree, box confine.Box,
	setUp func(script string) (process.Outcome, error),
) (p provision, err error) {
	p = provision{checkout: c, tree: tree, box: box}
	if err := p.choose(ctx, configured); err != nil {
		return p, err
	}
	if p.isWarm, err = c.Provide(ctx, p.recipe, tree); err != nil {
		return p, err
	}
	forToolchain := copyIn(c, box)
	forToolchain.PnpmStore = box.PnpmStore()
	if err := errors.Join(os.MkdirAll(forToolchain.Home, 0o700), toolchain.Prepare(forToolchain, c.Plan)); err != nil {
		return p, err
	}
	if p.tooling.Setup == "" || p.isWarm && !p.recipe.CachesOnly {
		return p, c.NoteProvided(ctx) // No snapshot has what was copied.
	}
	result, err := setUp(p.tooling.Setup)
	if errors.Is(err, ErrNotAllowed) {
		p.tooling.SetupFailure, err = err.Error(), nil
	} else if !result.OK() {
		p.tooling.SetupFailure = result.String()
	}
	return p, errors.Join(err, c.Settle(ctx, tree))
}

// choose puts the user's commands before those that were detected.
func (p *provision) choose(ctx context.Context, configured settings.Tasks) (err error) {
	c, plan := p.checkout, p.checkout.Plan
	// Earlier attempts may have added the first tests, and format 3 has no plan.
	if plan.Check == "" && configured.CheckCommand == nil && (p.tree != c.Base || c.Nest == "") {
		if plan, err = c.Detect(ctx, p.tree, p.box.Env); err != nil {
			return err
		}
	}
	t := Tooling{Setup: *cmp.Or(configured.SetupCommand, &plan.Setup), Check: *cmp.Or(configured.CheckCommand, &plan.Check), Reasons: plan.Reasons, Doubt: plan.Doubt}
	if configured.SetupCommand != nil {
		t.Reasons = append(t.Reasons, "your own setup: tasks.setup")
	}
	if configured.CheckCommand != nil {
		t.Reasons, plan.Build = append(t.Reasons, "your own check: tasks.check"), ""
		if plan.Rebuild != "" && t.Check != "" {
			t.Check = plan.Rebuild + " || exit; " + t.Check
		}
	}
	if configured.CheckCommand == nil && !slices.Contains(plan.Tested, ".") {
		t.Tested = plan.Tested
	}
	p.tooling = t
	p.recipe = checkout.Recipe{Setup: t.Setup, Inputs: digestOf(change.Folder(c.Top), plan.Inputs), CachesOnly: t.Setup != plan.Setup || t.Check != plan.Check}
	if plan.SetupRunsScripts && !p.recipe.CachesOnly {
		p.recipe.Inputs += string(p.tree)
	}
	if plan.Compiles && t.Check != "" && t.Doubt == "" {
		p.recipe.Build = cmp.Or(plan.Build, t.Check)
	}
	return nil
}

func digestOf(folder change.Folder, names []string) string {
	var contents []any
	for _, name := range names {
		version, _ := folder.Read(name) // One that cannot be read is no input.
		contents = append(contents, name, version.Data)
	}
	return digest.Of(contents)
}

// run runs a script of the project's. If there is no sandbox and the user has not allowed that, it fails with [ErrNotAllowed].
func run(ctx context.Context, box confine.Box, script string) (process.Outcome, error) {
	return runCommand(ctx, box, process.Command{Script: script})
}

func runCommand(ctx context.Context, box confine.Box, command process.Command) (process.Outcome, error) {
	if err := os.MkdirAll(box.Scratch, 0o700); err != nil {
		return process.Outcome{}, err
	}
	command.Dir, command.Timeout, command.MaxOutput = box.Dir, commandTimeout, maxCommandOutput
	result, err := box.RunRepeatable(ctx, command)
	if _, refused := errors.AsType[confine.Refusal](err); refused {
		return result, ErrNotAllowed
	}
	result.Output = box.Policy.Redact(result.Output)
	return result, err
}

// ErrNotAllowed is the error of a command that needed the user's consent.
var ErrNotAllowed = errors.New("there is no sandbox here, and it has not been allowed to run without one")

// HowToSetCheck is for a project in which none was found.
const HowToSetCheck = `put check = "COMMAND" under [tasks] in .squadls/config.toml, and run "squadls trust"`
