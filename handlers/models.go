package handlers

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"squadls/internal/fileuri"
	"squadls/workspace/config"
)

type modelChoices struct {
	Model      string           `json:"model"` // empty until one is set
	ConfigFile fileuri.Path     `json:"configFile"`
	Providers  []providerChoice `json:"providers"`
}

type providerChoice struct {
	Name        string `json:"name"`
	Example     string `json:"example,omitzero"` // one of its models
	KeyVariable string `json:"keyVariable,omitzero"`
	HasKey      bool   `json:"hasKey"` // the server's environment has that variable
}

func listModels(_ context.Context, c call, _ scope) (modelChoices, error) {
	loaded := c.workspace.Config()
	choices := modelChoices{Model: loaded.Model, ConfigFile: fileuri.Path(config.HomeFile(c.session.options.Home))}
	presets := config.Presets()
	for _, name := range slices.Sorted(maps.Keys(loaded.Providers)) {
		if !slices.ContainsFunc(presets, func(p config.Preset) bool { return p.Provider == name }) {
			presets = append(presets, config.Preset{Provider: name})
		}
	}
	for _, preset := range presets {
		variable, _ := loaded.KeyVariable(preset.Provider + "/any") // A broken provider has a diagnostic.
		choices.Providers = append(choices.Providers, providerChoice{preset.Provider, preset.Example, variable, strings.TrimSpace(os.Getenv(variable)) != ""})
	}
	return choices, nil
}
