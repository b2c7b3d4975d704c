//go:build servers

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestMCPPeerServer(t *testing.T) {
	for name, entry := range map[string]func(*scene) string{
		"stdio": func(*scene) string { return "command = ['mcp-server-everything', 'stdio']" },
		"http":  func(s *scene) string { return "url = 'http://" + s.serveEverything() + "/mcp'" },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "", nil)
			s.must(s.Configure("[mcp.all]\n" + entry(s) + "\n"))
			wantText(t, outputOf(t, s.Command(t.Context(), "tool", "list")), "all__echo", "all__get-sum")
			wantText(t, outputOf(t, s.Command(t.Context(), "tool", "call", "all__get-sum", `{"a": 20, "b": 22}`)), "42")
			wantText(t, outputOf(t, s.Command(t.Context(), "tool", "call", "all__get-tiny-image")), "[an image, not shown: image/png")
			report, _ := s.Command(t.Context(), "doctor").Output() // It fails for want of a model.
			wantText(t, string(report), "ok       config")
		})
	}
}

// serveEverything starts the reference server on a free port of loopback, and returns its address.
func (s *scene) serveEverything() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	port := listener.Addr().(*net.TCPAddr).Port
	s.must(listener.Close())
	// The server has no setting for its host, and would listen on every interface.
	preload := filepath.Join(s.Dir, "loopback.cjs")
	s.save(preload, `const { Server } = require("net"), listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) { return listen.call(this, port, "127.0.0.1", ...rest); };`)
	server := exec.CommandContext(s.t.Context(), "mcp-server-everything", "streamableHttp")
	server.Env, server.Stderr = append([]string{"PORT=" + strconv.Itoa(port), "NODE_OPTIONS=--require " + preload}, s.Env...), os.Stderr
	s.must(server.Start())
	s.t.Cleanup(func() { _ = server.Wait() })
	address := fmt.Sprintf("127.0.0.1:%d", port)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			s.must(conn.Close())
			return address
		}
	}
	s.t.Fatal("the server did not listen")
	return ""
}

func TestMCPPeerClient(t *testing.T) {
	s := newScene(t, "", map[string]string{"docs/refunds.md": "Refunds take ten days."})
	inspect := func(args ...string) string {
		inspector := exec.CommandContext(t.Context(), "mcp-inspector", append([]string{"--cli", binary, "mcp", "-e", "SQUADLS_HOME=" + s.Home}, args...)...)
		inspector.Dir, inspector.Env = s.Project, s.Env
		return outputOf(t, inspector)
	}
	wantText(t, inspect("--method", "tools/list"), "wiki_search", "skill_list", "squad_delegate")
	wantText(t, inspect("--method", "tools/call", "--tool-name", "wiki_search", "--tool-arg", "query=refunds"), "ten days")
}
