// Package config reads the user's settings.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"squadls/internal/fault"
	"squadls/squads/tasks"
)

// Config composes the settings that each package defines for itself.
type Config struct {
	tasks.Models
	Tasks tasks.Settings `toml:"tasks"`
}

// Home returns the absolute path of the squadls home.
func Home() (string, error) {
	if home := os.Getenv("SQUADLS_HOME"); home != "" {
		return filepath.Abs(home)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find your home folder (%w); set SQUADLS_HOME", err)
	}
	return filepath.Join(user, ".squadls"), nil
}

// File returns the path of a home's config file.
func File(home string) string { return filepath.Join(home, "config.toml") }

// Load reads a home's config. A home without one has the defaults.
func Load(home string) (Config, error) {
	defaults := Config{Tasks: tasks.DefaultSettings()}
	config := defaults
	data, err := os.ReadFile(File(home))
	if errors.Is(err, fs.ErrNotExist) {
		return defaults, nil
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil {
		err = toml.Unmarshal(data, &config)
	}
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		// Its own line number is one too high for an error at the end of a line.
		line := 1 + bytes.Count(data[:min(len(data), max(0, syntax.Position.Start))], []byte("\n"))
		return defaults, fault.BadConfig.Errorf("%s:%d: %s", File(home), line, syntax.Message)
	}
	if err == nil {
		err = config.validate()
	}
	if err != nil {
		return defaults, fault.BadConfig.Errorf("%s: %w", File(home), err)
	}
	return config, nil
}

func (c Config) validate() error {
	for _, setting := range []struct {
		key          string
		value, least int
	}{
		{"max_revisions", c.Tasks.MaxRevisions, 0},
		{"max_turns", c.Tasks.MaxTurns, 1},
		{"max_tokens", c.Tasks.MaxTokens, 1},
		{"peer_reviewers", c.Tasks.PeerReviewers, 0},
		{"parallel", c.Tasks.Parallel, 1},
	} {
		if setting.value < setting.least {
			return fmt.Errorf("tasks.%s is %d, and must be at least %d", setting.key, setting.value, setting.least)
		}
	}
	return nil
}
