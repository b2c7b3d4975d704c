//go:build servers

package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
			wantText(t, outputOf(t, s.Command(t.Context(), "tool", "call", "all__get-tiny-image")), "[an image, not shown: image/png") // Its checksum is wrong.
			wantText(t, outputOf(t, s.Command(t.Context(), "tool", "call", "all__read_resource")), "{resourceId}", "architecture.md")
			wantText(t, outputOf(t, s.Command(t.Context(), "tool", "call", "all__read_resource", `{"uri": "demo://resource/dynamic/text/7"}`)), "Resource 7")
			report, _ := s.Command(t.Context(), "doctor").Output() // It fails for want of a model.
			wantText(t, string(report), "ok       config")
		})
	}
}

func TestMCPPeerLogin(t *testing.T) {
	s := newScene(t, "", nil)
	everything, err := exec.LookPath("mcp-server-everything")
	s.must(err)
	example := filepath.Join(filepath.Dir(everything), "../@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js")
	port := s.freePort()
	s.serveWithNode(port, []string{"MCP_PORT=" + port, "MCP_AUTH_PORT=" + s.freePort()}, "node", example, "--oauth", "--oauth-strict")
	s.must(s.Configure("mcp.demo.url = 'http://localhost:" + port + "/mcp'"))
	s.logIn("demo")
	wantText(t, outputOf(t, s.Command(t.Context(), "tool", "call", "demo__greet", `{"name": "Dana"}`)), "Hello, Dana")
}

// serveEverything starts the reference server, and returns its address.
func (s *scene) serveEverything() string {
	port := s.freePort()
	s.serveWithNode(port, []string{"PORT=" + port}, "mcp-server-everything", "streamableHttp")
	return "127.0.0.1:" + port
}

func (s *scene) freePort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.must(listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// serveWithNode starts a server, and waits until it listens on a port of loopback.
func (s *scene) serveWithNode(port string, env []string, command ...string) {
	// The servers have no setting for their host, and would listen on every interface.
	preload := filepath.Join(s.Dir, "loopback.cjs")
	s.save(preload, `const { Server } = require("net"), listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) { return listen.call(this, port, "127.0.0.1", ...rest); };`)
	server := exec.CommandContext(s.t.Context(), command[0], command[1:]...)
	server.Env, server.Stderr = slices.Concat(env, []string{"NODE_OPTIONS=--require " + preload}, s.Env), os.Stderr
	s.must(server.Start())
	s.t.Cleanup(func() { _ = server.Wait() })
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", "127.0.0.1:"+port); err == nil {
			s.must(conn.Close())
			return
		}
	}
	s.t.Fatal("the server did not listen")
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
