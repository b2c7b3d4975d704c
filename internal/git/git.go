// Package git runs git for squadls itself: on the repository that it is told of, and with no hooks.
package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"squadls/internal/process"
)

// A Runner runs git in one folder. Its methods that return a Runner leave the original alone.
type Runner struct {
	Dir string
	// Timeout, unless zero, bounds each command.
	Timeout time.Duration

	env, flags []string
	unattended bool
}

// In returns a runner for a folder, in this process's environment.
func In(dir string) Runner { return New(dir, os.Environ()) }

// New returns a runner for a folder, in the environment env.
func New(dir string, env []string) Runner {
	r := Runner{Dir: dir, env: WithoutRepository(env), flags: []string{"--no-optional-locks"}}
	return r.Config("core.fsmonitor=false", "core.hooksPath="+os.DevNull)
}

// Env adds variables, each written NAME=value.
func (r Runner) Env(variables ...string) Runner {
	r.env = slices.Concat(r.env, variables)
	return r
}

// Config adds settings, each written key=value.
func (r Runner) Config(settings ...string) Runner {
	r.flags = slices.Clip(r.flags)
	for _, setting := range settings {
		r.flags = append(r.flags, "-c", setting)
	}
	return r
}

// Unattended keeps git, ssh and credential helpers from asking questions.
func (r Runner) Unattended() Runner {
	r.unattended = true
	return r.Env(NoPrompts...)
}

// NoPrompts holds the variables that keep git from asking for a password.
var NoPrompts = []string{"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never"}

// Command returns a command that has not been started.
func (r Runner) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(r.flags, args)...)
	cmd.Dir, cmd.Env = r.Dir, r.env
	if r.unattended {
		process.Detach(cmd) // With no terminal, ssh cannot ask either.
		cmd.Cancel = func() error {
			process.KillGroup(cmd.Process)
			return nil
		}
	}
	return cmd
}

// Feed runs a command that reads input, and returns what it printed, even if it failed.
func (r Runner) Feed(ctx context.Context, input io.Reader, args ...string) ([]byte, error) {
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("git %s took over %v", args[0], r.Timeout))
		defer cancel()
	}
	cmd := r.Command(ctx, args...)
	cmd.Stdin = input
	return process.Output(ctx, cmd, "git "+args[0])
}

// Run is [Runner.Feed] for an input at hand.
func (r Runner) Run(ctx context.Context, input string, args ...string) ([]byte, error) {
	return r.Feed(ctx, strings.NewReader(input), args...)
}

// Line runs a command that prints text, and drops the last newline.
func (r Runner) Line(ctx context.Context, input string, args ...string) (string, error) {
	out, err := r.Run(ctx, input, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Ask returns what a query prints, or nothing if it fails.
func (r Runner) Ask(ctx context.Context, args ...string) string {
	answer, err := r.Line(ctx, "", args...)
	if err != nil {
		return ""
	}
	return answer
}

// Records runs a command that ends each thing it prints with a NUL.
func (r Runner) Records(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, "", args...)
	return SplitRecords(out), err
}

// SplitRecords splits at each NUL.
func SplitRecords(data []byte) []string {
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == 0 })
}

// JoinRecords ends each record with a NUL.
func JoinRecords(records []string) string { return strings.Join(records, "\x00") + "\x00" }

// repositoryVariables tie git to one repository or one invocation. They are
// set when squadls is started from a git hook or by git's editor.
var repositoryVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_ATTR_SOURCE", "GIT_COMMON_DIR", "GIT_CONFIG",
	"GIT_CONFIG_PARAMETERS", "GIT_DIR", "GIT_EXTERNAL_DIFF", "GIT_GRAFT_FILE", "GIT_IMPLICIT_WORK_TREE",
	"GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_NO_REPLACE_OBJECTS", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	"GIT_QUARANTINE_PATH", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

// WithoutRepository returns env less the variables that would lead git to another repository than its folder's.
func WithoutRepository(env []string) []string {
	return slices.DeleteFunc(append([]string{}, env...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
}
