package cmd

import (
	"os"

	"github.com/spf13/cobra"

	"squadls/server/acp"
)

func (a *app) acpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "acp",
		Short: "Be an agent in Zed, JetBrains or another client of the Agent Client Protocol, on stdio",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.json = false // Standard output carries only the protocol.
			return acp.Serve(command.Context(), os.Stdin, os.Stdout, a.options)
		},
	}
}
