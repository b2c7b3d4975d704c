//go:build servers

package e2e

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"

	"github.com/jackc/pgx/v5"
)

// A postgres is a real server of a test's own, on loopback.
type postgres struct {
	t    testing.TB
	dir  string
	port int
	user *syscall.Credential // Postgres refuses to run as root
}

func startPostgres(t testing.TB) *postgres {
	t.Helper()
	dir, err := os.MkdirTemp("", "squadls-postgres-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	p := &postgres{t: t, dir: dir, port: freePort(t)}
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		if err != nil {
			t.Fatal(err)
		}
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		p.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(dir, uid, gid); err != nil {
			t.Fatal(err)
		}
	}
	p.run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C")
	p.start()
	t.Cleanup(p.stop)
	return p
}

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (p *postgres) run(program string, args ...string) {
	p.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.dir, []string{"PGDATA=" + filepath.Join(p.dir, "data"), "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.user}
	if output, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func (p *postgres) start() {
	options := fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c max_connections=300", p.port)
	p.run("pg_ctl", "start", "--wait", "--log=log", "--options="+options)
}

func (p *postgres) stop() { p.run("pg_ctl", "stop", "--wait", "--mode=immediate") }

// newDatabase returns the URL of an empty database.
func (p *postgres) newDatabase() (string, error) {
	ctx, name := context.Background(), "test_"+strings.ToLower(rand.Text())
	server := fmt.Sprintf("postgres://test@127.0.0.1:%d/", p.port)
	conn, err := pgx.Connect(ctx, server+"postgres")
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, "CREATE DATABASE "+name)
	return server + name, err
}

func TestPostgresScenarios(t *testing.T) {
	playScenarios(t, startPostgres(t).newDatabase)
}

func TestPostgresChosenUnderAnOpenEditor(t *testing.T) {
	w := newScene(t, raiseRetries+"\n"+raiseRetries, nil).editing()
	local := w.ready()
	url, err := startPostgres(t).newDatabase()
	w.must(err)
	sqlite := testbed.ScriptedConfig(w.model.URL())
	w.must(w.Configure(sqlite + fmt.Sprintf("[database]\nurl = %q\n", url)))

	// The window follows the new database without being asked anything.
	shared := w.delegate("--agent", "Face", "Raise the retries")
	w.await("the task in Postgres", func(s fakeeditor.Screen) bool { return latest(s)[shared].State == tasks.Ready })
	w.wantKind("squadls/tasks/get", object{"id": local.ID}, "not_found")
	w.onTask("accept", object{"id": shared})
	w.awaitNoMarker()
	w.mustRun("worker", "--stop")

	w.must(w.Configure(sqlite))
	w.await("the task in SQLite", func(s fakeeditor.Screen) bool { return len(s.Diagnostics[w.file]) == 1 })
}

func (s *scene) withPostgres() (url string) {
	url, err := startPostgres(s.t).newDatabase()
	s.must(err)
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + fmt.Sprintf("[database]\nurl = %q\n", url)))
	return url
}

func TestPostgresUpgrade(t *testing.T) {
	t.Parallel()
	connect := func(s *scene, url string) *pgx.Conn {
		conn, err := pgx.Connect(t.Context(), url)
		s.must(err)
		s.t.Cleanup(func() { _ = conn.Close(context.Background()) })
		return conn
	}
	if *writeUpgrade {
		s := newUpgradeStage(t)
		url := s.withPostgres()
		s.writeFixture("postgres", func(move func(string) string) (format int) {
			s.must(connect(s, url).QueryRow(t.Context(), `SELECT MAX(version_id) FROM squadls.goose_db_version`).Scan(&format))
			dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", url).Output()
			portable := regexp.MustCompile(`(?m)^(\\|SET \w+_timeout ).*\n`).ReplaceAllString(string(dump), "") // Those differ by version.
			s.must(errors.Join(err, os.WriteFile(filepath.Join(s.Dir, "dump.sql"), []byte(move(portable)), 0o600)))
			return format
		})
	}
	for _, fixture := range fixtures(t, "postgres") {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			s := newUpgradeStage(t)
			move := s.restore(fixture)
			dump, err := os.ReadFile(filepath.Join(s.Dir, "dump.sql"))
			s.must(err)
			_, err = connect(s, s.withPostgres()).Exec(t.Context(), move(string(dump)))
			s.must(err)
			s.finishTasks(leftTasks)
		})
	}
}
