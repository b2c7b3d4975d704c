package cmd

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"squadls/server"
)

func (a *app) serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the language server on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.json = false // Standard output carries only the protocol.
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(50) // The heap is small, so collecting is cheap, and the server runs all day.
			}
			return server.Serve(command.Context(), os.Stdin, os.Stdout, a.options)
		},
	}
	command.Flags().Bool("stdio", true, "accepted for clients that pass it; there is no other transport")
	return command
}
