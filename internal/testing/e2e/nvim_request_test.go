//go:build editors

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/scripted"
	"squadls/squads/tasks"
)

func TestNeovimSetsUpOnesOwnServer(t *testing.T) {
	const key = "made-up-key-1234"
	s := newScene(t, raiseRetries, map[string]string{"limits.js": limits, "check.sh": `git -c http.proxy="$HTTP_PROXY" ls-remote http://packages.onion/ || true`})
	s.must(s.Configure(""))
	s.proxyAllHosts()
	n := s.neovimWithPlugin("limits.js")
	n.press(":checkhealth squadls\r")
	n.see("ERROR model: no model is set")
	s.must(s.Configure("model = \n"))
	n.press(":bwipeout | checkhealth squadls\r")
	n.see("ERROR config:")
	s.must(s.Configure("[models]\nlow = \"custom/small\"\n[tasks]\ncheck = 'sh check.sh'\n"))

	n.press(":bwipeout | Squad delegate\r")
	n.see("<C-s> send", "-- INSERT --")
	n.press("Raise the retries" + sendKey)
	n.pick("Another server")
	n.answer("The server's URL", "\x15"+s.model.URL())
	n.answer("API key", key)
	n.answer("Model of custom", "test")
	n.see("custom/test answers", "low tier still use custom/small")
	n.picture("nvim-model")

	// The task waits for the check, whose answer about a host holds for it too.
	n.choose("Run the check first")
	n.see("reach packages.onion?", "Allow once", "▸ Deny")
	n.expect("luaeval('#require[[squadls]].tasks()') == 0")
	n.choose("Always allow")
	n.see("✓ The check (sh check.sh) passes", "squad: 1 ready")
	s.wantDisk("../reached", "packages.onion")
	n.expect("$CUSTOM_API_KEY == '' && execute('history all') !~ 'made-up'")

	if !slices.ContainsFunc(s.model.Requests(), func(r scripted.Request) bool {
		return r.Script == "Face" && r.Header.Get("Authorization") == "Bearer "+key
	}) {
		t.Error("the task did not use the key")
	}
	config, err := os.ReadFile(filepath.Join(s.Home, "config.toml"))
	s.must(err)
	wantEqual(t, "whether the config has the key", strings.Contains(string(config), key), false)
	keys, err := os.Stat(filepath.Join(s.Dir, "user/.local/state/nvim/squadls/keys"))
	s.must(err)
	wantEqual(t, "the mode of the keys", keys.Mode().Perm(), 0o600)

	// A hosted provider's models come from the catalogue. None is picked, so nothing is sent there.
	n.press(":Squad model\r")
	n.pick("anthropic")
	n.answer("API key", key)
	n.see("claude-sonnet-4-6", "$3", "Type number")
	n.picture("nvim-models")
	n.press("q:Squad model\r")
	n.pick("Forget the keys")
	n.expect("!filereadable(stdpath('state') .. '/squadls/keys') && luaeval('#require[[squadls]].tasks()') == 1")
	n.quit(":qa\r")
}

func TestNeovimRequestBoxLosesNothing(t *testing.T) {
	s := newScene(t, "say Nothing to do.\n"+`ask_user {"question":"How many?"}
ask_user {"question":"Which?","choices":["++file=secret.txt This"]}`, nil)
	s.reaches(s.delegate("--agent", "Face", "Look"), tasks.Done)
	s.write(s.path("my notes.txt"), "Ten a minute.\n")
	s.write(filepath.Join(s.Dir, "user", "quota.txt"), "Six at most.\n")
	n := s.neovimWithPlugin("limits.js")
	n.narrow()
	n.press(":Squad delegate\r")
	n.see("-- INSERT --")
	n.press("First line\rSecond line" + leaveMode + "q:Squad delegate ++file=missing.txt Third line\r")
	n.see("missing.txt")
	n.press(":Squad delegate\r")
	n.see("First line", "-- INSERT --")
	n.press(leaveMode + ":edit\r")
	n.seeNo("<C-s> send")
	n.press(":Squad delegate\r")
	n.see("First line", "Second line", "++file=missing.txt Third line", "-- INSERT --")
	n.press(leaveMode + "dd+")
	n.pick("Attach")
	n.answer("File", "my\t")
	n.press("+")
	n.pick("Give it to one agent")
	n.pick("Face")
	n.see(`++agent=Face ++file=my\ notes.txt`)
	n.picture("nvim-box")
	n.press("\r")
	n.see("squad: 1 asking")
	s.wantPrompt(`First line\nSecond line`)
	s.wantPrompt("Ten a minute.")
	wantEqual(t, "the lead's requests", s.countRequests("Hannibal"), 0)

	// The lines of a range are followed while the box is open.
	n.press(":3Squad answer ++file=~/quota.txt\r")
	n.see("Face asks: How many?", "-- INSERT --")
	n.press(leaveMode + "\x17pggO// One\r" + leaveMode + "\x17pA")
	n.send("Face asks: How many?", "Five\ror six")
	n.hear(": Face asks (:Squad answer): Which?")
	s.wantPrompt(`Five\nor six`)
	s.wantPrompt("Six at most.")
	s.wantPrompt("limits.js:5")

	// A choice is the model's text, and has no options.
	n.press(":Squad answer\r")
	n.pick("++file=secret.txt")
	n.seeNo("squad: 1")
	s.wantPrompt("The developer answered: ++file=secret.txt This")
	n.press(":Squad delegate\r")
	n.see("-- INSERT --")
	n.press(leaveMode)
	n.expect("getline(1, '$') == ['']")

	// A restored session has buffers with the names of views.
	n.press("q:badd squadls://tasks | Squad tasks\r")
	n.see("Nothing to do.", "g? keys")
	n.quit(":qa!\r")
}

