package cmd

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// explainArguments has a command and those below it name the argument that is
// missing or extra. Cobra only counts them.
func explainArguments(command *cobra.Command) {
	for _, below := range command.Commands() {
		explainArguments(below)
	}
	count := command.Args
	if count == nil {
		return
	}
	command.Args = func(command *cobra.Command, args []string) error {
		if count(command, args) == nil {
			return nil
		}
		names := strings.Fields(command.Use)[1:]
		usage := strings.Join(append([]string{command.CommandPath()}, names...), " ")
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s is missing; the form is: %s", names[len(args)], usage)
		case len(names) == 0:
			return fmt.Errorf("%s takes no argument, and was given %q", usage, args[0])
		}
		return fmt.Errorf("%q is one argument too many, unless quotes are missing; the form is: %s", args[len(names)], usage)
	}
}

// explainFlag says how to give a text that was taken for a flag.
func explainFlag(command *cobra.Command, err error) error {
	if strings.Contains(command.Use, "TEXT") && strings.HasPrefix(err.Error(), "unknown") {
		return fmt.Errorf("%w; if that is part of the text, put -- before the text", err)
	}
	return err
}

const maxPiped = 64 << 20 // bytes

// textOf joins the words of a command line or, if they are just "-", reads standard input.
func textOf(words []string) (string, error) {
	if !slices.Equal(words, []string{"-"}) {
		return strings.Join(words, " "), nil
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return "", usagef(`"-" stands for a text that is piped in, and none is`)
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxPiped+1))
	if len(text) > maxPiped {
		return "", fmt.Errorf("standard input is over %d MiB", maxPiped>>20)
	}
	return string(text), err
}
