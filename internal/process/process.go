// Package process runs shell commands that nobody is watching: they cannot ask
// for input, flood memory or leave their children running.
package process

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"squadls/internal/sandbox"
)

const defaultMaxOutput = 8000

// unattended makes programs that would wait for a person carry on or fail.
var unattended = []string{
	"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
	"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat",
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
}

// A Command is a script for bash or, where there is none, sh; or else a program.
type Command struct {
	Script    string
	Args      []string // in place of Script: a program, found on Env's PATH and run with no shell
	Dir       string
	Env       []string // the whole environment; nothing is inherited
	Stdin     string
	Input     io.ReadCloser   // in place of Stdin, for a conversation; it is closed when the command ends
	Sandbox   *sandbox.Policy // nil for none
	Timeout   time.Duration   // zero for none
	MaxOutput int             // characters to keep, from head and tail; zero for 8,000

	LowPriority bool // where the system has nice

	// Held, if set, returns how long the command has waited for a person, which does not count towards Timeout.
	Held func() time.Duration

	// A writer that fails gets no more, and the command goes on.
	Stdout io.Writer // if set, takes standard output, and leaves only stderr for the Outcome
	Tee    io.Writer // if set, gets all of the output as well, made [Plain]
	// Hangup, if set, is called when the command has closed Stdout, though it may still run.
	Hangup func()
}

// An Outcome is how a command ended.
type Outcome struct {
	Output   string // stdout and stderr in the order written, made [Plain], as valid UTF-8
	ExitCode int    // 128 plus the signal's number if one killed it
	TimedOut bool
	Cut      bool // Output lacks its middle
	Refusals sandbox.Refusals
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

// Run runs the command in a session of its own, with no terminal. As soon as the shell
// ends, it kills its process group or, in a sandbox, all its descendants. A command that
// fails or times out is an Outcome; an error means that it did not start, or is ctx's.
func Run(ctx context.Context, command Command) (Outcome, error) {
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	cmd, err := command.program()
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot start %w", err)
	}
	var streams pipes
	output := excerpt{limit: cmp.Or(command.MaxOutput, defaultMaxOutput)}
	shown, whole := plainWriter{to: &output}, plainWriter{to: command.Tee}
	command.Tee = &whole
	var started sandbox.Process
	if err = streams.connect(cmd, command, &shown); err == nil {
		started, err = start(cmd, command.Sandbox)
	}
	if err != nil {
		streams.close(ctx)
		return Outcome{}, fmt.Errorf("cannot start the command in %s: %w", command.Dir, err)
	}
	closeAll(streams.theirs) // Or else we would keep open what the command closes.
	result, timedOut := command.supervise(ctx, started)
	streams.close(ctx)
	shown.flush()
	whole.flush()
	text, cut := output.text()
	return Outcome{Output: text, ExitCode: result.ExitCode, TimedOut: timedOut, Cut: cut, Refusals: result.Refusals}, ctx.Err()
}

func start(cmd *exec.Cmd, policy *sandbox.Policy) (sandbox.Process, error) {
	if policy != nil {
		return sandbox.Start(cmd, *policy)
	}
	untie, err := startTied(cmd)
	return group{cmd, untie}, err
}

// A group is a command that is in no sandbox.
type group struct {
	cmd   *exec.Cmd
	untie func()
}

func (g group) Kill() { KillGroup(g.cmd.Process) }

func (g group) Wait() sandbox.Result {
	defer g.untie()
	_ = g.cmd.Wait() // The status is in ProcessState.
	g.Kill()
	return sandbox.Result{ExitCode: sandbox.ExitCode(g.cmd.ProcessState)}
}

// supervise waits for the command, and kills it at its timeout or when ctx ends.
func (c Command) supervise(ctx context.Context, started sandbox.Process) (_ sandbox.Result, timedOut bool) {
	ended := make(chan sandbox.Result, 1)
	go func() { ended <- started.Wait() }()
	for begun := time.Now(); !timedOut && ctx.Err() == nil; timedOut = c.Timeout > 0 && c.timeLeft(begun) <= 0 {
		var deadline <-chan time.Time
		if c.Timeout > 0 {
			deadline = time.After(max(c.timeLeft(begun), 10*time.Millisecond))
		}
		select {
		case result := <-ended:
			return result, false
		case <-ctx.Done():
		case <-deadline:
		}
	}
	started.Kill()
	return <-ended, timedOut
}

func (c Command) timeLeft(begun time.Time) time.Duration {
	left := c.Timeout - time.Since(begun)
	if c.Held != nil {
		left += c.Held()
	}
	return left
}
