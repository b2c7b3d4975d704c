// Package settings holds the part of the config that tasks go by, and says how
// a client or a worker comes by it.
package settings

// Tasks is the [tasks] table of the config.
type Tasks struct {
	// SetupCommand and CheckCommand are detected from the project if nil.
	SetupCommand  *string  `toml:"setup"`
	CheckCommand  *string  `toml:"check"`
	Copy          []string `toml:"copy"`
	MaxRevisions  int      `toml:"max_revisions"`
	MaxTurns      int      `toml:"max_turns"`
	MaxTokens     int      `toml:"max_tokens"`
	MaxCost       float64  `toml:"max_cost"`
	Attempts      int      `toml:"attempts"`
	AttemptModels []string `toml:"attempt_models"`
	PeerReviewers int      `toml:"peer_reviewers"`
	Parallel      int      `toml:"parallel"`
	PoolSize      int      `toml:"pool_size"`
	KeepDays      int      `toml:"keep_days"`
	Queue         string   `toml:"queue"`
}

// MaxAttempts bounds how many times a task is tried at once.
const MaxAttempts = 8

// DefaultTasks returns the settings of an empty config.
func DefaultTasks() Tasks {
	return Tasks{MaxRevisions: 2, MaxTurns: 200, MaxTokens: 5_000_000, MaxCost: 10, Attempts: 1, PeerReviewers: 1, Parallel: 4, PoolSize: 4, KeepDays: 14}
}

// Database is the [database] table of the config.
type Database struct {
	URL string `toml:"url"`
}

const (
	// DatabaseVariable overrides database.url.
	DatabaseVariable = "SQUADLS_DATABASE_URL"
	// PasswordVariable is where Postgres clients look for a password that the URL lacks.
	PasswordVariable = "PGPASSWORD"
)
