package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/tools"
)

// Bound returns the caller with the bounds of an agent's file tools: its Scratch exists,
// and Protected and Restore are set. Env loses the withheld variables.
func (p Policy) Bound(c tools.Caller) (tools.Caller, error) {
	c.Env = p.Withhold(c.Env)
	if c.Scratch != "" {
		if err := os.MkdirAll(c.Scratch, 0o700); err != nil {
			return tools.Caller{}, fmt.Errorf("cannot make a temp folder: %w", err)
		}
	}
	c.Protected = p.protectedIn(c.Dir, p.workspace)
	c.Restore = func(text, _ string) (string, error) { return text, nil }
	if p.guard != nil {
		c.Restore = p.guard.vault.restore
	}
	return c, nil
}

// Withhold returns env less the variables that hold MCP servers' tokens.
func (p Policy) Withhold(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), p.withholds)
}

// ghLogins stay, since the github tool logs in with them.
const ghLogins = "GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN"

func (p Policy) withholds(envEntry string) bool {
	name, _, _ := strings.Cut(envEntry, "=")
	return slices.Contains(p.Withheld, name) && !among(name, ghLogins)
}

// protectedIn judges a real path from the first of the roots that holds it.
func (p Policy) protectedIn(roots ...string) func(path string) bool {
	protects := p.Protector()
	for i, root := range roots {
		roots[i] = paths.Real(root)
	}
	logins := paths.Real(LoginsIn(p.home))
	return func(path string) bool {
		if _, isLogin := paths.Within(logins, path); isLogin && p.home != "" { // A workspace may hold the home.
			return true
		}
		for _, root := range roots {
			if name, inside := paths.Within(root, path); inside {
				return protects(name)
			}
		}
		return protects(filepath.Base(path))
	}
}
