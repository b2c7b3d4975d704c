package workspace

import (
	"context"
	"fmt"

	"squadls/internal/fault"
	"squadls/tools/mcp"
)

// LoginToMCP has the user log in to one of the config's MCP servers.
func (w *Workspace) LoginToMCP(ctx context.Context, name string, options mcp.LoginOptions) error {
	server, err := w.mcpServer(name)
	if err != nil {
		return err
	}
	if err := w.toolbox.servers.Login(ctx, name, server, options); err != nil {
		return fmt.Errorf("cannot log in to the MCP server %s: %w", name, err)
	}
	return nil
}

// LogoutOfMCP forgets a login, and reports whether there was one.
func (w *Workspace) LogoutOfMCP(ctx context.Context, name string) (wasLoggedIn bool, err error) {
	server, err := w.mcpServer(name)
	if err != nil {
		return false, err
	}
	return w.toolbox.servers.Logout(ctx, name, server)
}

func (w *Workspace) mcpServer(name string) (mcp.Server, error) {
	loaded := w.Config()
	server, ok := loaded.MCP[name]
	if !ok && loaded.Err == nil {
		return server, fault.NotFound.Errorf(`no MCP server is named %q; add [mcp.%s] to the config, and run "squadls trust" if that is the workspace's`, name, name)
	}
	return server, loaded.Err
}
