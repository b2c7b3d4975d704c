// Package policy holds the rules for calls by models: what they may run, which
// files they may touch, and which values they never see.
package policy

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// A Guard holds what outlives a change of the config: the rate limiters, and
// the values behind placeholders. It is safe for concurrent use.
type Guard struct {
	places
	vault    vault
	limiters limiters
}

type places struct{ home, workspace string }

// Places returns the squadls home and the workspace.
func (p places) Places() (home, workspace string) { return p.home, p.workspace }

// LoginsIn returns the folder of a home that holds OAuth tokens. No setting lets an agent read it.
func LoginsIn(home string) string { return filepath.Join(home, "logins") }

// NewGuard returns the guard of a workspace, given the squadls home. It touches no file.
func NewGuard(home, workspace string) *Guard {
	return &Guard{places: places{home, workspace}, vault: vault{home: home}}
}

// Under returns the policy that these settings describe. It is cheap.
func (g *Guard) Under(s Settings) Policy { return Policy{Settings: s, places: g.places, guard: g} }

// A Policy is a [Guard] under one version of the settings. The zero Policy
// redacts nothing and protects no file.
type Policy struct {
	Settings
	places
	guard *Guard
}

// Protects reports whether protected_paths covers name, a path with slashes
// that starts at the project. Letter case does not matter, and a protected
// folder covers all that is in it.
func (p Policy) Protects(name string) bool { return p.Protector()(name) }

// Protector is [Policy.Protects] for many names.
func (p Policy) Protector() func(name string) bool {
	var patterns []gitignore.Pattern
	for _, line := range p.ProtectedPaths {
		if strings.HasPrefix(line, "./") {
			line = line[1:] // git would match nothing
		}
		patterns = append(patterns, gitignore.ParsePattern(strings.ToLower(line), nil))
	}
	matcher := gitignore.NewMatcher(patterns)
	return func(name string) bool {
		parts := strings.Split(strings.ToLower(path.Clean(name)), "/")
		// Each folder on the way is judged first, so that no exception reaches into it.
		for i := range parts {
			if parts[i] != "." && matcher.Match(parts[:i+1], true) {
				return true
			}
		}
		return false
	}
}
