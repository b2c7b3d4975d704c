//go:build editors

package e2e

import "testing"

// Neovim applies the rename and the formatting of every server that offers one.
func TestNeovimBesideGopls(t *testing.T) {
	s := newScene(t, "", map[string]string{
		"go.mod":               "module example.invalid/calc\n\ngo 1.22\n",
		"calc.go":              "package calc\n\n// See [[retry-policy#Backoff]].\nconst limit   =   3\n\nfunc Twice( ) int { return 2*limit }\n\nvar Broken int = \"text\"\n",
		"docs/retry-policy.md": retryPolicy,
	})
	s.Env = append(s.Env, "GOTOOLCHAIN=local", "GOPROXY=off", "GO_TELEMETRY_CHILD=2") // No telemetry process outlives the test.
	n := s.neovimWithPlugin("calc.go")
	n.press(":lua vim.lsp.start({ name = 'gopls', cmd = { 'gopls' }, root_dir = vim.fn.getcwd() })\r")
	n.awaitServers(2)
	n.expect("string(v:lua.vim.diagnostic.get(0)) =~ 'cannot use'")

	n.press("/Backoff\rK")
	n.see("Double the delay.")
	n.press("Ggra")
	n.see("Delegate to squad: fix “cannot use")
	n.press("q")
	n.press("gg/limit\r:lua vim.lsp.buf.rename('bound')\r")
	n.see("2*bound")
	n.press(":lua vim.lsp.buf.format({ async = true })\r")
	n.see("const bound = 3")
	n.quit(":wq\r")
	s.wantDisk("calc.go", "package calc\n\n// See [[retry-policy#Backoff]].\nconst bound = 3\n\nfunc Twice() int { return 2 * bound }\n\nvar Broken int = \"text\"\n")
}