func TestNeovimChat(t *testing.T) {
	s := newScene(t, "", nil)
	s.model.Append("Orchestrator", strings.ReplaceAll(`say ## Limits\n\nIt tries **three** times &amp; waits: see [the docs](file:///etc/x) or 'a &amp; *b*'.\n\n| Name | Value |\n|---|--:|\n| 'retries' | 3 |\n| timeout in seconds | 10 |\n\n- one\n\nYou\n\n'''lua\nlocal open = "fence" -- vim: set tabstop=13 :
ask_user {"question":"Which file?"}
say *Still* rendered.
!hold stop
say Anew.`, "'", "`"))
	n := s.neovimWithPlugin("limits.js")
	n.press(":Squad ask\r")
	n.see("Ask about this project", "-- INSERT --")
	n.press("What are\rthe limits?" + sendKey)
	n.see("   Limits", "It tries three times & waits", "docs (file:///etc/x)", "&amp; *b*", "retries            │ 3", "• one", "   You", "✓ done")
	n.press("And?" + sendKey)
	n.see("Which file?", "<CR> answer")
	n.press("This one" + sendKey)
	n.see("  Still rendered.", "✓ done")
	s.wantPrompt("The developer answered: This one")
	n.picture("nvim-ask")

	n.press("Go on" + sendKey)
	s.until("the model is asked", func() bool { return s.countRequests("Orchestrator") == 4 })
	n.see("x stop")
	n.press("Be brief" + sendKey)
	n.see("   Be brief")
	n.press(leaveMode + "\x17kx")
	n.see("cancelled", "Go on")
	n.expect("&tabstop == 8 && &filetype == 'squadls'")
	n.press(":Squad! discard\r")
	n.see("i ask anew")
	n.press("iHello" + sendKey)
	n.see("Hello", "Anew.")
	n.seeNo("Go on")
	n.press(leaveMode + "q")
	n.expect("winnr('$') == 1")
	n.quit(":qa\r")
}

// The sandbox's question is played here, so that no command tries to reach a host.
func TestNeovimShowsOneNoticeForManyTasksAndAsksAboutAHost(t *testing.T) {
	s := newScene(t, "", nil)
	for range 4 {
		s.model.Append("Face", raiseRetries)
		s.reaches(s.delegate("--agent", "Face", "Raise it"), tasks.Ready)
	}
	s.write(filepath.Join(s.Dir, "user", "ask.lua"), `local function ask(host)
  vim.g[host] = vim.lsp.get_clients()[1].handlers['window/showMessageRequest'](nil, {
    message = 'Allow this command to reach ' .. host .. '.example? It could send the source there.\n  | make deps',
    actions = { { title = 'Always allow in this project' }, { title = 'Deny' } },
  }).title
end
coroutine.wrap(ask)('packages')
coroutine.wrap(ask)('mirror')`)
	n := s.neovimWithPlugin("limits.js")
	n.hear("4 tasks await you")
	n.expect("execute('messages') !~ 'is ready'")
	n.narrow()
	n.press(":source ~/ask.lua\r")
	n.see("reach packages.example?", "| make deps")
	n.picture("nvim-host")
	n.choose("Deny")
	n.see("reach mirror.example?") // It has waited for the first.
	n.choose("Always allow")
	n.expect("get(g:, 'packages', '') ==# 'Deny' && get(g:, 'mirror', '') =~# '^Always'")
	n.quit(":qa\r")
}
