package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

// A team is who gets a task, and how often they try it at once.
type team struct {
	// isSolo is set for one engineer, whose work the project's check tests but nobody
	// reviews. Or else it is the default squad: a lead, an engineer and QA.
	isSolo   bool
	attempts int
}

var squad, solo = team{attempts: 1}, team{isSolo: true, attempts: 1}

func (t team) String() string {
	name := "squad"
	if t.isSolo {
		name = "solo"
	}
	if t.attempts > 1 {
		name += fmt.Sprint("-x", t.attempts)
	}
	return name
}

const (
	pollEvery   = time.Second
	stockAnswer = "Take the most likely reading, and go on."
)

// A result is how one team did on one problem.
type result struct {
	task   tasks.Task
	passed bool // the hidden tests
	took   time.Duration
}

func (r result) ending() string {
	ending := string(r.task.State)
	switch r.task.State {
	case tasks.Cancelled:
		ending = "timed out"
	case tasks.Done:
		ending = "no change"
	}
	if r.passed && r.task.State != tasks.Ready {
		ending += "*"
	}
	if r.task.Proof != nil {
		ending += ", " + r.task.Proof.Label()
	}
	return ending
}

// attempt gives a problem to a team, in a home of its own, so that nothing is remembered.
func (e evaluation) attempt(ctx context.Context, p problem, team team) (r result, err error) {
	bed, err := testbed.New(ctx, e.binary, p.project)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, bed.Close()) }()
	if err := bed.UseRealModel(e.model, fmt.Sprintf("[tasks]\nmax_turns = %d\nattempts = %d\n", e.turns, team.attempts)); err != nil {
		return r, err
	}
	if team.isSolo { // An empty squad is given one engineer.
		if _, err := squadls[any](ctx, bed, "squad", "create", "solo"); err != nil {
			return r, err
		}
	}
	if r.task, err = e.delegate(ctx, bed, p.instruction); err != nil {
		return r, err
	}
	if r.task.State == tasks.Failed && r.task.Usage.OutputTokens == 0 {
		return r, fmt.Errorf("the model never answered, so there is nothing to score: %s", r.task.Error)
	}
	r.took = r.task.Updated.Sub(r.task.Started)
	diff, err := squadls[tasks.Diff](ctx, bed, "task", "diff", r.task.ID)
	if err != nil {
		return r, err
	}
	var verdict string
	if diff.Patch != "" {
		if r.passed, verdict, err = e.judge(ctx, p, diff.Patch); err != nil {
			return r, err
		}
	}
	if e.transcripts != "" {
		err = e.keep(ctx, bed, p.name+"."+team.String(), diff.Patch, verdict)
	}
	return r, err
}

// delegate follows a task to its end. It answers questions, and cancels when time is up.
func (e evaluation) delegate(ctx context.Context, bed *testbed.Bed, instruction string) (tasks.Task, error) {
	task, err := squadls[tasks.Task](ctx, bed, "delegate", "--detach", "--", instruction)
	for deadline := time.Now().Add(e.timeout); err == nil && task.State.Active(); {
		// The task may have moved on, and then these fail; the next look shows how.
		switch {
		case time.Now().After(deadline.Add(time.Minute)):
			return task, errors.New("the task did not stop when it was cancelled")
		case time.Now().After(deadline):
			_, _ = squadls[any](ctx, bed, "task", "cancel", task.ID)
		case task.Question != nil && (task.Question.Tool != "" || task.Question.Cost != nil):
			_, _ = squadls[any](ctx, bed, "task", "answer", task.ID, "deny")
		case task.Question != nil:
			_, _ = squadls[any](ctx, bed, "task", "answer", task.ID, stockAnswer)
		}
		time.Sleep(pollEvery)
		task, err = squadls[tasks.Task](ctx, bed, "task", "show", task.ID)
	}
	return task, err
}

// squadls runs a command, and decodes what it prints.
func squadls[T any](ctx context.Context, bed *testbed.Bed, args ...string) (value T, err error) {
	var stderr strings.Builder
	command := bed.Command(ctx, append([]string{"--json"}, args...)...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return value, fmt.Errorf("squadls %s: %w: %s", args[0], err, stderr.String())
	}
	err = json.Unmarshal(output, &value)
	return value, err
}
