package cmd

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"squadls/internal/fault"
	"squadls/workspace/config"
)

const configTemplate = `# Settings for squadls. Saving this file applies it; "squadls doctor" checks it.
# An editor that runs squadls here completes and explains every key.

# The model that agents use, as provider/name. It must be able to call tools.
model = ""

[models]                   # other models for some agents; each defaults to the one above
# high = "provider/name"   # leads
# review = "provider/name" # reviewers

[tasks]
# check = "make test"      # what a change must pass; by default, detected from the project
# max_tokens = 5000000     # the most that one task may spend
`

// A modelChoice is what init writes.
type modelChoice struct {
	model                     string
	baseURL, api, keyVariable string // of its provider
}

func (c modelChoice) provider() string {
	provider, _, _ := strings.Cut(c.model, "/")
	return provider
}

func (c modelChoice) changes() []config.Change {
	return slices.DeleteFunc([]config.Change{
		{Key: "model", Value: c.model},
		config.ProviderChange(c.provider(), "api", c.api),
		config.ProviderChange(c.provider(), "base_url", c.baseURL),
		config.ProviderChange(c.provider(), "api_key_env", c.keyVariable),
	}, func(change config.Change) bool { return change.Value == "" })
}

func (a *app) initCommand() *cobra.Command {
	var choice modelChoice
	command := &cobra.Command{
		Use:   "init",
		Short: "Choose a model, and write it in your config",
		Long: "init asks which model to use, unless --model says so. It contacts only a local server that you pick, for its models.\n" +
			"In a config that exists, it changes only what you choose.",
		Example: "  squadls init\n  squadls init --model anthropic/" + config.Presets()[0].Example +
			"\n  squadls init --model local/NAME --base-url http://127.0.0.1:8080/v1",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			home := config.Places{Home: a.options.Home}.Read()
			switch {
			case home.Err != nil:
				return home.Err
			case choice.model != "":
			case choice != modelChoice{} || a.json || !term.IsTerminal(int(os.Stdin.Fd())):
				return usagef("name a model with --model provider/name; the built-in providers are %s", strings.Join(builtInProviders(), ", "))
			default:
				if choice, err = askForModel(command.Context(), home.Config); err != nil {
					return err
				}
			}
			return a.writeChoice(choice, home.Config)
		},
	}
	command.Flags().StringVar(&choice.model, "model", "", "the model, as `provider/name`")
	command.Flags().StringVar(&choice.baseURL, "base-url", "", "the `URL` of a provider that is not built in")
	command.Flags().StringVar(&choice.api, "api", "", "the `API` that it speaks: openai (the default), responses, anthropic, bedrock or vertex")
	command.Flags().StringVar(&choice.keyVariable, "key-env", "", "the environment `VARIABLE` that holds its key")
	return command
}

func builtInProviders() (names []string) {
	for _, preset := range config.Presets() {
		names = append(names, preset.Provider)
	}
	return names
}

func (a *app) writeChoice(choice modelChoice, before config.Config) error {
	var keys []string
	for _, change := range choice.changes() {
		if err := change.Validate(); err != nil {
			return usageError{err}
		}
		keys = append(keys, change.Key)
	}
	if _, err := before.KeyVariable(choice.model); err != nil && choice.baseURL == "" {
		return usagef("unknown provider %q: use one of %s, or give its address with --base-url", choice.provider(), strings.Join(builtInProviders(), ", "))
	}
	places := a.workspace.ConfigPlaces()
	if err := places.Edit(configTemplate, choice.changes()...); err != nil {
		return err
	}
	after := config.Places{Home: places.Home}.Read()
	variable, err := after.KeyVariable(choice.model)
	if err != nil {
		return fault.BadConfig.Errorf("%w", err)
	}
	result := struct {
		Path        string   `json:"path"`
		Model       string   `json:"model"`
		KeyVariable string   `json:"keyVariable,omitzero"`
		Warnings    []string `json:"warnings"`
	}{config.HomeFile(places.Home), choice.model, variable, append([]string{}, places.Caveats(keys...)...)}
	if variable != "" && !isSet(variable) {
		result.Warnings = append(result.Warnings, variable+" is not set. Put your key in it, in the environment that starts your editor or squadls.")
	}
	if program := missingProgram(after.Config, choice.provider()); program != "" {
		result.Warnings = append(result.Warnings, program+" is not on the PATH. Install it, and log in to it.")
	}
	if c := checkSandbox(a.workspace.Policy()); c.Status != healthy {
		result.Warnings = append(result.Warnings, "The sandbox is "+c.Message+". "+c.Fix)
	}
	return a.print(result, func(p *printer) {
		p.line("Set the model to %s in %s", p.paint(bold, result.Model), printable(result.Path))
		model, _ := after.Resolve(choice.model) // KeyVariable has done so too.
		p.block("", faint, model.Summary())
		p.block("", yellow, strings.Join(result.Warnings, "\n"))
		p.line(`Next, "squadls doctor" tries it with one tiny request, and "squadls check" runs a project's tests as a task would.`)
	})
}

func isSet(variable string) bool { return strings.TrimSpace(os.Getenv(variable)) != "" }

// programOf returns what a provider runs, or "" unless it is an external agent.
func programOf(current config.Config, provider string) string {
	if command := current.Providers[provider].Command; len(command) > 0 {
		return command[0]
	}
	for _, preset := range config.Presets() {
		if preset.Provider == provider {
			return preset.Program
		}
	}
	return ""
}

// missingProgram names the program of an external agent that is not installed.
func missingProgram(current config.Config, provider string) string {
	program := programOf(current, provider)
	if _, err := exec.LookPath(program); err == nil {
		return ""
	}
	return program
}
