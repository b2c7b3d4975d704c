package cmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"

	"squadls/workspace/config"
)

// A providerOption is one numbered line of init's prompt.
type providerOption struct {
	config.Preset
	keyVariable, missingProgram string
}

func (o providerOption) hasKey() bool { return o.keyVariable != "" && isSet(o.keyVariable) }

func (o providerOption) status() string {
	switch {
	case o.missingProgram == o.Program && o.Program != "":
		return "needs npm install -g " + o.Package
	case o.missingProgram != "":
		return o.missingProgram + " is not installed"
	case o.Program != "" && o.keyVariable == "":
		return "is installed, and uses its own login"
	case o.keyVariable == "":
		return "needs no key"
	case o.hasKey():
		return o.keyVariable + " is set"
	}
	return "needs " + o.keyVariable
}

// providerOptions puts first the providers whose key is set, and then the agents that are installed.
func providerOptions(current config.Config) []providerOption {
	var keyed, installed, others []providerOption
	for _, preset := range config.Presets() {
		variable, _ := current.KeyVariable(preset.Provider + "/any") // A built-in provider always resolves.
		if option := (providerOption{preset, variable, missingProgram(current, preset.Provider)}); option.hasKey() {
			keyed = append(keyed, option)
		} else if option.Program != "" && option.missingProgram == "" {
			installed = append(installed, option)
		} else {
			others = append(others, option)
		}
	}
	return slices.Concat(keyed, installed, others)
}

func askForModel(ctx context.Context, current config.Config) (modelChoice, error) {
	signal.Reset(os.Interrupt) // Ctrl-C must end a wait for input, and nothing has been written yet.
	q := &questioner{printer: newPrinter(os.Stderr), input: bufio.NewScanner(os.Stdin)}
	if current.Model != "" {
		q.line("Your model is %s. Ctrl-C keeps it.", q.paint(bold, current.Model))
	}
	q.line("Where does the model run?")
	options := providerOptions(current)
	var rows [][]string
	for i, option := range options {
		rows = append(rows, []string{fmt.Sprintf("  %d", i+1), q.paint(bold, option.Provider), q.paint(faint, option.status())})
	}
	q.table(append(rows, []string{fmt.Sprintf("  %d", len(options)+1), q.paint(bold, "other"), q.paint(faint, "any server with the OpenAI API, such as llama.cpp")}))

	var number int
	q.ask("Provider", "1", func(answer string) error {
		if number, _ = strconv.Atoi(answer); number < 1 || number > len(options)+1 {
			return fmt.Errorf("type a number from 1 to %d", len(options)+1)
		}
		return nil
	})
	if q.err != nil {
		return modelChoice{}, q.err
	}

	var choice modelChoice
	preset := config.Preset{Provider: unusedProviderName(current)}
	if number <= len(options) {
		preset = options[number-1].Preset
	} else {
		validAs := func(key string) func(string) error {
			return func(answer string) error { return config.ProviderChange(preset.Provider, key, answer).Validate() }
		}
		choice.baseURL = q.ask("Its address", "http://127.0.0.1:8080/v1", validAs("base_url"))
		choice.keyVariable = q.ask("The variable that holds its key, if it needs one", "", validAs("api_key_env"))
		current.Models = current.WithServer(preset.Provider, choice.baseURL, choice.keyVariable)
	}
	if q.err == nil {
		choice.model = preset.Provider + "/" + q.askName(ctx, current, preset)
	}
	return choice, q.err
}

// askName lists a provider's models, and takes a number or any name.
func (q *questioner) askName(ctx context.Context, current config.Config, preset config.Preset) string {
	const maxListed = 40 // OpenRouter has hundreds.
	models := current.Offered(ctx, preset.Provider, os.Environ())
	listed := models[:min(len(models), maxListed)]
	var rows [][]string
	for i, model := range listed {
		rows = append(rows, []string{fmt.Sprintf("  %d", i+1), q.paint(bold, printable(model.Name)), q.paint(faint, model.Summary())})
	}
	if q.table(rows); len(models) > len(listed) {
		q.line("  and %d more, which you can type by name", len(models)-len(listed))
	}
	if len(models) == 1 {
		preset.Example = cmp.Or(preset.Example, printable(models[0].Name))
	}
	name := q.ask("Model", preset.Example, func(answer string) error {
		if number, err := strconv.Atoi(answer); answer == "" || err == nil && (number < 1 || number > len(listed)) {
			return errors.New("type the model's name, as the provider lists it, or its number in the list")
		}
		return nil
	})
	if number, err := strconv.Atoi(name); err == nil {
		return listed[number-1].Name
	}
	return name
}

// unusedProviderName keeps a new server from inheriting an earlier one's key.
func unusedProviderName(current config.Config) string {
	for name, n := "custom", 2; ; name, n = "custom"+strconv.Itoa(n), n+1 {
		if _, taken := current.Providers[name]; !taken {
			return name
		}
	}
}

// A questioner asks until its input ends, and then asks no more.
type questioner struct {
	*printer
	input *bufio.Scanner
	err   error
}

func (q *questioner) ask(question, suggestion string, valid func(string) error) string {
	if suggestion != "" {
		question += " [" + suggestion + "]"
	}
	for q.err == nil {
		fmt.Fprint(q, question, ": ")
		if q.err = q.Flush(); !q.input.Scan() {
			fmt.Fprintln(q.file)
			q.err = errors.New("no model was chosen; nothing was changed")
			break
		}
		answer := cmp.Or(strings.TrimSpace(q.input.Text()), suggestion)
		err := valid(answer)
		if err == nil {
			return answer
		}
		q.block("  ", yellow, err.Error())
	}
	return ""
}
