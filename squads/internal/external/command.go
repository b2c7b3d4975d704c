package external

import (
	"context"
	"net"
	"slices"
	"strings"

	"squadls/internal/nudge"
	"squadls/internal/process"
	"squadls/tools/confine"
)

// run lets the agent have its own key, state and service, and reach our tools at a listener.
func (s *Session) run(command process.Command, blank []string, tools net.Listener) (process.Outcome, error) {
	box, provider := s.Box, s.Model.Provider
	name, _, _ := strings.Cut(s.Model.Ref, "/")
	box.Agent = &confine.Agent{
		Name: name, State: provider.Writable, Env: provider.Env, Blank: blank,
		Hosts: append(slices.Clip(provider.Hosts), tools.Addr().String()), Needless: presetOf(s.Model).needless,
	}
	if box.User != nil {
		box.User = patientUser{box.User, s}
	}
	if read := box.Read; read != nil {
		box.Read = func(string) []string { return read("") } // Its commands are not known beforehand.
	}
	if command.Args, command.Dir = slices.Concat(provider.Command, command.Args), box.Dir; s.Key != "" {
		command.Env = append(command.Env, provider.APIKeyEnv+"="+s.Key)
	}
	return box.Run(s.ctx, command)
}

// A patientUser keeps a session from timing out while it is being asked.
type patientUser struct {
	confine.User
	session *Session
}

func (u patientUser) Ask(ctx context.Context, r confine.Request) (bool, error) {
	u.session.asking.Store(true)
	defer nudge.Send(u.session.heard)
	defer u.session.asking.Store(false)
	return u.User.Ask(ctx, r)
}
