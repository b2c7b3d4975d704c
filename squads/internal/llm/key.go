package llm

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/process"
)

// A Key is the secrets that go with each request to a provider.
type Key struct {
	Value   string            // of api_key_env; empty if it needs none
	Headers map[string]string // of headers_env
}

// Key returns the model's key from env, a list of NAME=value.
func (m Model) Key(env []string) (Key, error) {
	if variable := m.MissingVariable(env); variable != "" {
		return Key{}, fault.NoModel.Errorf("%s needs a key; set %s in the environment that starts your editor or squadls", m.Ref, variable)
	}
	key := Key{Headers: map[string]string{}}
	if m.Provider.APIKeyEnv != "" {
		key.Value = valueIn(env, m.Provider.APIKeyEnv)
	}
	for header, variable := range m.Provider.HeadersEnv {
		key.Headers[header] = valueIn(env, variable)
	}
	return key, nil
}

// MissingVariable names one that the model's key needs and env lacks, or is "".
func (m Model) MissingVariable(env []string) string {
	for _, variable := range m.Provider.keyVariables() {
		if valueIn(env, variable) == "" {
			return variable
		}
	}
	return ""
}

func valueIn(env []string, variable string) string {
	return strings.TrimSpace(process.Getenv(env, variable))
}

func (p Provider) keyVariables() []string {
	names := slices.Sorted(maps.Values(p.HeadersEnv))
	if p.APIKeyEnv != "" {
		return append([]string{p.APIKeyEnv}, names...)
	}
	return names
}

// KeyVariables returns, sorted, every variable that may hold a provider's key.
func KeyVariables(configured map[string]Provider) []string {
	names := []string{"ANTHROPIC_AUTH_TOKEN", "OPENAI_ADMIN_KEY"} // We never read these, but they are keys.
	for _, provider := range builtIn {
		names = append(names, provider.keyVariables()...)
	}
	for name, own := range configured {
		names = append(names, defaultsOf(name, own).overriddenBy(own).keyVariables()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (k Key) setHeaders(request *http.Request) {
	for header, value := range k.Headers {
		request.Header.Set(header, value)
	}
}

// hideIn returns a server's words without the secrets that they may repeat.
func (k Key) hideIn(text string) string {
	for _, secret := range append(slices.Collect(maps.Values(k.Headers)), k.Value) {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[key]")
		}
	}
	return text
}
