package workdir

import (
	"cmp"
	"context"
	"errors"

	"squadls/internal/process"
	"squadls/squads/internal/checkout"
	"squadls/squads/tasks"
)

// A Trial runs a project's setup and check as a task would, with no agent.
type Trial struct {
	Origin Origin
	// Check, if not empty, is run in place of the project's.
	Check string
	// Change, if not nil, edits the copy first.
	Change func(checkout.Checkout) error
	// Starting, if not nil, is told of each command before it runs.
	Starting func(kind tasks.EventKind, script string)
	// Ask, if not nil, is put the sandbox's questions.
	Ask tasks.Asker
}

// Run returns no outcome if there is no check, or it is in doubt. A trial of the user's own code warms the folder for their tasks.
func (t Trial) Run(ctx context.Context) (Tooling, *process.Outcome, error) {
	k, err := t.Origin.copy(ctx, 0)
	if err != nil {
		return Tooling{}, nil, err
	}
	defer Trim(ctx, t.Origin.Home)
	defer k.release(ctx)
	if t.Ask != nil {
		k.box.User = &present{ask: t.Ask}
	}
	err = t.provide(ctx, k)
	if k.tooling.Check = cmp.Or(t.Check, k.tooling.Check); err != nil || k.tooling.Check == "" || k.tooling.Doubt != "" {
		return k.tooling, nil, err
	}
	t.start(tasks.CheckEvent, k.tooling.Check)
	result, err := k.check(ctx, t.Change == nil && k.staysWarm())
	explainMissing(&result, k.checkout, t.Origin.Settings)
	return k.tooling, &result, errors.Join(err, ctx.Err())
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

func (t Trial) provide(ctx context.Context, k *fork) (err error) {
	if t.Change != nil {
		if err = t.Change(k.checkout); err == nil {
			k.tree, err = k.checkout.Snapshot(ctx)
		}
	}
	if err != nil {
		return err
	}
	k.provision, err = provide(ctx, t.Origin.Settings.Tasks, k.checkout, k.tree, k.box, func(script string) (process.Outcome, error) {
		t.start(tasks.SetupEvent, script)
		result, err := run(ctx, k.box, script)
		explainMissing(&result, k.checkout, t.Origin.Settings)
		return result, err
	})
	return err
}

func (t Trial) start(kind tasks.EventKind, script string) {
	if t.Starting != nil {
		t.Starting(kind, script)
	}
}
