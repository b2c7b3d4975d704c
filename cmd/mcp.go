package cmd

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"squadls/tools/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the wiki, skill and squad tools to another agent, over MCP on stdio",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.json = false // Standard output carries only the protocol.
			return a.workspace.ServeMCP(command.Context(), os.Stdin, os.Stdout)
		},
	}
	command.AddCommand(a.mcpLoginCommand(), a.mcpLogoutCommand())
	return command
}

func (a *app) mcpLoginCommand() *cobra.Command {
	options := mcp.LoginOptions{Show: func(page string) {
		fmt.Fprintf(os.Stderr, "To log in, open this page in a browser on this machine:\n%s\n", printable(page))
	}}
	command := &cobra.Command{
		Use:   "login NAME",
		Short: "Log in to an MCP server of the config, by OAuth",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := a.workspace.LoginToMCP(command.Context(), args[0], options); err != nil {
				return err
			}
			return a.print(map[string]any{"server": args[0], "loggedIn": true}, func(p *printer) { p.line("Logged in to %s.", printable(args[0])) })
		},
	}
	command.Flags().StringVar(&options.ClientID, "client-id", "", "a client that you have registered with the server")
	command.Flags().IntVar(&options.Port, "port", 0, "the port in http://127.0.0.1:PORT/callback, where the browser returns (default: any)")
	return command
}

func (a *app) mcpLogoutCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "logout NAME",
		Short: "Delete the tokens that a login has stored",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			wasLoggedIn, err := a.workspace.LogoutOfMCP(command.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(map[string]any{"server": args[0], "loggedIn": false}, func(p *printer) {
				if wasLoggedIn {
					p.line("Logged out of %s.", printable(args[0]))
				} else {
					p.line("You were not logged in to %s.", printable(args[0]))
				}
			})
		},
	}
}
