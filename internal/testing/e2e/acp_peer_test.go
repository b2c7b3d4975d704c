//go:build servers

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestACPPeer has acpx, a client that shares no code with squadls, take a task to an accepted diff.
func TestACPPeer(t *testing.T) {
	s := newScene(t, `file_edit {"path":"limits","old":"3","new":"5"}`+"\nsay Raised.\n"+`file_edit {"path":"limits","old":"3","new":"6"}`, map[string]string{"limits": "3\n"})
	s.model.Append("Hannibal", "say Raised.\n"+routeToFace)
	for _, turn := range []struct{ policy, says, holds string }{{"--deny-all", "have not changed", "3\n"}, {"--approve-all", "Accepted task", "6\n"}} {
		client := exec.CommandContext(t.Context(), "acpx", "--agent", s.Binary+" acp", turn.policy, "--timeout", "60", "exec", "Raise the limit")
		client.Dir, client.Env = s.Project, s.Env
		output, _ := client.CombinedOutput() // It fails if it has denied anything.
		wantText(t, string(output), "is ready", "Hannibal approved", turn.says)
		if data, _ := os.ReadFile(filepath.Join(s.Project, "limits")); string(data) != turn.holds {
			t.Errorf("with %s, the file holds %q:\n%s", turn.policy, data, output)
		}
	}
}
