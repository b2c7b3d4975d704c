package tasks

import (
	"context"

	"squadls/skills"
	"squadls/squads/internal/checkout"
	"squadls/tools"
	"squadls/tools/policy"
	"squadls/wiki"
)

// Options tie a [Client] or a worker to one workspace.
type Options struct {
	// Home is the squadls home, and Workspace the project's folder. Both are
	// absolute, and Workspace has its symlinks resolved.
	Home, Workspace string
	// Current is asked each time settings or tools are needed, so that a change
	// reaches tasks that are already running. A task runs in its squad's project, so
	// the workspace asked about may be another.
	Current func(workspace string) (Setup, error)
	// Release says that Current will not be asked about a workspace again.
	Release func(workspace string)
	// Database returns the URL of Postgres, or "" for SQLite in the home.
	Database func() string
	Version  string
}

// redact hides the secrets in a text, if the workspace's policy says so.
func (o Options) redact(workspace, text string) string {
	setup, _ := o.Current(workspace) // A broken config comes with the default policy.
	return setup.Policy.Redact(text)
}

// A Setup is the settings and tools in force at one moment.
type Setup struct {
	Settings
	Models
	Policy policy.Policy
	// These are functions because most steps need neither the scans nor the servers.
	// TaskTools are a specialist's, and AllTools the orchestrator's.
	TaskTools, AllTools func(context.Context) (*tools.Registry, error)
	Wiki                func() *wiki.Wiki
	Skills              func() *skills.Catalogue
	// ConfigFile is where errors tell the user to change a setting.
	ConfigFile string
}

// Settings is the [tasks] table of the config.
type Settings struct {
	// SetupCommand and CheckCommand are detected from the project if nil.
	SetupCommand  *string  `toml:"setup"`
	CheckCommand  *string  `toml:"check"`
	Copy          []string `toml:"copy"`
	MaxRevisions  int      `toml:"max_revisions"`
	MaxTurns      int      `toml:"max_turns"`
	MaxTokens     int      `toml:"max_tokens"`
	PeerReviewers int      `toml:"peer_reviewers"`
	Parallel      int      `toml:"parallel"`
	KeepDays      int      `toml:"keep_days"`
	Queue         string   `toml:"queue"`
}

// DefaultSettings returns the settings of an empty config.
func DefaultSettings() Settings {
	return Settings{MaxRevisions: 2, MaxTurns: 200, MaxTokens: 5_000_000, PeerReviewers: 1, Parallel: 4, KeepDays: 14}
}

// source says what a checkout of a workspace holds.
func (s Setup) source(workspace, home string, buffers map[string][]byte) checkout.Source {
	return checkout.Source{Workspace: workspace, Buffers: buffers, Copy: s.Copy, Skip: home, Protected: s.Policy.Protects}
}
