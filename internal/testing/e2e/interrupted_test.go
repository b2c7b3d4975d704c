//go:build unix

package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"squadls/squads/tasks"
)

const parts = 500

// A split is a task that adds many files, so that accepting it can be cut short.
type split struct {
	*scene
	id string
}

func newSplit(t *testing.T) split {
	s := newScene(t, fmt.Sprintf(`shell {"command":"mkdir parts; for i in $(seq %d); do echo $i > parts/$i; done"}`, parts), nil)
	return split{s, s.reaches(s.delegate("--agent", "Face", "Split it"), tasks.Ready).ID}
}

func (s split) count() int {
	entries, _ := os.ReadDir(s.path("parts")) // The folder comes and goes.
	return len(entries)
}

// cutShort signals a decision halfway. If it was too late for that, it takes the decision back and tries again.
func (s split) cutShort(verb, opposite string, signal syscall.Signal) {
	start := s.count()
	s.until("a signal comes in time", func() bool {
		decision := s.Command(s.t.Context(), "task", verb, s.id)
		s.must(decision.Start())
		s.until("the files change", func() bool { return max(s.count()-start, start-s.count()) > 2 })
		_ = decision.Process.Signal(syscall.SIGSTOP) // It may have finished.
		inTime := max(s.count()-start, start-s.count()) < parts-2
		_, _ = decision.Process.Signal(signal), decision.Process.Signal(syscall.SIGCONT)
		if _ = decision.Wait(); inTime {
			return true
		}
		_, _ = s.run("task", opposite, s.id) // There may be nothing to take back.
		return false
	})
}

func TestDecisionCutShortIsUndone(t *testing.T) {
	s := newSplit(t)
	for _, c := range []struct {
		verb, opposite string
		state          tasks.State
		files          int
	}{{"accept", "revert", tasks.Ready, 0}, {"revert", "accept", tasks.Accepted, parts}} {
		s.cutShort(c.verb, c.opposite, syscall.SIGKILL)
		listed, err := s.run("task", "list")
		s.must(err)
		if wantText(t, listed, "its "+c.verb+" was cut short; it has been undone in parts/1", string(c.state)); s.count() != c.files {
			t.Fatalf("after half of %s there are %d files, want %d", c.verb, s.count(), c.files)
		}
		s.mustRun("task", c.verb, s.id)
		if shown := s.mustRun("task", "show", s.id); strings.Contains(shown, "cut short") || s.count() != parts-c.files {
			t.Fatalf("after all of %s there are %d files, and\n%s", c.verb, s.count(), shown)
		}
	}
}

func TestAcceptFinishedByHand(t *testing.T) {
	s := newSplit(t)
	s.cutShort("accept", "revert", syscall.SIGKILL)
	for i := 1; i <= parts; i++ {
		s.must(os.WriteFile(s.path(fmt.Sprint("parts/", i)), fmt.Appendln(nil, i), 0o600))
	}
	s.git("add", "--all")
	s.git("commit", "--message=By hand")
	listed, err := s.run("task", "list")
	s.must(err)
	if wantText(t, listed, "nothing was undone", "accepted"); s.git("status", "--porcelain") != "" {
		t.Error("committed work was touched")
	}
}

func TestRecoverySparesWhatIsCommittedOrEdited(t *testing.T) {
	s := newSplit(t)
	s.cutShort("accept", "revert", syscall.SIGKILL)
	s.git("add", "parts/1")
	s.git("commit", "--message=One part")
	s.must(os.WriteFile(s.path("parts/10"), []byte("mine\n"), 0o600))
	wantText(t, s.mustRun("task", "show", s.id), "is ready", "or have open: parts/1;", "edited since: parts/10")
	if s.wantDisk("parts/1", "1\n"); s.count() != 2 {
		t.Errorf("there are %d files", s.count())
	}
	s.wantDisk("parts/10", "mine\n")
}

func TestRecoveryWaitsForItsBranch(t *testing.T) {
	s := newSplit(t)
	s.git("branch", "other")
	s.cutShort("accept", "revert", syscall.SIGKILL)
	s.git("add", "parts/1")
	s.git("commit", "--message=One part")
	s.git("checkout", "--quiet", "other")
	wantText(t, s.mustRun("task", "show", s.id), "its accept was cut short on branch main; switch back")
	s.refuses("cut short on another branch", "task", "accept", s.id)
	s.refuses("cut short on another branch", "task", "revise", s.id, "Again")

	s.git("checkout", "--quiet", "main")
	wantText(t, s.mustRun("task", "show", s.id), "it has been undone in parts/10", "or have open: parts/1")
	if s.mustRun("task", "revert", s.id); s.count() != 0 {
		t.Errorf("%d files are left", s.count())
	}
}

func TestForcedAcceptRecoversOnAnotherBranch(t *testing.T) {
	s := newSplit(t)
	s.cutShort("accept", "revert", syscall.SIGKILL)
	s.git("checkout", "--quiet", "-b", "other")
	if s.mustRun("task", "accept", s.id, "--force"); s.count() != parts {
		t.Fatalf("there are %d files", s.count())
	}
	if s.mustRun("task", "revert", s.id); s.count() != 0 {
		t.Errorf("%d files are left", s.count())
	}
}

func TestTerminalClosesDuringAccept(t *testing.T) {
	s := newSplit(t)
	if s.cutShort("accept", "revert", syscall.SIGHUP); s.count() != 0 {
		t.Errorf("%d files are left", s.count())
	}
	if task := s.show(s.id); task.State != tasks.Ready || task.Warns("interrupted") {
		t.Errorf("got %+v", task)
	}
}

func TestEditorNoticesAnAcceptThatDied(t *testing.T) {
	s := newSplit(t)
	w := s.window(s.Project)
	w.awaitTask(tasks.Ready)
	s.cutShort("accept", "revert", syscall.SIGKILL)
	if w.awaitMessage("its accept was cut short; it has been undone"); s.count() != 0 {
		t.Errorf("%d files are left", s.count())
	}
}

func TestSuspendedEditorStillHoldsItsEdits(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	id := w.ready().ID
	w.edit("= 10", "= 20")
	w.sync()
	w.must(w.server.Process.Signal(syscall.SIGSTOP))
	defer w.server.Process.Signal(syscall.SIGCONT) //nolint:errcheck // It is killed in the end anyway.
	w.refuses("limits.js has unsaved edits", "task", "accept", id)
}

func TestEditKeepsOwnerAndAttributes(t *testing.T) {
	s := newScene(t, raiseRetries+"\n", nil)
	file := s.path("limits.js")
	// Only root can give a file away, and not every disk has attributes; then those stay as they are.
	_, _ = os.Chown(file, 1234, 5678), unix.Setxattr(file, "user.note", []byte("kept"), 0)
	identity := func() string {
		var stat unix.Stat_t
		s.must(unix.Stat(file, &stat))
		note := make([]byte, 8)
		_, _ = unix.Getxattr(file, "user.note", note)
		return fmt.Sprint(stat.Uid, stat.Gid, stat.Ino, string(note))
	}
	before := identity()
	s.mustRun("task", "accept", s.reaches(s.delegate("Raise"), tasks.Ready).ID)
	if s.wantDisk("limits.js", raised); identity() != before {
		t.Errorf("it was %s, and is %s", before, identity())
	}
}
