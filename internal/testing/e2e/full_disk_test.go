//go:build servers && linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"squadls/internal/testing/need"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

const namespaceVariable = "SQUADLS_TEST_NAMESPACE"

// TestFullDisk runs itself again in a mount namespace, where the home is a small tmpfs.
func TestFullDisk(t *testing.T) {
	if os.Getenv(namespaceVariable) == "" {
		t.Parallel()
		inner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestFullDisk$")
		inner.Env = append(os.Environ(), namespaceVariable+"=1", "SQUADLS_BINARY="+binary)
		inner.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
		if output, err := inner.CombinedOutput(); os.IsPermission(err) {
			need.Lacking(t, "this user cannot make a mount namespace:", err)
		} else if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	s := newScene(t, `shell {"command":"echo once >> count"}`+"\n!hold full\n"+raiseRetries, nil)
	s.model.FollowConversations(0)
	s.must(syscall.Mount("tmpfs", s.Home, "tmpfs", 0, "size=16m,mode=700"))
	t.Cleanup(func() {
		_, _ = s.run("worker", "--stop")
		s.must(syscall.Unmount(s.Home, syscall.MNT_DETACH))
	})
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL())))
	id := s.delegate("--agent", "Face", "Raise the retries")
	s.must(s.model.AwaitHeld(t.Context(), "full"))

	ballast := filepath.Join(s.Home, "ballast")
	fill := func() {
		if err := os.WriteFile(ballast, make([]byte, 16<<20), 0o600); err == nil {
			t.Fatal("the disk did not fill")
		}
	}
	fill()
	s.model.Release("full")
	s.until("the worker has stopped", func() bool { return s.workerPID() == 0 })
	for _, args := range [][]string{{"delegate", "--detach", "More"}, {"task", "show", id}} {
		fill()
		output, err := s.run(args...)
		if t.Log(output); err == nil || !strings.Contains(output, "disk is full") {
			t.Errorf("squadls %v ended with %v: %s", args, err, output)
		}
	}

	s.must(os.Remove(ballast))
	s.reaches(id, tasks.Ready)
	s.mustRun("task", "accept", id)
	s.wantDisk("count", "once\n")
	var verdict string
	if s.must(s.database().QueryRow("PRAGMA integrity_check").Scan(&verdict)); verdict != "ok" {
		t.Error(verdict)
	}
}
