package pipeline

import (
	"context"

	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proof"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// An Attempt is all that the stages can touch.
type Attempt struct {
	ID    tasks.AttemptID
	Kind  tasks.Kind
	Brief runner.Brief

	Journal Journal
	Task    Task
	Folder  Folder
	Agents  Agents
	Prover  func(ctx context.Context, command string) Prover
	Contest Contest
	Slot    *slots.Slot
}

// A Journal records the outcome of each stage; see [durable.Journal].
type Journal interface {
	Step(name string, result any, run func() error) error
}

// A Task is the record that clients see progress in; see [taskstore.Claim].
type Task interface {
	Update(edit func(*tasks.Record)) (tasks.Record, error)
	Await(ctx context.Context, holds func(tasks.Record) bool) error
}

// A Folder is where the work happens; see [workdir.Folder].
type Folder interface {
	Settings() (settings.Snapshot, error)
	SetUp(ctx context.Context) (workdir.Tooling, error)
	Unchanged(tree checkout.Tree) bool
	CaptureOpening() (checkout.Tree, error)
	CaptureOwn(ctx context.Context) (changed bool, err error)
	Diff(ctx context.Context) ([]change.File, error)
}

// A Prover compares the tests with and without a change; see [proof.Prover].
type Prover interface {
	Start()
	Prove(ctx context.Context, files []change.File) (proof.Result, error)
	Close()
}

// A Contest tries the task several times at once; see [contest.Contest].
type Contest interface {
	Hold(ctx context.Context, tooling workdir.Tooling) (ranking []int, err error)
	Take(ctx context.Context, candidate int) (checkout.Tree, *proof.Result, error)
}

// Agents runs an agent in the folder; see [runner.Runner].
type Agents interface {
	Run(ctx context.Context, a runner.Assignment) (runner.Report, error)
}

// stage runs fn unless the journal has its outcome. If the worker stops meanwhile, the next one runs it again.
func stage[T any](a Attempt, name string, fn func() (T, error)) (result T, err error) {
	err = a.Journal.Step(name, &result, func() (err error) {
		result, err = fn()
		return err
	})
	return result, err
}

// busyStage is for a stage that works by itself and not through agents. It needs
// the attempt's slot, and a draining worker lets it finish.
func busyStage[T any](ctx context.Context, a Attempt, name string, fn func() (T, error)) (T, error) {
	defer a.Slot.Busy()()
	return stage(a, name, func() (result T, err error) {
		if err := a.Slot.Take(ctx); err != nil {
			return result, err
		}
		return fn()
	})
}
