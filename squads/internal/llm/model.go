// Package llm asks a model for its next message, over one of OpenAI's APIs
// or Anthropic's. It is the only package that knows their SDKs.
package llm

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"charm.land/catwalk/pkg/catwalk"

	"squadls/internal/fault"
	"squadls/internal/lazy"
)

const (
	apiOpenAI    = "openai"
	apiResponses = "responses"
	apiAnthropic = "anthropic"
	apiBedrock   = "bedrock" // Anthropic's, with a bearer token
	apiVertex    = "vertex"
	apiACP       = "acp"

	// DefaultName leaves the choice of model to an external agent.
	DefaultName = "default"
)

// A Model is one model of one provider.
type Model struct {
	Ref      string // provider/name, as the user wrote it
	Name     string // as the provider knows it
	Provider Provider
	Price    *Price // nil if none is known
	Like     string // the older model whose price and window are assumed, if any

	listed    *catwalk.Model // its entry in the catalogue, or that of Like
	listPrice bool           // Price is from there, and not the user's
}

// A Provider is a server of models: a [providers.NAME] table of the config.
type Provider struct {
	API             string            `toml:"api"`
	BaseURL         string            `toml:"base_url"`
	APIKeyEnv       string            `toml:"api_key_env"`
	HeadersEnv      map[string]string `toml:"headers_env"`    // variables, by header
	ContextWindow   int               `toml:"context_window"` // tokens; zero if not known
	SilenceSecs     int               `toml:"silence_secs"`
	ReasoningEffort string            `toml:"reasoning_effort"`
	Images          *bool             `toml:"images"` // whether its models can see; nil if not known
	// Command runs an external agent, which keeps its own state in Writable. It needs Hosts and Env.
	Command  []string `toml:"command"`
	Writable []string `toml:"writable"`
	Hosts    []string `toml:"hosts"`
	Env      []string `toml:"env"`
}

