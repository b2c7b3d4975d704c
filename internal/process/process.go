// Package process runs shell commands that nobody is watching: they cannot ask
// for input, flood memory or leave their children running.
package process

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	defaultMaxOutput = 8000

	// drainTime bounds the wait for the end of the output, which never comes if
	// a daemon left the process group and kept the pipe.
	drainTime = time.Second
)

// unattended makes programs that would wait for a person carry on or fail.
var unattended = []string{
	"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
	"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "TERM=dumb",
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
}

// A Command is a script for bash or, where there is none, sh.
type Command struct {
	Script    string
	Dir       string
	Env       []string      // the whole environment; nothing is inherited
	Timeout   time.Duration // zero for none
	MaxOutput int           // characters to keep, from head and tail; zero for 8,000
}

// An Outcome is how a command ended.
type Outcome struct {
	Output   string // stdout and stderr in the order written, as valid UTF-8
	ExitCode int    // 128 plus the signal's number if one killed it
	TimedOut bool
}

// OK reports whether the command succeeded.
func (o Outcome) OK() bool { return o.ExitCode == 0 && !o.TimedOut }

// String returns the output, and a last line that says how the command ended.
func (o Outcome) String() string {
	ending := fmt.Sprintf("[exit status %d]", o.ExitCode)
	if o.TimedOut {
		ending = "[timed out and was stopped]"
	}
	if o.Output == "" {
		return ending
	}
	return strings.TrimSuffix(o.Output, "\n") + "\n" + ending
}

// Run runs the command in a session of its own, with no stdin or terminal, and
// kills its process group as soon as the shell ends. A command that fails or
// times out is an Outcome; an error means that it did not start, or is ctx's.
func Run(ctx context.Context, command Command) (Outcome, error) {
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	// With a pipe of our own, Wait does not wait for background jobs.
	reader, writer, err := os.Pipe()
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot start the command: %w", err)
	}
	cmd := exec.Command(shell(), "-c", command.Script)
	cmd.Dir = command.Dir
	cmd.Env = slices.Concat(command.Env, unattended)
	cmd.Stdout, cmd.Stderr = writer, writer
	Detach(cmd)
	err = cmd.Start()
	_ = writer.Close()
	if err != nil {
		_ = reader.Close()
		return Outcome{}, fmt.Errorf("cannot start the command in %s: %w", command.Dir, err)
	}

	output := excerpt{limit: cmp.Or(command.MaxOutput, defaultMaxOutput)}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&output, reader) // It fails only when we close the pipe.
	}()

	timedOut := supervise(ctx, cmd, command.Timeout)
	select {
	case <-drained:
	case <-ctx.Done():
	case <-time.After(drainTime):
	}
	_ = reader.Close()
	<-drained
	return Outcome{Output: output.String(), ExitCode: exitCode(cmd.ProcessState), TimedOut: timedOut}, ctx.Err()
}

// supervise waits for the shell, the timeout or ctx, then ends the group.
func supervise(ctx context.Context, cmd *exec.Cmd, timeout time.Duration) (timedOut bool) {
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // The status is in cmd.ProcessState.
	}()
	var deadline <-chan time.Time
	if timeout > 0 {
		deadline = time.After(timeout)
	}
	select {
	case <-exited:
	case <-ctx.Done():
	case <-deadline:
		timedOut = true
	}
	killGroup(cmd.Process)
	<-exited
	return timedOut
}

func shell() string {
	if bash, err := exec.LookPath("bash"); err == nil {
		return bash
	}
	return "sh"
}

func exitCode(state *os.ProcessState) int {
	if state == nil {
		return -1
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
