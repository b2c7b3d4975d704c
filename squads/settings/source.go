package settings

import (
	"cmp"
	"context"
	"os"
	"strings"

	"squadls/internal/fault"
	"squadls/skills"
	"squadls/squads/internal/llm"
	"squadls/tools"
	"squadls/tools/policy"
	"squadls/wiki"
)

// A Source ties a client or a worker to one workspace, and gives it the live config.
type Source struct {
	// Home is the squadls home, and Workspace the project's folder. Both are
	// absolute, and Workspace has its symlinks resolved.
	Home, Workspace string
	Version         string
	// Current is asked each time settings or tools are needed, so that a change
	// reaches tasks that are already running. A task runs in its squad's project, so
	// the workspace asked about may be another. A broken config comes with the defaults.
	Current func(workspace string) (Snapshot, error)
	// Release says that Current will not be asked about a workspace again.
	Release func(workspace string)
	// Database returns the URL of Postgres, or "" for SQLite in the home.
	Database func() string
}

// A Snapshot is the settings and tools in force at one moment.
type Snapshot struct {
	Tasks  Tasks
	Models Models
	Policy policy.Policy
	// These are functions because most steps need neither the scans nor the servers.
	// TaskTools are a specialist's, and AllTools the orchestrator's.
	TaskTools, AllTools func(context.Context) (*tools.Registry, error)
	Wiki                func() *wiki.Wiki
	Skills              func() *skills.Catalogue
	// Unconfined holds the commands of hooks, tools and MCP servers, which can run outside the sandbox.
	Unconfined [][]string
	// ConfigFile is where errors tell the user to change a setting.
	ConfigFile string
}

// Model returns the model of a tier, with all that is known of it. A model's own provider/name will do for a tier.
func (s Snapshot) Model(tier string) (llm.Model, error) {
	m := s.Models
	ref := cmp.Or(map[string]string{"high": m.Tiers.High, "medium": m.Tiers.Medium, "low": m.Tiers.Low}[tier], m.Model)
	if strings.Contains(tier, "/") {
		ref = tier
	}
	if ref == "" {
		return llm.Model{}, fault.NoModel.Errorf("no model is set; add this line at the top of %s:\n"+
			`  model = "provider/name"`+"\n(the built-in providers include anthropic, openai, gemini, openrouter and ollama, and agents such as copilot; \"squadls init\" helps you choose)", s.ConfigFile)
	}
	model, err := m.Resolve(ref)
	if err != nil {
		return model, fault.NoModel.Errorf("%s: %w", s.ConfigFile, err)
	}
	return model, nil
}

// CheckModel fails if a tier has no model, or env lacks its key.
func (s Snapshot) CheckModel(tier string, env []string) error {
	model, err := s.Model(tier)
	if err == nil {
		_, err = model.Key(env)
	}
	return err
}

type envKey struct{}

// WithEnv makes the clients that are given ctx act in env, not in this process's environment.
func WithEnv(ctx context.Context, env []string) context.Context {
	return context.WithValue(ctx, envKey{}, env)
}

// Env returns the environment, keys included, that a client acts in.
func Env(ctx context.Context) []string {
	if env, ok := ctx.Value(envKey{}).([]string); ok {
		return env
	}
	return os.Environ()
}