var builtIn = map[string]Provider{
	"openai":     {API: apiResponses, BaseURL: "https://api.openai.com/v1", APIKeyEnv: "OPENAI_API_KEY"},
	"anthropic":  {API: apiAnthropic, BaseURL: "https://api.anthropic.com", APIKeyEnv: "ANTHROPIC_API_KEY"},
	"gemini":     {API: apiOpenAI, BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", APIKeyEnv: "GEMINI_API_KEY"},
	"ollama":     {API: apiOpenAI, BaseURL: "http://127.0.0.1:11434/v1"},
	"openrouter": {API: apiOpenAI, BaseURL: "https://openrouter.ai/api/v1", APIKeyEnv: "OPENROUTER_API_KEY"},
	"cerebras":   {API: apiOpenAI, BaseURL: "https://api.cerebras.ai/v1", APIKeyEnv: "CEREBRAS_API_KEY"},
	"deepseek":   {API: apiOpenAI, BaseURL: "https://api.deepseek.com/v1", APIKeyEnv: "DEEPSEEK_API_KEY"},
	"fireworks":  {API: apiOpenAI, BaseURL: "https://api.fireworks.ai/inference/v1", APIKeyEnv: "FIREWORKS_API_KEY"},
	"groq":       {API: apiOpenAI, BaseURL: "https://api.groq.com/openai/v1", APIKeyEnv: "GROQ_API_KEY"},
	"mistral":    {API: apiOpenAI, BaseURL: "https://api.mistral.ai/v1", APIKeyEnv: "MISTRAL_API_KEY"},
	"moonshot":   {API: apiOpenAI, BaseURL: "https://api.moonshot.ai/v1", APIKeyEnv: "MOONSHOT_API_KEY"},
	"xai":        {API: apiOpenAI, BaseURL: "https://api.x.ai/v1", APIKeyEnv: "XAI_API_KEY"},
	"lmstudio":   {API: apiOpenAI, BaseURL: "http://127.0.0.1:1234/v1"},

	"copilot": {
		API: apiACP, Command: []string{"copilot", "--acp"}, Writable: []string{"~/.copilot"},
		Hosts: []string{"*.githubcopilot.com", "api.github.com"}, Env: []string{"COPILOT_*"},
	},
	"claude-code": {
		API: apiACP, Command: []string{"claude-agent-acp"}, Writable: []string{"~/.claude", "~/.claude.json"},
		Hosts: []string{"*.anthropic.com", "claude.ai", "platform.claude.com"}, Env: []string{"CLAUDE_CODE_*", "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL"},
	},
	"codex": {
		API: apiACP, Command: []string{"codex-acp"},
		// The rest of its folder holds past sessions and checkouts.
		Writable: []string{"~/.codex/auth.json", "~/.codex/config.toml", "~/.codex/AGENTS.md", "~/.codex/skills"},
		Hosts:    []string{"chatgpt.com", "api.openai.com", "auth.openai.com"}, Env: []string{"CODEX_PATH", "CODEX_CONFIG"},
	},
	"gemini-cli": {
		API: apiACP, Command: []string{"gemini", "--acp"}, Writable: []string{"~/.gemini"},
		Hosts: []string{"cloudcode-pa.googleapis.com", "generativelanguage.googleapis.com", "oauth2.googleapis.com"}, Env: []string{"GEMINI_*", "GOOGLE_CLOUD_*", "GOOGLE_GEMINI_BASE_URL"},
	},
	"opencode": {
		API: apiACP, Command: []string{"opencode", "acp"}, Writable: []string{"~/.local/share/opencode/auth.json", "~/.local/state/opencode", "~/.config/opencode"},
		Hosts: []string{"opencode.ai", "*.opencode.ai", "models.dev"}, Env: []string{"OPENCODE_*"},
	},
}

var variableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Resolve finds the model that "provider/name" refers to. A configured provider
// overrides the built-in one of its name, field by field.
func Resolve(ref string, configured map[string]Provider) (Model, error) {
	const example = `model = "ollama/qwen3"`
	if ref == "" {
		return Model{}, fault.NoModel.Errorf("no model is set; add a line like this to config.toml: %s", example)
	}
	providerName, name, _ := strings.Cut(ref, "/")
	if providerName == "" || name == "" {
		return Model{}, fault.NoModel.Errorf("model %q is not of the form provider/name; write it like this: %s", ref, example)
	}
	_, isBuiltIn := builtIn[providerName]
	own, isConfigured := configured[providerName]
	table := "\n\n[providers." + providerName + "]\n"
	cloud, isCloud := clouds[providerName]
	exampleURL := `base_url = "` + cmp.Or(cloud.BaseURL, "http://127.0.0.1:8080/v1") + `"`
	if !isBuiltIn && !isConfigured && !isCloud {
		known := maps.Clone(builtIn)
		maps.Copy(known, configured)
		return Model{}, fault.NoModel.Errorf("model %q names an unknown provider; use one of %s, or add this to config.toml with your server's address:%s%s",
			ref, strings.Join(slices.Sorted(maps.Keys(known)), ", "), table, exampleURL)
	}

	provider := defaultsOf(providerName, own).overriddenBy(own)
	address, err := url.Parse(provider.BaseURL)
	switch {
	case provider.API == apiACP && (len(provider.Command) == 0 || filepath.Base(provider.Command[0]) != provider.Command[0] && !filepath.IsAbs(provider.Command[0])):
		// A relative path would be looked up in the checkout, which agents write.
		return Model{}, fault.NoModel.Errorf("provider %s needs a program on the PATH, or an absolute path; in config.toml, write:%scommand = [\"my-agent\", \"--acp\"]", providerName, table)
	case !slices.Contains([]string{apiOpenAI, apiResponses, apiAnthropic, apiBedrock, apiVertex, apiACP}, provider.API):
		return Model{}, fault.NoModel.Errorf("provider %s has the unknown api %q; in config.toml, write:%sapi = %q  # or %q, or %q", providerName, provider.API, table, apiOpenAI, apiResponses, apiAnthropic)
	case provider.API != apiACP && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return Model{}, fault.NoModel.Errorf("provider %s needs an http or https base_url; in config.toml, write your server's address like this:%s%s", providerName, table, exampleURL)
	case provider.APIKeyEnv != "" && !variableName().MatchString(provider.APIKeyEnv):
		// The value is not shown, as it may be the key itself.
		return Model{}, fault.NoModel.Errorf("api_key_env of provider %s must name the variable that holds the key; in config.toml, write:%sapi_key_env = \"MY_API_KEY\"", providerName, table)
	}
	return Model{Ref: ref, Name: name, Provider: provider}, nil
}

func (p Provider) overriddenBy(own Provider) Provider {
	if own.BaseURL != "" && strings.TrimSuffix(own.BaseURL, "/") != strings.TrimSuffix(p.BaseURL, "/") {
		p.APIKeyEnv = "" // A provider's key goes to another server only if the user says so.
		if p.API == apiResponses {
			p.API = apiOpenAI // Few other servers speak it.
		}
	}
	if own.Command != nil {
		p.Command = own.Command
	}
	if own.Writable != nil {
		p.Writable = own.Writable
	}
	return Provider{
		Command: p.Command, Writable: p.Writable, Hosts: slices.Concat(p.Hosts, own.Hosts), Env: slices.Concat(p.Env, own.Env),
		API:             cmp.Or(own.API, p.API, apiOpenAI),
		BaseURL:         cmp.Or(own.BaseURL, p.BaseURL),
		APIKeyEnv:       cmp.Or(own.APIKeyEnv, p.APIKeyEnv),
		ContextWindow:   cmp.Or(own.ContextWindow, p.ContextWindow),
		HeadersEnv:      own.HeadersEnv,
		SilenceSecs:     own.SilenceSecs,
		ReasoningEffort: own.ReasoningEffort,
		Images:          own.Images,
	}
}

// IsExternal reports whether the model is an agent that runs over ACP, and not one to [Model.Complete].
func (m Model) IsExternal() bool { return m.Provider.API == apiACP }

// root is the base URL without the API's version, or a query.
func (m Model) root() string {
	address, _, _ := strings.Cut(m.Provider.BaseURL, "?")
	return strings.TrimSuffix(strings.TrimSuffix(address, "/"), "/v1")
}
