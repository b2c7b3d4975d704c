package config

import "os/exec"

// A Preset is a provider that needs no table.
type Preset struct {
	Provider string
	Example  string // the name of one of its models, if one is known to exist
	// Program is what an external agent runs, and Package has it on npm.
	Program, Package string
}

// Presets lists the built-in providers.
func Presets() []Preset {
	service := func(name, example string) Preset { return Preset{Provider: name, Example: example} }
	return []Preset{
		service("anthropic", "claude-sonnet-5-5"), service("openai", "gpt-5.5"), service("openrouter", ""), service("ollama", ""),
		service("gemini", "gemini-3.5-flash"), service("cerebras", "gpt-oss-120b"), service("deepseek", "deepseek-v4-pro"), service("fireworks", ""),
		service("groq", ""), service("mistral", ""), service("moonshot", "kimi-k3"), service("xai", "grok-4.5"), service("lmstudio", ""),
		{"claude-code", "default", "claude-agent-acp", "@agentclientprotocol/claude-agent-acp"},
		{"codex", "default", "codex-acp", "@agentclientprotocol/codex-acp"},
		{"copilot", "default", "copilot", "@github/copilot"},
		{"gemini-cli", "default", "gemini", "@google/gemini-cli"},
		{"opencode", "default", "opencode", "opencode-ai"},
	}
}

// IsInstalledAgent reports whether the preset is an external agent whose program is on the PATH.
func (p Preset) IsInstalledAgent() bool {
	_, err := exec.LookPath(p.Program)
	return err == nil
}
