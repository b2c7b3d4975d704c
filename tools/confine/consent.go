package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/digest"
	"squadls/internal/paths"
	"squadls/tools/policy"
)

// A Request is something that a command needs and no setting allows: a host, or to run with no sandbox.
type Request struct {
	Command   string
	Host      string
	NoSandbox string // why there is none
}

// Grant returns what consent to the request for good would allow.
func (r Request) Grant() string { return cmp.Or(r.Host, "commands with no sandbox") }

// A User is the person whom a box works for.
type User interface {
	// Answered returns what they have said of a request during this task, if anything.
	Answered(Request) (allowed, known bool)
	// Ask waits until they allow it, for this command or always. If they do not, the error is a [Refusal].
	Ask(context.Context, Request) (always bool, err error)
	// Tell lets them know what a command was refused.
	Tell(command string, refusals []string)
}

// A Refusal is the error of a request that has not been allowed.
type Refusal struct {
	Request
	Reason string // the user's, if they gave one
}

func (r Refusal) Error() string {
	var reason string
	if r.Reason != "" {
		reason = fmt.Sprintf(" (they said %q)", r.Reason)
	}
	if r.Host == "" {
		return fmt.Sprintf("it was not run: there is no sandbox (%s), and the developer has not allowed it without one%s", r.NoSandbox, reason)
	}
	return fmt.Sprintf("%s has not been allowed%s; %s", r.Host, reason, allowLine("hosts", r.Host))
}

// GrantsFile holds what the user has allowed for good in a policy's project, a line each.
func GrantsFile(p policy.Policy) string {
	home, workspace := p.Places()
	return filepath.Join(home, "allowed", digest.Of(workspace)[:16]+".txt")
}

// Grants returns the lines of the [GrantsFile].
func Grants(p policy.Policy) (grants []string) {
	for line := range strings.Lines(string(readSettings(GrantsFile(p)))) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			grants = append(grants, line)
		}
	}
	return grants
}

func (b Box) answered(r Request) (allowed, known bool) {
	if allowed = slices.Contains(Grants(b.Policy), r.Grant()); allowed || b.User == nil {
		return allowed, true
	}
	return b.User.Answered(r)
}

func (b Box) consent(ctx context.Context, r Request) error {
	switch allowed, known := b.answered(r); {
	case allowed:
		return nil
	case known:
		return Refusal{Request: r}
	}
	always, err := b.User.Ask(ctx, r)
	if always {
		return b.grant(r)
	}
	return err
}

func (b Box) grant(r Request) error {
	path, text := GrantsFile(b.Policy), "\n"+r.Grant()
	if _, workspace := b.Policy.Places(); !paths.Exists(path) {
		text = fmt.Sprintf("# What tasks in %q may do without asking. Delete a line to be asked again.", workspace) + text
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
