//go:build servers

package e2e

import "testing"

// TestCopilot has the real Copilot CLI work offline, on the scripted model.
func TestCopilot(t *testing.T) {
	needNoNetwork(t)
	play(t, "../../../testdata/copilot", nil, func(s *scenario) []string { return offlineCopilot(s.model) })
}
