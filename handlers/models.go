package handlers

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"squadls/internal/fileuri"
	"squadls/workspace/config"
)

type modelChoices struct {
	Model      string       `json:"model"` // empty until one is set
	ConfigFile fileuri.Path `json:"configFile"`
	// Overrides says, a sentence each, where another model is used than the one that the user's own config names.
	Overrides []string         `json:"overrides"`
	Providers []providerChoice `json:"providers"`
}

type providerChoice struct {
	Name        string        `json:"name"`
	Example     string        `json:"example,omitzero"` // one of its models
	KeyVariable string        `json:"keyVariable,omitzero"`
	HasKey      bool          `json:"hasKey"` // the server's environment has that variable
	Status      string        `json:"status"` // what it has or still needs, in words that follow its name
	Models      []modelChoice `json:"models,omitzero"`
}

type modelChoice struct {
	Name          string      `json:"name"`            // without the provider's
	Detail        string      `json:"detail,omitzero"` // the rest, in words
	ContextWindow int         `json:"contextWindow,omitzero"`
	Price         *modelPrice `json:"price,omitzero"`
}

// A modelPrice is dollars for a million tokens.
type modelPrice struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

type modelsParams struct {
	scope
	// Provider is one whose local server may be asked for its models, though the config does not name it.
	Provider string `json:"provider,omitzero"`
}

func listModels(ctx context.Context, c call, params modelsParams) (modelChoices, error) {
	loaded := c.workspace.Config()
	choices := modelChoices{Model: loaded.Model, ConfigFile: fileuri.Path(config.HomeFile(c.session.options.Home))}
	choices.Overrides = orEmpty(c.workspace.ConfigPlaces().Overrides("model"))
	presets := config.Presets()
	for _, name := range slices.Sorted(maps.Keys(loaded.Providers)) {
		if !slices.ContainsFunc(presets, func(p config.Preset) bool { return p.Provider == name }) {
			presets = append(presets, config.Preset{Provider: name})
		}
	}
	// Those that the user has set up or installed would be lost among the built-in ones.
	slices.SortStableFunc(presets, func(a, b config.Preset) int { return rankOf(loaded, a) - rankOf(loaded, b) })
	// Each server may take seconds not to answer.
	choices.Providers = iter.Mapper[config.Preset, providerChoice]{MaxGoroutines: len(presets)}.Map(presets, func(preset *config.Preset) providerChoice {
		name := preset.Provider
		variable, _ := loaded.KeyVariable(name + "/any") // A broken provider has a diagnostic.
		choice := providerChoice{Name: name, Example: preset.Example, KeyVariable: variable, HasKey: strings.TrimSpace(os.Getenv(variable)) != ""}
		choice.Status = statusOf(*preset, choice)
		models := loaded.Known(name)
		if _, configured := loaded.Providers[name]; configured || name == params.Provider || strings.HasPrefix(loaded.Model, name+"/") {
			models = loaded.Offered(ctx, name, os.Environ())
		}
		for _, model := range models {
			one := modelChoice{Name: model.Name, Detail: model.Summary(), ContextWindow: model.Provider.ContextWindow}
			if model.Price != nil {
				one.Price = &modelPrice{model.Price.Input, model.Price.Output}
			}
			choice.Models = append(choice.Models, one)
		}
		return choice
	})
	return choices, nil
}

func statusOf(preset config.Preset, choice providerChoice) string {
	switch {
	case preset.Program != "" && !preset.IsInstalledAgent():
		return "needs npm install -g " + preset.Package
	case choice.HasKey:
		return "has a key"
	case choice.KeyVariable != "":
		return "needs an API key"
	case preset.Program != "":
		return "is installed, and uses its own login"
	}
	return "needs no key"
}

func rankOf(loaded *config.Loaded, preset config.Preset) int {
	if _, configured := loaded.Providers[preset.Provider]; configured {
		return 0
	}
	if preset.IsInstalledAgent() {
		return 1
	}
	return 2
}

type modelTrial struct {
	Model string `json:"model"`
}

func tryModel(ctx context.Context, c call, _ scope) (modelTrial, error) {
	model, err := c.workspace.Tasks().TryModel(ctx)
	return modelTrial{model}, err
}
