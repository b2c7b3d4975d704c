package tasks

import (
	"context"
	"errors"
	"time"

	"squadls/internal/process"
	"squadls/squads/internal/toolchain"
)

const (
	commandTimeout   = 20 * time.Minute
	maxCommandOutput = 12_000 // characters
)

// tooling is how the project in a checkout is built and tested.
type tooling struct {
	toolchain.Plan
	// SetupFailure is the output of a setup that failed. Agents can still do much
	// without dependencies, so it does not end the task.
	SetupFailure string `json:"setupFailure,omitzero"`
}

// setUp starts the run and provides the project's dependencies.
func (r *run) setUp(ctx context.Context, s site) (t tooling, err error) {
	setup, err := r.setup()
	if err != nil {
		return t, err
	}
	task, err := r.update(ctx, func(task *record) {
		task.enter(Running)
		task.Activity = "providing dependencies"
	})
	if err != nil {
		return t, err
	}
	if t.Plan, err = setup.plan(task.Root, s.Checkout.Dir); err != nil {
		return t, err
	}
	var result process.Outcome
	if t.Setup != "" {
		result, err = r.execute(ctx, s, "setup", t.Setup, "")
	}
	if err := errors.Join(err, s.Checkout.Settle(ctx, s.Opening)); err != nil || result.OK() {
		return t, err
	}
	t.SetupFailure = result.String()
	_, err = r.update(ctx, func(task *record) {
		task.log("setup", "", "failed: "+t.SetupFailure)
		task.warn("setup", "setup (%s) failed, so the check may too; the log has its output, and tasks.setup sets another command", t.Setup)
	})
	return t, err
}

// plan provides a checkout with the user's dependencies, and returns its commands.
func (s Settings) plan(workspace, dir string) (toolchain.Plan, error) {
	plan, err := toolchain.Prepare(workspace, dir)
	if s.SetupCommand != nil {
		plan.Setup = *s.SetupCommand
	}
	if s.CheckCommand != nil {
		plan.Check = *s.CheckCommand
	}
	return plan, err
}

// execute runs the setup or the check.
func (r *run) execute(ctx context.Context, s site, kind, script, note string) (process.Outcome, error) {
	setup, err := r.setup()
	if err != nil {
		return process.Outcome{}, err
	}
	_, err = r.update(ctx, func(task *record) {
		task.Activity = kind + ": " + script + note
		task.log(kind, "", script+note)
	})
	if err != nil {
		return process.Outcome{}, err
	}
	return process.Run(ctx, process.Command{
		Script: script, Dir: s.Checkout.Dir, Env: r.commandEnv(s, setup),
		Timeout: commandTimeout, MaxOutput: maxCommandOutput,
	})
}

// commandEnv returns the environment of commands in the checkout.
func (r *run) commandEnv(s site, setup Setup) []string {
	return toolchain.Env(s.Checkout.Dir, s.Checkout.Env(setup.WithoutKeys(r.env())))
}
