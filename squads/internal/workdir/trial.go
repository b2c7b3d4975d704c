package workdir

import (
	"cmp"
	"context"
	"errors"

	"squadls/internal/process"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proposal"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// A Trial runs a project's setup and check as a task would, with no agent.
type Trial struct {
	Settings        settings.Snapshot
	Home, Workspace string
	Env             []string
	// Input has the unsaved files, and Waits what the user has allowed. Nothing more is asked of them.
	Input proposal.Input
	Waits tasks.Waits
	// Check, if not empty, is run in place of the project's.
	Check string
	// Change, if not nil, edits the copy first.
	Change func(checkout.Checkout) error
	// Starting, if not nil, is told of each command before it runs.
	Starting func(kind tasks.EventKind, script string)
}

// Run returns no outcome if there is no check, or it is in doubt. A trial of the user's own code warms the folder for their tasks.
func (t Trial) Run(ctx context.Context) (Tooling, *process.Outcome, error) {
	l, err := poolOf(t.Home, t.Workspace).take("")
	if err != nil {
		return Tooling{}, nil, err
	}
	defer Trim(ctx, t.Home)
	defer l.giveBack(context.WithoutCancel(ctx), t.Settings.Tasks.PoolSize)
	defer process.EndMarked(markerOf(l.dir))
	p, err := t.provide(ctx, l.dir)
	if p.tooling.Check = cmp.Or(t.Check, p.tooling.Check); err != nil || p.tooling.Check == "" || p.tooling.Doubt != "" {
		return p.tooling, nil, err
	}
	t.start(tasks.CheckEvent, p.tooling.Check)
	result, err := p.check(ctx, t.Change == nil && l.number < t.Settings.Tasks.PoolSize && p.isWorthKeeping())
	explainMissing(&result, p.checkout, t.Settings)
	return p.tooling, &result, errors.Join(err, ctx.Err())
}

// check runs the check, and with keep also keeps the output of the user's code.
func (p provision) check(ctx context.Context, keep bool) (process.Outcome, error) {
	if keep {
		if result, err := p.keepOutput(ctx, p.recipe.Build); err != nil || p.recipe.Build == p.tooling.Check {
			return result, err
		}
	}
	if err := p.checkout.OutdateOutput(ctx, p.tree); err != nil {
		return process.Outcome{}, err
	}
	return run(ctx, p.box, p.tooling.Check)
}

func (t Trial) provide(ctx context.Context, dir string) (provision, error) {
	c, err := checkout.Create(ctx, dir, sourceOf(t.Settings, t.Workspace, t.Home, t.Input, t.Env))
	tree := c.Base
	if err == nil && t.Change != nil {
		if err = t.Change(c); err == nil {
			tree, err = c.Snapshot(ctx)
		}
	}
	if err != nil {
		return provision{}, err
	}
	box := newBox(t.Settings, c, dir, t.Env)
	box.User = absent(t.Waits)
	return provide(ctx, t.Settings.Tasks, c, tree, box, func(script string) (process.Outcome, error) {
		t.start(tasks.SetupEvent, script)
		result, err := run(ctx, box, script)
		explainMissing(&result, c, t.Settings)
		return result, err
	})
}

func (t Trial) start(kind tasks.EventKind, script string) {
	if t.Starting != nil {
		t.Starting(kind, script)
	}
}
