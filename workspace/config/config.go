// Package config reads, checks, merges and edits the user's settings: a file in
// the squadls home, and one in the workspace that counts once it is trusted.
package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"squadls/internal/paths"
	"squadls/skills"
	tasksettings "squadls/squads/settings"
	"squadls/tools/builtin"
	"squadls/tools/custom"
	"squadls/tools/mcp"
	"squadls/tools/policy"
	"squadls/wiki"
)

// Config composes the settings that each package defines for itself. Each field
// has a row in the table of keys.
type Config struct {
	tasksettings.Models
	Tasks  tasksettings.Tasks     `toml:"tasks"`
	Skills skills.Settings        `toml:"skills"`
	Wiki   wiki.Settings          `toml:"wiki"`
	Policy policy.Settings        `toml:"policy"`
	Tools  map[string]custom.Tool `toml:"tools"`
	MCP    map[string]mcp.Server  `toml:"mcp"`
	// Hooks are the home's, then the workspace's.
	Hooks    []custom.Hook          `toml:"hooks"`
	Database tasksettings.Database  `toml:"database"`
	Update   builtin.UpdateSettings `toml:"update"`
}

func defaults() Config {
	return Config{Tasks: tasksettings.DefaultTasks(), Skills: skills.DefaultSettings(), Wiki: wiki.DefaultSettings(), Policy: policy.DefaultSettings()}
}

// Home returns the absolute path of the squadls home.
func Home() (string, error) {
	if home := os.Getenv("SQUADLS_HOME"); home != "" {
		return filepath.Abs(paths.Expand(home))
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find your home folder (%w); set SQUADLS_HOME", err)
	}
	return filepath.Join(user, ".squadls"), nil
}

// Places are the absolute paths of the squadls home and of a workspace. With no
// Workspace, there is only the home's file.
type Places struct{ Home, Workspace string }

// HomeFile returns the path of the home's config file.
func HomeFile(home string) string { return filepath.Join(home, "config.toml") }

// WorkspaceFile returns the path of the workspace's config file.
func (p Places) WorkspaceFile() string {
	return filepath.Join(p.Workspace, ".squadls", "config.toml")
}

// Owns reports whether path leads to one of the two config files.
func (p Places) Owns(path string) bool {
	return sameFile(path, HomeFile(p.Home)) || p.isWorkspaceFile(path)
}

// isWorkspaceFile is false for a file that is the home's too, as it is when the
// workspace is the user's home folder.
func (p Places) isWorkspaceFile(path string) bool {
	return p.Workspace != "" && sameFile(path, p.WorkspaceFile()) && !sameFile(path, HomeFile(p.Home))
}

func sameFile(a, b string) bool { return paths.Real(a) == paths.Real(b) }

// recordOf returns the file, in a folder of the home, that holds what is kept about path.
func (p Places) recordOf(folder, path, extension string) string {
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(p.Home, folder, fmt.Sprintf("%x%s", sum[:16], extension))
}

// Commands returns those of all hooks, tools and MCP servers.
func (c Config) Commands() (commands [][]string) {
	for _, hook := range c.Hooks {
		commands = append(commands, hook.Command)
	}
	for _, tool := range c.Tools {
		commands = append(commands, tool.Command)
	}
	for _, server := range c.MCP {
		commands = append(commands, server.Command)
	}
	return commands
}
