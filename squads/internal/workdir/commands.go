package workdir

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"squadls/internal/process"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/toolchain"
	"squadls/squads/settings"
	"squadls/squads/tasks"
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
	// SetupFailure is the output of a setup that failed. Agents can still do much
	// without dependencies, so it does not end the task.
	SetupFailure string `json:"setupFailure,omitzero"`
}

// SetUp provides the project's dependencies.
func (f *Folder) SetUp(ctx context.Context) (Tooling, error) {
	tooling, err := f.provide(ctx, f.Opening.Tree)
	if err == nil && f.task.Worker != "" {
		_, err = f.task.Update(func(r *tasks.Record) { r.Attempt.Checkpoints.SetUp = true })
	}
	return tooling, err
}

// provide installs the dependencies of a folder that holds tree.
func (f *Folder) provide(ctx context.Context, tree checkout.Tree) (t Tooling, err error) {
	now, err := f.Settings()
	if err != nil {
		return t, err
	}
	if t, err = Prepare(now.Tasks, f.source.Workspace, f.Box(now, "")); err != nil {
		return t, err
	}
	if t.Setup == "" {
		return t, f.Checkout.NoteProvided(ctx) // No snapshot has what was copied.
	}
	result, err := f.run(ctx, tasks.SetupEvent, t.Setup, "")
	if errors.Is(err, ErrNotAllowed) {
		t.SetupFailure, err = err.Error(), nil
	} else if !result.OK() {
		t.SetupFailure = result.String()
	}
	return t, errors.Join(err, f.Checkout.Settle(ctx, tree))
}

// Check runs a command on a tree, and keeps what it generates out of the change.
func (f *Folder) Check(ctx context.Context, command string, tree checkout.Tree) (result process.Outcome, err error) {
	// A worker that died during a check may have left anything there.
	if err := f.Checkout.Restore(ctx, tree); err != nil {
		return result, err
	}
	generated, listErr := f.Checkout.Generated(ctx, tree, func() { result, err = f.run(ctx, tasks.CheckEvent, command, "") })
	err = errors.Join(err, listErr, f.Checkout.Restore(context.WithoutCancel(ctx), tree))
	if err != nil || len(generated) == 0 {
		return result, err
	}
	// An agent ran the check before, so its output had become part of the change.
	if err := f.Checkout.Keep(f.leftOut(), generated); err != nil {
		return result, err
	}
	if _, err := f.Capture(""); err != nil {
		return result, err
	}
	for i := range generated {
		generated[i] += " (the check writes it)"
	}
	_, err = f.task.Update(func(r *tasks.Record) { r.LeaveOut(generated) })
	return result, err
}

// CheckBase runs a command without the change, and then puts tree back.
func (f *Folder) CheckBase(ctx context.Context, command string, tree checkout.Tree) (result process.Outcome, err error) {
	if err = f.Checkout.Rewind(ctx); err == nil {
		result, err = f.run(ctx, tasks.CheckEvent, command, " (without the change)")
	}
	return result, errors.Join(err, f.Checkout.Restore(context.WithoutCancel(ctx), tree))
}

// run logs and runs the setup or the check.
func (f *Folder) run(ctx context.Context, kind tasks.EventKind, script, note string) (process.Outcome, error) {
	now, err := f.Settings()
	if err != nil {
		return process.Outcome{}, err
	}
	_, err = f.task.Update(func(r *tasks.Record) {
		r.Show(string(kind) + ": " + script + note)
		r.Log(kind, "", script+note)
	})
	if err != nil {
		return process.Outcome{}, err
	}
	return Run(ctx, f.Box(now, ""), script, maxCommandOutput)
}

// Prepare gives a box's copy the dependencies that the user has installed, and returns its commands.
func Prepare(configured settings.Tasks, workspace string, box confine.Box) (Tooling, error) {
	found, err := toolchain.Prepare(workspace, box.Dir)
	if err == nil {
		err = toolchain.MovePnpmStore(box.Dir, box.PnpmStore)
	}
	return Tooling{Setup: *cmp.Or(configured.SetupCommand, &found.Setup), Check: *cmp.Or(configured.CheckCommand, &found.Check)}, err
}

// Run runs a script of the project's. If there is no sandbox and the user has not allowed that, it fails with [ErrNotAllowed].
func Run(ctx context.Context, box confine.Box, script string, maxOutput int) (process.Outcome, error) {
	if err := os.MkdirAll(box.Scratch, 0o700); err != nil {
		return process.Outcome{}, err
	}
	result, err := box.RunRepeatable(ctx, process.Command{Script: script, Dir: box.Dir, Timeout: commandTimeout, MaxOutput: maxOutput})
	if _, refused := errors.AsType[confine.Refusal](err); refused {
		return result, ErrNotAllowed
	}
	result.Output = box.Policy.Redact(result.Output)
	return result, err
}

// ErrNotAllowed is the error of a command that needed the user's consent.
var ErrNotAllowed = errors.New("there is no sandbox here, and it has not been allowed to run without one")
