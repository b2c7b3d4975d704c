package cmd

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"squadls/internal/testing/promise"
)

func TestPromisedCommandLine(t *testing.T) {
	var facts []string
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		facts = append(facts, command.CommandPath())
		for count := range 4 {
			if (!command.HasSubCommands() || command.Name() == "mcp") && command.ValidateArgs(slices.Repeat([]string{"word"}, count)) == nil {
				facts = append(facts, fmt.Sprint(command.CommandPath(), " takes ", count, " arguments"))
			}
		}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			facts = append(facts, strings.Join([]string{command.CommandPath(), "--" + flag.Name, flag.Value.Type()}, " "))
			if flag.Shorthand != "" {
				facts = append(facts, command.CommandPath()+" -"+flag.Shorthand+" is --"+flag.Name)
			}
		})
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit((&app{}).rootCommand())
	promise.Keep(t, "cli", facts)
}
