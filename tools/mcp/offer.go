package mcp

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// list returns those of the server's tools that the config asks for.
func (l *link) list(session *sdk.ClientSession) (Offer, error) {
	s, offer := l.server, Offer{Server: l.server.name}
	has := cmp.Or(session.InitializeResult().Capabilities, &sdk.ServerCapabilities{})
	var remotes []*sdk.Tool
	if has.Tools != nil || has.Resources == nil { // Some servers have tools and do not say so.
		var err error
		if remotes, err = l.wantedTools(session); err != nil {
			return offer, err
		}
	}
	var names []string
	for _, remote := range remotes {
		names = append(names, remote.Name)
		if tool, err := s.define(remote); err != nil {
			offer.Problems = append(offer.Problems, "a tool is left out: "+err.Error())
		} else {
			offer.Tools = append(offer.Tools, tool)
		}
	}
	if has.Resources != nil && s.wants(resourceTool) && !slices.Contains(names, resourceTool) {
		names, offer.Tools = append(names, resourceTool), append(offer.Tools, s.defineResourceTool())
	}
	for _, pattern := range s.Tools {
		if pattern != "*" && !slices.ContainsFunc(names, func(name string) bool { return s.matches(pattern, name) }) {
			offer.Problems = append(offer.Problems, fmt.Sprintf("the MCP server %s has no tool that matches %q; correct or remove that entry of tools", s.name, pattern))
		}
	}
	return offer, nil
}

func (l *link) wantedTools(session *sdk.ClientSession) (wanted []*sdk.Tool, _ error) {
	ctx, cancel := l.limited(l.life, startTimeoutSecs)
	defer cancel()
	for remote, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		if remote != nil && l.server.wants(remote.Name) {
			wanted = append(wanted, remote)
		}
		if len(wanted) > maxTools {
			return nil, fmt.Errorf("it has over %d; choose some with the key tools", maxTools)
		}
	}
	return wanted, nil
}

func (s *server) wants(tool string) bool {
	return s.Tools == nil || slices.ContainsFunc(s.Tools, func(pattern string) bool { return s.matches(pattern, tool) })
}

// matches also takes the name that "squadls tool list" shows.
func (s *server) matches(pattern, tool string) bool {
	own, _ := path.Match(pattern, tool) // A bad pattern matches nothing, which is reported.
	return own || pattern == "*" || pattern == localName(s.name, tool)
}
