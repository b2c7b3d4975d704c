package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"squadls/tools"
)

func (w *window) hasTool(name string) bool {
	w.t.Helper()
	var list struct{ Tools []tools.Info }
	w.call("squadls/tools/list", object{}, &list)
	return slices.ContainsFunc(list.Tools, func(tool tools.Info) bool { return tool.Name == name })
}

func (w *window) callTool(name string, arguments object) (result tools.Result) {
	w.t.Helper()
	w.call("squadls/tools/call", object{"name": name, "arguments": arguments}, &result)
	return result
}

func TestLSPCustomToolsAreLive(t *testing.T) {
	s := newScene(t, "", nil)
	w, file := s.editing(), filepath.Join(s.Home, "config.toml")
	const echo = "[tools.echo]\ncommand = ['cat']\n"
	w.reloaded("tools", func() { s.save(file, echo) }, func() bool { return w.hasTool("echo") })
	wantText(t, w.callTool("echo", object{"a": "b"}).Text, `{"a":"b"}`)

	w.reloaded("tools", func() { s.save(file, echo+"[tools.wait]\ncommand = ['cat']\n") }, func() bool { return true })
	if got := w.awaitProblem(file, "has that name"); got.Range.Start.Line != 2 {
		t.Errorf("the problem is %+v", got)
	}
	w.open(file)
	w.edit("[tools.wait]", "\n[tools.wait]")
	w.awaitMarker("tools.wait", "has that name")

	w.reloaded("tools", func() { s.save(file, "") }, func() bool { return !w.hasTool("echo") })
	w.awaitNoProblem(file)
}

func TestLSPRestartsAnMCPServer(t *testing.T) {
	s := newScene(t, "", nil)
	w, file := s.editing(), filepath.Join(s.Home, "config.toml")
	server := "[mcp.own]\ncommand = ['sh', '-c', 'echo $$ >> $HOME/pids; exec \"$0\" mcp', '" + binary + "']\n"
	w.reloaded("tools", func() { s.save(file, server) }, func() bool { return w.hasTool("own__wiki_list") })
	w.reloaded("tools", func() { s.save(file, server+"[tools.echo]\ncommand = ['cat']\n") }, func() bool { return w.hasTool("echo") })
	wantText(t, w.callTool("shell", object{"command": "echo started $(wc -l < $HOME/pids); kill -9 $(cat $HOME/pids)"}).Text, "started 1\n")
	w.awaitProblem(file, "the MCP server own is down")

	if result := w.callTool("own__wiki_list", object{}); !result.Success {
		t.Fatal(result.Text)
	}
	w.awaitNoProblem(file)

	s.save(file, "")
	if result := w.callTool("shell", object{"command": "while kill -0 $(tail -n 1 $HOME/pids); do sleep 0.05; done", "timeout_secs": 30}); !result.Success {
		t.Errorf("the server outlived its entry: %s", result.Text)
	}
}

func TestLSPDoesNotWaitForAnMCPServer(t *testing.T) {
	s := newScene(t, "", nil)
	s.must(s.Configure("[mcp.mute]\ncommand = ['sleep', '600']\ntimeout_secs = 600\n"))
	w := s.window(s.Project)
	w.open(filepath.Join(s.Home, "config.toml"))
	wantText(t, w.hover("timeout_secs"), "to start")
	wantText(t, w.callTool("shell", object{"command": "echo alive"}).Text, "alive")
}
