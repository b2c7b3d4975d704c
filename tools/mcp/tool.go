package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"squadls/internal/lazy"
	"squadls/internal/nudge"
	"squadls/tools"
)

func (s *server) define(remote *sdk.Tool) (tools.Tool, error) {
	schema, err := json.Marshal(usableSchema(remote.InputSchema))
	if err != nil {
		return tools.Tool{}, err
	}
	spec := s.spec(remote.Name, cmp.Or(remote.Description, remote.Title))
	return tools.DefineRaw(spec, schema, func(ctx context.Context, arguments json.RawMessage) (tools.Result, error) {
		return s.call(ctx, spec.Name, func(ctx context.Context, session *sdk.ClientSession) (*sdk.CallToolResult, error) {
			return session.CallTool(ctx, &sdk.CallToolParams{Name: remote.Name, Arguments: arguments})
		})
	})
}

// spec describes one of a server's tools. Its effect is Execute, whatever the server says of it.
func (s *server) spec(name, description string) tools.Spec {
	return tools.Spec{Name: localName(s.name, name), Description: description, Source: "mcp:" + s.name}
}

// call makes a tool's request, within the server's time.
func (s *server) call(ctx context.Context, tool string, request func(context.Context, *sdk.ClientSession) (*sdk.CallToolResult, error)) (tools.Result, error) {
	l, session, err := s.connection(ctx)
	if err != nil {
		return tools.Result{}, fmt.Errorf("%s failed: %w", tool, err)
	}
	ctx, cancel := l.limited(ctx, callTimeoutSecs)
	defer cancel()
	result, err := request(ctx, session)
	if err != nil {
		nudge.Send(l.stale) // That finds out whether the server is still there.
		return tools.Result{}, fmt.Errorf("%s failed: the MCP server %s gave no result: %w", tool, s.name, cmp.Or(context.Cause(l.life), context.Cause(ctx), err))
	}
	return resultOf(tool, result), nil
}

// connection starts the server again if it has died.
func (s *server) connection(ctx context.Context) (*link, *sdk.ClientSession, error) {
	s.pool.mu.Lock()
	s.start()
	l := s.link
	s.pool.mu.Unlock()
	if l != nil {
		select {
		case <-l.settled:
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	if l == nil || l.session == nil {
		return nil, nil, errors.New(cmp.Or(strings.Join(s.offer.Problems, "; "), errStopped.Error()))
	}
	return l, l.session, nil
}

var notInAName = lazy.Regexp(`[^A-Za-z0-9_-]`)

// localName keeps long names apart by a hash of the whole.
func localName(server, tool string) string {
	const longest = 64
	whole := server + "__" + tool
	name := notInAName().ReplaceAllString(whole, "_")
	if len(name) > longest {
		return fmt.Sprintf("%.*s_%.4x", longest-9, name, sha256.Sum256([]byte(whole)))
	}
	return name
}
