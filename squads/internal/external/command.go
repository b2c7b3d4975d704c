package external

import (
	"net"
	"slices"
	"strings"

	"squadls/internal/process"
	"squadls/tools/confine"
)

// run lets the agent have its own key, state and service, and reach our tools at a listener.
func (s *Session) run(command process.Command, tools net.Listener) (process.Outcome, error) {
	box, provider := s.Box, s.Model.Provider
	name, _, _ := strings.Cut(s.Model.Ref, "/")
	box.Agent = &confine.Agent{Name: name, State: provider.Writable, Hosts: append(slices.Clip(provider.Hosts), tools.Addr().String()), Env: provider.Env}
	if read := box.Read; read != nil {
		box.Read = func(string) []string { return read("") } // Its commands are not known beforehand.
	}
	if command.Args, command.Dir = provider.Command, box.Dir; s.Key != "" {
		command.Env = append(command.Env, provider.APIKeyEnv+"="+s.Key)
	}
	return box.Run(s.ctx, command)
}
