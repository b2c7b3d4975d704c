//go:build servers

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"squadls/internal/testing/scripted"
)

// A realAgent is a vendor's agent, and how the scripted model speaks to it.
type realAgent struct {
	Name string
	// Model is one that it can be told to use, and ModelSent matches a request for that.
	Model, ModelSent string
	// KeyVariable is for api_key_env, if it needs a key.
	KeyVariable string

	// These are formats of a script's lines. The arguments are JSON strings, but for the name of one of our tools.
	ours, shell, read, create, edit string
	// env leads it to the scripted model.
	env func(*scripted.Server) []string
}

var realAgents = []realAgent{{
	Name: "claude-code", Model: "haiku", ModelSent: `"model":"claude-haiku`, KeyVariable: "ANTHROPIC_API_KEY",
	ours:   "mcp__squadls__%s",
	shell:  `Bash {"command": %s}`,
	read:   `Read {"file_path": %s}`,
	create: `Write {"file_path": %s, "content": %s}`,
	edit:   `Edit {"file_path": %s, "old_string": %s, "new_string": %s}`,
	env:    func(model *scripted.Server) []string { return []string{"ANTHROPIC_BASE_URL=" + model.AnthropicURL()} },
}, {
	Name: "codex", Model: "gpt-6-luna", ModelSent: `"model":"gpt-6-luna"`, KeyVariable: "OPENAI_API_KEY",
	ours:   "mcp__squadls.%s",
	shell:  `await tools.exec_command({cmd: %s})`,
	read:   `mcp__squadls.file_ops {"operation": "read", "path": %s}`,
	create: `await tools.apply_patch("*** Begin Patch\n*** Add File: " + %s + "\n+" + %s + "*** End Patch")`,
	edit:   `await tools.apply_patch("*** Begin Patch\n*** Update File: " + %s + "\n@@\n-" + %s + "\n+" + %s + "\n*** End Patch")`,
	env: func(model *scripted.Server) []string {
		return []string{fmt.Sprintf(`CODEX_CONFIG={"model_provider": "scripted", "model_providers": {"scripted": {"name": "Scripted", "base_url": %q, "requires_openai_auth": true}}}`, model.URL())}
	},
}, {
	Name:   "copilot",
	ours:   "squadls-%s",
	shell:  `bash {"command": %s, "description": "Run it"}`,
	read:   `view {"path": %s}`,
	create: `create {"path": %s, "file_text": %s}`,
	edit:   `edit {"path": %s, "old_str": %s, "new_str": %s}`,
	env:    offlineCopilot,
}, {
	Name: "gemini-cli", Model: "gemini-2.5-flash", ModelSent: `/gemini-[\d.]+-flash`, KeyVariable: "GEMINI_API_KEY",
	ours:   "mcp_squadls_%s",
	shell:  `run_shell_command {"command": %s}`,
	read:   `read_file {"file_path": %s}`,
	create: `write_file {"file_path": %s, "content": %s}`,
	edit:   `replace {"file_path": %s, "old_string": %s, "new_string": %s, "instruction": "Edit it"}`,
	env: func(model *scripted.Server) []string {
		return []string{"GOOGLE_GEMINI_BASE_URL=" + model.AnthropicURL(), "GEMINI_MODEL=gemini-2.5-pro"}
	},
}, {
	Name: "opencode", Model: "scripted/other", ModelSent: `"model":"other"`,
	ours:   "squadls_%s",
	shell:  `bash {"command": %s, "description": "Run it"}`,
	read:   `read {"filePath": %s}`,
	create: `write {"filePath": %s, "content": %s}`,
	edit:   `edit {"filePath": %s, "oldString": %s, "newString": %s}`,
	env: func(model *scripted.Server) []string {
		return []string{fmt.Sprintf(`OPENCODE_CONFIG_CONTENT={"model": "scripted/test", "provider": {"scripted": {"options": {"baseURL": %q}, `+
			`"models": {"test": {"modalities": {"input": ["text", "image"], "output": ["text"]}}, "other": {}}}}}`, model.URL())}
	},
}}

// TestAgents has each real agent play the stories in testdata/agents, on the scripted model.
func TestAgents(t *testing.T) {
	needNoNetwork(t)
	stories := template.Must(template.ParseGlob("../../../testdata/agents/*.txtar"))
	for _, agent := range realAgents {
		t.Run(agent.Name, func(t *testing.T) {
			dir := t.TempDir()
			for _, story := range stories.Templates() {
				var text strings.Builder
				must(t, story.Execute(&text, agent))
				must(t, os.WriteFile(filepath.Join(dir, story.Name()), []byte(text.String()), 0o600))
			}
			play(t, dir, nil, func(s *scenario) (env []string) {
				for _, agent := range realAgents {
					if env = append(env, agent.env(s.model)...); agent.KeyVariable != "" {
						env = append(env, agent.KeyVariable+"=made-up-key")
					}
				}
				return env
			})
		})
	}
}

// Provider returns the agent's table of the config.
func (a realAgent) Provider() string {
	if a.KeyVariable == "" {
		return ""
	}
	return fmt.Sprintf("[providers.%s]\napi_key_env = %q", a.Name, a.KeyVariable)
}

// Other returns the agent of another vendor.
func (a realAgent) Other() realAgent {
	i := slices.IndexFunc(realAgents, func(other realAgent) bool { return other.Name == a.Name })
	return realAgents[(i+1)%len(realAgents)]
}

// Ours returns the agent's name for one of our tools.
func (a realAgent) Ours(tool string) string {
	if a.Name == "gemini-cli" && tool == "ask_user" {
		tool = "ask_developer"
	}
	return fmt.Sprintf(a.ours, tool)
}

func (a realAgent) Run(command string) string {
	return scriptLine(a.Ours("shell")+` {"command": %s}`, command)
}
func (a realAgent) OwnShell(command string) string    { return scriptLine(a.shell, command) }
func (a realAgent) Read(path string) string           { return scriptLine(a.read, path) }
func (a realAgent) Create(path, text string) string   { return scriptLine(a.create, path, text) }
func (a realAgent) Edit(path, from, to string) string { return scriptLine(a.edit, path, from, to) }

func scriptLine(format string, texts ...string) string {
	var quoted []any
	for _, text := range texts {
		encoded, _ := json.Marshal(text)
		quoted = append(quoted, encoded)
	}
	line := fmt.Sprintf(format, quoted...)
	if strings.HasPrefix(line, "await ") { // Codex's models call its own tools from JavaScript.
		return scriptLine("exec %s", line)
	}
	return line
}
