package e2e

import (
	"database/sql"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite" // the database/sql driver

	"squadls/internal/sandbox"
	"squadls/internal/testing/need"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

func (s *scene) database() *sql.DB {
	s.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.Home, "squadls.db")+"?_pragma=busy_timeout(30000)")
	s.must(err)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	task := w.ready()
	_, err := w.database().Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	w.must(err)

	const refusal = "a newer squadls has upgraded the database"
	wantText(t, w.failure("squadls/tasks/accept", object{"id": task.ID}).Message, refusal)
	w.wantBuffer(limits)
	output, err := w.run("task", "list")
	if wantText(t, output, refusal, "upgrade squadls"); err == nil {
		t.Error("task list succeeded")
	}
}

func TestOlderWorkerHandsOver(t *testing.T) {
	s := newScene(t, "", nil)
	s.model.FollowConversations(0)
	s.model.Append("Face", "!hold paid\n"+raiseRetries)
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "api_key_env = \"HOUSE_KEY\"\n"))
	older := filepath.Join(s.Dir, filepath.Base(binary))
	program, err := os.ReadFile(binary)
	s.must(err)
	s.must(os.WriteFile(older, program, 0o700))
	s.must(os.Chtimes(older, time.Time{}, time.Now().AddDate(-1, 0, 0)))

	// Each task has a key of its own, which the newer client lacks.
	keys := []string{"key-a", "key-b", "key-c", "key-d"}
	var ids []string
	for _, key := range keys {
		delegate := s.Command(t.Context(), "delegate", "--detach", "--agent", "Face", "Paid by "+strings.ToUpper(key))
		delegate.Path, delegate.Env = older, append(slices.Clone(s.Env), "HOUSE_KEY="+key)
		var id []byte
		s.until("the copy can be run", func() bool { // A fork by another test may hold it open for writing.
			attempt := *delegate
			id, err = attempt.Output()
			return err == nil || !strings.Contains(err.Error(), "text file busy")
		})
		s.must(err)
		ids = append(ids, strings.TrimSpace(string(id)))
	}
	s.until("all have asked the model", func() bool { return s.countRequests("Face") == len(keys) })
	first := s.workerPID()
	s.mustRun("task", "list")
	s.model.Release("paid")

	s.until("the tasks go on with no client", func() bool { return s.countRequests("Hannibal.review") == len(keys) })
	if s.workerPID() == first {
		t.Error("the older worker is still there")
	}
	for _, id := range ids {
		s.reaches(id, tasks.Ready)
	}
	if got := s.countRequests("Face"); got != 2*len(keys) {
		t.Errorf("Face made %d requests, want 2 for each task", got)
	}
	for _, request := range s.model.Requests() {
		if key := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "); !strings.Contains(request.Body, "Paid by "+strings.ToUpper(key)) {
			t.Errorf("a request of %s went with another task's key, %s", request.Script, key)
		}
	}
}

// A command that may use the socket still cannot make the file that must come with a hello.
func TestAHelloWithoutItsFileIsIgnored(t *testing.T) {
	if err := sandbox.Holds(); err != nil {
		need.Lacking(t, err)
	}
	s := newScene(t, `shell {"command":"cd $TMPDIR/../../../../run && touch greeting-forged"}`+"\n!hold working", nil)
	id := s.delegate("--agent", "Face", "Look")
	s.must(s.model.AwaitHeld(t.Context(), "working"))
	if len(s.runtimeFiles("greeting-forged")) > 0 {
		t.Error("a sandboxed command wrote in the worker's folder")
	}

	worker := s.workerPID()
	conn, err := net.Dial("unix", s.runtimeFiles("socket")[0])
	s.must(err)
	defer conn.Close()
	_, err = io.WriteString(conn, `{"exit":true,"nonce":"forged"}`+"\n")
	s.must(err)
	if answer, err := io.ReadAll(conn); len(answer) > 0 || err != nil {
		t.Errorf("the worker answered %q, %v", answer, err)
	}
	s.model.Release("working")
	if s.reaches(id, tasks.Done); s.workerPID() != worker {
		t.Error("the worker obeyed")
	}
}
