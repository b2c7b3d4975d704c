package settings

import (
	"context"
	"maps"
	"slices"
	"strings"

	"squadls/squads/internal/llm"
)

// Models is the part of the config that says which models agents use.
type Models struct {
	Model     string                  `toml:"model"`
	Tiers     Tiers                   `toml:"models"`
	Providers map[string]llm.Provider `toml:"providers"`
	Prices    map[string]llm.Price    `toml:"prices"` // by provider/name
	// OtherKeys names more variables that hold keys, such as an overridden provider's.
	OtherKeys []string `toml:"-"`
}

// Tiers is the [models] table. A tier that is empty uses the main model.
type Tiers struct {
	High   string `toml:"high"`
	Medium string `toml:"medium"`
	Low    string `toml:"low"`
	// Review takes the place of a reviewer's own tier, if it is set.
	Review string `toml:"review"`
}

// WithoutKeys returns env less every variable that may hold a provider's key.
func (m Models) WithoutKeys(env []string) []string {
	rest, _ := m.splitKeys(env)
	return rest
}

// Keys returns the values of those variables.
func (m Models) Keys(env []string) []string {
	_, keys := m.splitKeys(env)
	return keys
}

// splitKeys returns env less the providers' keys, and the values of those.
func (m Models) splitKeys(env []string) (rest, keys []string) {
	names := append(llm.KeyVariables(m.Providers), m.OtherKeys...)
	names = append(names, DatabaseVariable, PasswordVariable)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc(names, func(key string) bool { return strings.EqualFold(key, name) }) {
			keys = append(keys, strings.TrimSpace(value))
		} else {
			rest = append(rest, entry)
		}
	}
	return rest, keys
}

// KeyVariable returns the variable that holds the key of the model ref, written
// provider/name, or "" if it needs none. It fails if the model cannot be used.
func (m Models) KeyVariable(ref string) (string, error) {
	model, err := llm.Resolve(ref, m.Providers)
	return model.Provider.APIKeyEnv, err
}

// Resolve returns the model ref, with the user's settings on top of the catalogue's.
func (m Models) Resolve(ref string) (llm.Model, error) {
	model, err := llm.Resolve(ref, m.Providers)
	if err != nil {
		return model, err
	}
	if price, found := m.Prices[ref]; found {
		model.Price = &price
	}
	return model.WithCatalogue(), nil
}

// WithServer returns the settings with one more provider, which speaks OpenAI's chat API.
func (m Models) WithServer(name, baseURL, keyVariable string) Models {
	providers := map[string]llm.Provider{name: {BaseURL: baseURL, APIKeyEnv: keyVariable}}
	maps.Copy(providers, m.Providers)
	m.Providers = providers
	return m
}

// Known returns those of a provider's models that the catalogue has. It contacts no server.
func (m Models) Known(provider string) []llm.Model {
	sibling, _ := llm.Resolve(provider+"/any", m.Providers) // A broken provider has none.
	return m.resolveAll(provider, sibling.Siblings())
}

// Offered is like [Models.Known], but first asks a local server for its list, with the key from env.
func (m Models) Offered(ctx context.Context, provider string, env []string) []llm.Model {
	if sibling, _ := llm.Resolve(provider+"/any", m.Providers); sibling.IsLocal() {
		key, _ := sibling.Key(env) // Many list their models without one.
		if names := sibling.ServedSiblings(ctx, key); names != nil {
			return m.resolveAll(provider, names)
		}
	}
	return m.Known(provider)
}

func (m Models) resolveAll(provider string, names []string) (models []llm.Model) {
	for _, name := range names {
		if model, err := m.Resolve(provider + "/" + name); err == nil {
			models = append(models, model)
		}
	}
	return models
}
