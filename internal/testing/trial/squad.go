package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"squadls/internal/process"
	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

// engineer is the one in a default squad.
const engineer = "Face"

// askingTask matches what "delegate" prints when its task waits for an answer.
var askingTask = regexp.MustCompile(`^Answer with: squadls task answer (\S+)`)

// A squad is the real binary in a project, with a scripted model that answers at once.
type squad struct {
	bed     *testbed.Bed
	model   *scripted.Server
	timeout time.Duration
}

// edit has the engineer make an edit.
func (s squad) edit(ctx context.Context, e edit) (outcome, error) {
	return s.delegate(ctx, "file_edit", map[string]any{"path": e.File, "old": e.Old, "new": e.New})
}

// shell has the engineer run a command.
func (s squad) shell(ctx context.Context, command string) (outcome, error) {
	return s.delegate(ctx, "shell", map[string]any{"command": command, "timeout_secs": int(s.timeout.Seconds())})
}

// delegate times a task in which the engineer makes one call.
func (s squad) delegate(ctx context.Context, tool string, arguments map[string]any) (outcome, error) {
	return s.perform(ctx, call{tool, arguments})
}

// A call is one that the engineer makes.
type call struct {
	tool      string
	arguments map[string]any
}

// perform times a task in which the engineer makes these calls in turn.
func (s squad) perform(ctx context.Context, calls ...call) (o outcome, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("a task was still active after %s", s.timeout))
	defer cancel()
	for _, c := range calls {
		arguments, err := json.Marshal(c.arguments)
		if err != nil {
			return o, err
		}
		s.model.Append(engineer, c.tool+" "+string(arguments))
	}
	start := time.Now()
	if o.Task, err = s.follow(ctx, "delegate", "--agent", engineer, "Make the scripted change"); err != nil {
		return o, err
	}
	o.took = time.Since(start)
	if o.State == tasks.Failed { // The call may be left in the script, so no later task can be trusted.
		return o, errors.New("a task failed: " + o.Error)
	}
	printed, err := s.run(ctx, "task", "log", o.ID)
	if err != nil {
		return o, err
	}
	var log struct{ Events []tasks.Event }
	err = json.Unmarshal(printed, &log)
	o.events = log.Events
	return o, err
}

// follow runs a command that follows a task to its end, and denies all that the task asks.
func (s squad) follow(ctx context.Context, args ...string) (task tasks.Task, err error) {
	var printed bytes.Buffer
	command := s.bed.Command(ctx, append([]string{"--json"}, args...)...)
	command.Stdout = &printed
	progress, err := command.StderrPipe()
	if err != nil {
		return task, err
	}
	if err := command.Start(); err != nil {
		return task, err
	}
	var said strings.Builder
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		fmt.Fprintln(&said, lines.Text())
		if match := askingTask.FindStringSubmatch(lines.Text()); match != nil {
			// This fails if the command that asked has given up. The log has the question all the same.
			_, _ = s.run(ctx, "task", "answer", match[1], tasks.Deny)
		}
	}
	ended := command.Wait() // A vetoed task makes it fail, so what counts is whether it printed one.
	if err := json.Unmarshal(printed.Bytes(), &task); err != nil || task.ID == "" {
		return task, fmt.Errorf("squadls %s printed no task: %w\n%s%s", args[0], errors.Join(context.Cause(ctx), ended, err), &said, &printed)
	}
	return task, nil
}

// stop ends the project's worker.
func (s squad) stop() error {
	_, err := s.run(context.Background(), "worker", "--stop")
	return err
}

func (s squad) run(ctx context.Context, args ...string) ([]byte, error) {
	return process.Output(ctx, s.bed.Command(ctx, append([]string{"--json"}, args...)...), "squadls "+strings.Join(args, " "))
}
