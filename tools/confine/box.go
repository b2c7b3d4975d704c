// Package confine decides what a task's commands may use, runs them within that, and
// explains what they were refused. [sandbox] and [proxy] enforce it.
package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"squadls/internal/process"
	"squadls/internal/proxy"
	"squadls/internal/sandbox"
	"squadls/tools/policy"
)

// A Box is the bounds of the commands that run in one folder. Each field after Env may be left out.
type Box struct {
	Policy policy.Policy
	// Dir is the work folder, and Scratch an existing one for temporary files. The box's home is made beside it.
	Dir, Scratch string
	// Env is the user's environment, of which commands get a part.
	Env []string

	// Top is the top of the work folder's repository, and Project of the user's, if Dir is a subfolder.
	Top, Project string
	// ReadOnly keeps commands from changing the work folder.
	ReadOnly bool
	// LowPriority lets all other work on the machine go first.
	LowPriority bool
	// Adapt adds what the work folder needs to the environment.
	Adapt func(env []string) []string
	// Read returns more that a command needs to read, given its text.
	Read func(command string) []string
	// Variables returns more for a command's environment, given its text.
	Variables func(command string) []string
	// Shared returns folders that the project's tasks may all write in, as they may in their caches.
	Shared func() []string
	// Hide takes files and folders out of what Read gives, and Write holds more folders to write in.
	Hide, Write []string
	// UsersCode says that no task's code can run in the folder, so that other tasks may use what it builds.
	UsersCode bool
	// Hosts holds more entries like those of policy.hosts.
	Hosts []string
	// Mentioned holds the user's own words. A page can be fetched from any host that they give a URL of.
	Mentioned []string
	// Agent is set for the process of an external agent.
	Agent *Agent
	// User is asked about what no setting allows. With none, that is refused.
	User User
}

// Sandboxed reports whether commands run in a sandbox.
func (b Box) Sandboxed() bool { return b.Policy.Sandbox && sandbox.Holds() == nil }

// Run runs a command in the box's environment, and adds what it was refused to its output.
func (b Box) Run(ctx context.Context, command process.Command) (process.Outcome, error) {
	outcome, late, err := b.run(ctx, command)
	if late {
		outcome.Output += "\nsquadls: the developer allowed a host while this command waited, which it may not have outlasted. If so, run it again."
	}
	return outcome, err
}

// RunRepeatable is [Box.Run] for a command that can be run again if it has failed while it waited for the user.
func (b Box) RunRepeatable(ctx context.Context, command process.Command) (process.Outcome, error) {
	for {
		if outcome, late, err := b.run(ctx, command); !late || err != nil {
			return outcome, err
		}
	}
}

func (b Box) run(ctx context.Context, command process.Command) (outcome process.Outcome, late bool, err error) {
	text := cmp.Or(command.Script, shellquote.Join(command.Args...))
	if b.Variables != nil {
		command.Env = append(b.Variables(text), command.Env...)
	}
	if command.LowPriority = b.LowPriority; !b.Sandboxed() {
		outcome, err = b.runBare(ctx, command, text)
		return outcome, false, err
	}
	rules, err := b.sandboxPolicy(command, text)
	if err != nil {
		return outcome, false, err
	}
	gate := newGate(ctx, b, text)
	outcome, err = b.runBehind(ctx, gate, &rules, command)
	refusals, allowed := gate.close()
	late, err = allowed && !outcome.OK(), errors.Join(err, b.RestoreDir())
	if notes := b.explain(outcome, rules, refusals); len(notes) > 0 {
		outcome.Output = strings.TrimSpace(outcome.Output + "\nsquadls: " + strings.Join(notes, "\nsquadls: "))
		if b.User != nil {
			b.User.Tell(text, notes)
		}
	}
	return outcome, late, cmp.Or(err, gate.err)
}

// runBehind runs a command in the sandbox. It adds a home to the rules, and a proxy as the way out.
func (b Box) runBehind(ctx context.Context, judge judge, rules *sandbox.Policy, command process.Command) (process.Outcome, error) {
	home, err := b.makeHome(rules)
	if err != nil {
		return process.Outcome{}, fmt.Errorf("cannot make a home for the sandbox: %w", err)
	}
	defer home.release()
	server, err := proxy.Start(judge)
	if err != nil {
		return process.Outcome{}, fmt.Errorf("cannot start the sandbox's proxy: %w", err)
	}
	defer server.Close()
	rules.Servers = append(rules.Servers, server.Address)
	command.Sandbox, command.Held = rules, judge.held
	command.Env = b.finishEnv(withProxy(append(b.passedEnv(), home.env...), server.Address), command)
	return process.Run(ctx, command)
}

// runBare runs a command with no sandbox. Unless the user has switched that off, it needs their consent.
func (b Box) runBare(ctx context.Context, command process.Command, text string) (process.Outcome, error) {
	env := b.Env
	if b.Policy.Sandbox {
		if err := b.consent(ctx, Request{Command: text, NoSandbox: sandbox.Holds().Error()}); err != nil {
			return process.Outcome{}, err
		}
		env = append(b.passedEnv(), named(b.Env, placeVariables)...)
	}
	command.Env = b.finishEnv(env, command)
	return process.Run(ctx, command)
}

// finishEnv leaves the last word to the command's own variables.
func (b Box) finishEnv(env []string, command process.Command) []string {
	env = append(slices.Clip(env), "TMPDIR="+b.Scratch, "TMP="+b.Scratch, "TEMP="+b.Scratch)
	if b.Adapt != nil {
		env = b.Adapt(env)
	}
	var blank []string
	if b.Agent != nil {
		for _, name := range b.Agent.Blank {
			blank = append(blank, name+"=")
		}
	}
	return slices.Concat(blank, env, command.Env)
}

func (b Box) sandboxPolicy(command process.Command, text string) (rules sandbox.Policy, err error) {
	const megabyte = 1 << 20
	s, hosts := b.Policy.Settings, b.hosts()
	rules = sandbox.Policy{
		Servers: hosts.servers(), LoopbackUDP: slices.Contains(hosts, loopbackUDP), Network: slices.Contains(hosts, allHosts),
		Limits: sandbox.Limits{Memory: int64(s.MaxMemoryMB) * megabyte, Disk: int64(s.MaxDiskMB) * megabyte, Processes: s.MaxProcesses},
	}
	if rules.Write, err = b.writable(); err != nil {
		return rules, err
	}
	if b.Shared != nil && keepsDefault(s.Writable) {
		rules.Write = append(rules.Write, b.Shared()...)
	}
	rules.Sockets = b.listed(s.Sockets)
	rules.Read, rules.Hide = b.readable(command.Args, text, rules.Network)
	return rules, nil
}

func (b Box) getenv(name string) string { return process.Getenv(b.Env, name) }

var loopback = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
