package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
)

// committed wraps the setup of an unpacked project, which may need a tag and may write a lockfile.
const committed = `commit() { git add --all; git -c user.name=Test -c user.email=test@example.invalid commit --quiet --allow-empty --message="$1"; }
git init --quiet --initial-branch=main
commit Start
git tag v1.0.0
%s
commit "Set up"`

// A trial takes one project through its tasks.
type trial struct {
	options
	result
	project   project
	developer developer
	squad     squad
	cleanups  []func() error
}

// try runs a project's trial, and cleans up however it ends.
func (o options) try(ctx context.Context, p project) result {
	t := trial{options: o, project: p}
	t.note("stopped", t.run(ctx))
	t.cleanUp()
	return t.result
}

func (t *trial) atEnd(cleanup func() error) { t.cleanups = append(t.cleanups, cleanup) }

func (t *trial) cleanUp() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		t.note("cleaning up", cleanup())
	}
}

// run notes what the tasks get wrong. An error is what keeps it from going on.
func (t *trial) run(ctx context.Context) error {
	steps := []func(context.Context) error{t.setUp, t.proveEdits}
	if !t.ownOnly {
		steps = append(steps, t.startSquad, t.judgeCheck, t.compareTimes, t.addDependency)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) setUp(ctx context.Context) (err error) {
	script := t.project.Setup
	if t.project.archive != nil {
		if err := t.unpack(); err != nil {
			return err
		}
		script = fmt.Sprintf(committed, script)
	}
	if t.developer, err = t.developerOf(t.project); err != nil {
		return err
	}
	t.atEnd(func() error { return t.developer.run(context.WithoutCancel(ctx), t.project.Teardown) })
	return t.developer.run(ctx, script)
}

// proveEdits keeps a wrong description from passing for a wrong check. It leaves the developer's
// build warm, and made from the project as it is.
func (t *trial) proveEdits(ctx context.Context) error {
	p := t.project
	if _, err := t.developer.test(ctx, p.Test, p.Harmless.fresh()); err != nil {
		return err
	}
	switch _, err := t.developer.test(ctx, p.Test, p.Harmful.fresh()); {
	case err == nil:
		return errors.New("the developer's own tests pass with the harmful edit")
	case !errors.Is(err, errTestsFail):
		return err
	}
	return t.developer.run(ctx, p.Test)
}

// startSquad puts the squadls home in the developer's, as it is by default: some tools look
// for settings in every folder above a work folder.
func (t *trial) startSquad(context.Context) error {
	home, err := t.scratch(t.developer.home, ".squadls-")
	if err != nil {
		return err
	}
	model, err := scripted.Start(nil)
	if err != nil {
		return err
	}
	env := append(slices.Clone(t.developer.env), "SQUADLS_HOME="+home)
	t.squad = squad{&testbed.Bed{Home: home, Project: t.developer.dir, Env: env, Binary: t.binary}, model, t.timeout}
	t.atEnd(func() error {
		defer model.Close()
		return t.squad.stop()
	})
	return t.squad.bed.Configure(testbed.ScriptedConfig(model.URL()))
}

// judgeCheck runs the first task, a warm one like it, and the harmful one.
func (t *trial) judgeCheck(ctx context.Context) error {
	first, err := t.changeHarmlessly(ctx, "first task")
	if err != nil {
		return err
	}
	if t.first = first.took; first.Check != nil {
		t.check = first.Check.Command
	}
	if _, err := t.changeHarmlessly(ctx, "second task"); err != nil {
		return err
	}
	harmed, err := t.squad.edit(ctx, t.project.Harmful.fresh())
	if err == nil {
		t.harmful.add(t.note("harmful change", harmed.caught(t.project.Harmful.File)))
	}
	return err
}

// compareTimes has the squad and the developer take turns, so that a busy machine slows both.
// Its first task also shows that the harmful one left nothing behind.
func (t *trial) compareTimes(ctx context.Context) error {
	for round := range t.rounds {
		warm, err := t.changeHarmlessly(ctx, fmt.Sprintf("task %d after the harmful one", round+1))
		if err != nil {
			return err
		}
		own, err := t.developer.test(ctx, t.project.Test, t.project.Harmless.fresh())
		if err != nil {
			return err
		}
		t.warm, t.own = append(t.warm, warm.took), append(t.own, own)
	}
	if t.timed && t.comparable() && !t.fastEnough() {
		t.note("speed", fmt.Errorf("warm tasks took %v, and the developer's tests %v", t.warm, t.own))
	}
	return nil
}

func (t *trial) changeHarmlessly(ctx context.Context, step string) (outcome, error) {
	o, err := t.squad.edit(ctx, t.project.Harmless.fresh())
	if err != nil {
		return o, err
	}
	fault := o.passed(t.project.Harmless.File)
	if t.harmless.wrong == 0 { // Later faults are most likely the same.
		t.note(step, fault)
	}
	t.harmless.add(fault == nil)
	return o, nil
}

func (t *trial) addDependency(ctx context.Context) error {
	wanted := t.project.Dependency
	if wanted.Command == "" || !t.add {
		return nil
	}
	o, err := t.squad.shell(ctx, wanted.Command)
	if err == nil {
		t.dependency.add(t.note("adding a dependency", o.passed(wanted.Files...)))
	}
	return err
}
