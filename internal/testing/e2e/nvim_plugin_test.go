//go:build editors

package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"squadls/internal/testing/testbed"
)

func TestNeovimPluginFromDelegateToAccept(t *testing.T) {
	s := newStory(t)
	n := s.neovimWithPlugin("client.js")
	n.awaitServers(1)
	n.press("/Backoff\rK")
	n.see("Double the delay.")
	n.picture("nvim-hover")

	n.press("0")
	n.seeNo("Double the delay.")
	n.press(":2,12Squad delegate Back off between attempts\r")
	n.see("has a question: Should the delay grow?", "squad: 1 asking")
	n.press(":Squad tasks\r")
	n.see("Face asks: Should the delay grow?", "tokens")
	n.picture("nvim-tasks")
	n.press("q:Squad answer\r")
	n.pick("Double it")
	n.see("was vetoed", "squad: 1 vetoed")
	s.wantPrompt("The developer answered: Double it")
	n.press(":nohlsearch\r:Squad log\r")
	n.see("Added a backoff that doubles.", "✗ vetoed")
	n.picture("nvim-log")

	n.press("\r")
	n.see("B.A. Baracus 🛡️ did not approve", "┃ The delay has no cap.")
	n.expect("&tabstop == 8 && !&modeline")
	n.press("A")
	n.see("Override the veto?", "backoff.js:1: The delay has no cap.")
	n.picture("nvim-override")
	n.press("\rq") // A stray Enter picks nothing.
	n.seeNo("Override the veto?")
	n.press("gq")
	n.see("client.js|2 warning|")
	n.press("\r")
	n.see("┃ 300 attempts is 100% too many")
	n.expect("winnr('$') == 4 && &diff && line('.') == 2")
	n.press(":cclose\r]cc")
	n.send("Comment on line 11", "Do not wait after the last attempt")
	n.see("┃ Do not wait after the last attempt", "not sent yet")
	n.picture("nvim-veto")
	n.press("g?")
	n.see("Accept the hunk")
	n.picture("nvim-keys")

	// A comment outlives its review, and a task its server.
	n.press("qq")
	n.seeNo("Verdicts")
	n.press("q:lua vim.uv.kill(vim.api.nvim_get_proc_children(vim.fn.getpid())[1], 'sigkill')\r")
	n.hear("run :Squad restart")
	n.seeNo("squad: 1")
	n.press(":Squad restart\r")
	n.see("was vetoed", "squad: 1 vetoed")
	n.press(":Squad revise\r")
	n.send("Revise with your comments", "Five is enough")
	n.see("is ready: 2 files", "squad: 1 ready")
	s.wantPrompt("Five is enough")
	s.wantPrompt("client.js:11 `await backoff(attempt);`: Do not wait after the last attempt")

	n.press(":%s/timeout = 10/timeout = 20/\r2Ggra")
	n.pick("Review task")
	n.see("B.A. Baracus 🛡️ approved")
	n.press("]c]c")
	n.see("retries = 5")
	n.press("a")
	n.see("◐ client.js +1 ", "2 files, +3 -0 left", "not saved yet: client.js")
	n.picture("nvim-hunk")
	n.expect("getbufline('./client.js', 2) == ['const retries = 5;'] && len(getbufline('./client.js', 1, '$')) == 13")
	n.press("ga")
	n.see("✓ client.js")
	n.press("A")
	n.seeNo("Verdicts")
	n.seeNo("is ready")
	s.wantDisk("client.js", storyStart)
	n.quit(":wqa\r")
	s.wantDisk("client.js", storyEnd)
}

func TestNeovimPluginToolsSkillsAndConversation(t *testing.T) {
	s := newStory(t)
	s.model.Append("Orchestrator", `file_search {"pattern":"retries"}
say It tries **three** times, with no delay:\n\n- the limit is in client.js\n- the policy asks for a backoff
say Yes, three.`)
	n := s.neovimWithPlugin("client.js")

	n.press(":Squad tool wiki_search\r")
	n.see("query (")
	n.press("delay\r")
	n.pick("Run")
	n.see("retry-policy.md")

	n.press("q:Squad skills\r")
	n.see("No skills yet")
	s.write(s.path(".agents/skills/release-notes/SKILL.md"), "---\nname: release-notes\ndescription: Writes release notes. Use when a version is tagged.\n---\n# Release notes\r\n\r\nList what users will notice.\r\nBe brief.\r\n")
	n.see("Writes release notes.")
	n.press("G\r")
	n.see("List what users will notice.")
	n.seeNo("^M")
	n.picture("nvim-skills")

	for _, slug := range []string{"lint", "pdf"} {
		s.write(s.path("kit/"+slug+"/SKILL.md"), "---\nname: "+slug+"\ndescription: From the kit.\n---\nText.\n")
	}
	s.write(s.path(".squadls/skills/pdf/SKILL.md"), "---\nname: pdf\ndescription: Made by hand.\n---\nText.\n")
	n.press("q:Squad skills\ri")
	n.see("repo_url (")
	n.press("./kit\r")
	n.pick("Run")
	n.pick("[ ] pdf")
	n.pick("Install pdf")
	n.pick("Into this workspace")
	n.pick("Replace it")
	n.see("From the kit.")
	s.write(s.path(".squadls/skills/pdf-forms/SKILL.md"), "---\nname: pdf-forms\ndescription: Fills forms.\n---\nText.\n")
	n.see("Fills forms.")
	n.press("\x1b/^pdf \rVjjD")
	n.see("Remove 2 skills?")
	n.choose("Move to the trash")
	n.seeNo("From the kit.")
	n.seeNo("Fills forms.")

	// A skill that is shadowed is read as itself.
	s.write(filepath.Join(s.Home, "skills/release-notes/SKILL.md"), "---\nname: release-notes\ndescription: Mine.\n---\nMy own words.\n")
	n.see("Shadowed by")
	n.press("G\r")
	n.see("My own words.")
	n.expect("tabpagenr('$') == 1")

	n.press(":bwipeout squadls://skills | edit client.js\r:2Squad ask How often does it try?\r")
	n.see("the policy asks for a backoff", "i reply")
	n.press("iAre you sure?" + sendKey)
	n.see("Are you sure?", "Yes, three.", "✓ done")
	n.press(leaveMode)

	n.press("q:Squad wiki delay\r")
	n.pick("Retry")
	n.expect("expand('%:t') == 'retry-policy.md'")
	n.press(":help :Squad-accept\r")
	n.see("squadls.txt")
	n.press(":checkhealth squadls\r")
	n.see("The server is running", "model: scripted/test answers")
	n.quit(":qa\r")
}

func TestNeovimPluginSetsAModelAndShowsAnApprovalWhole(t *testing.T) {
	s := newScene(t, `shell {"command":"true`+strings.Repeat(`\ntrue`, 500)+`\necho last line"}`+"\n"+raiseRetries, nil)
	s.model.Append("B.A. Baracus.review", `submit_review {"approved":false,"comments":"No."}`)
	_, providers, _ := strings.Cut(testbed.ScriptedConfig(s.model.URL()), "\n")
	s.must(s.Configure(providers + "\n[policy]\nask = [\"shell\"]\n\n[tasks]\nmax_revisions = 0\n\n[prices.\"scripted/test\"]\ninput = 3\n"))
	n := s.neovimWithPlugin("limits.js")

	// What was typed survives a call that fails.
	n.press(":Squad delegate Raise the retries\r")
	n.see("Agents need a model")
	n.press("q")
	n.seeNo("Agents need a model")
	n.press(":Squad delegate\r")
	n.see("\n Raise the retries")
	n.press(sendKey)
	n.pick("scripted")
	n.answer("Model of scripted", "test")
	n.choose("Send now")

	n.see("squad: 1 asking")
	n.press(":Squad answer allow\r")
	n.see("Face wants to run shell")
	n.press("a")
	n.hear("Scroll to the end")
	n.press("G")
	n.see("echo last line", "allow once")
	n.picture("nvim-approval")
	n.press("a")
	n.seeNo("allow once")

	n.see("squad: 1 vetoed")
	n.press(":Squad tasks\r")
	n.see("tokens · $0.")
	n.press("q:Squad squads\r")
	n.see("\n   Hannibal ⭐", "\n   Face")
	n.picture("nvim-squads")

	n.press("q:2s/3/4/\r:Squad! accept\r")
	n.see("yours limits.js", "retries = 4", "retries = 5")
	n.expect("line('.') == 2 && &diff")
	n.picture("nvim-conflict")
	n.press("q")
	n.expect("tabpagenr('$') == 1 && !&diff")
	n.press(":Squad! accept markers\r")
	n.see("<<<<<<< yours", "retries = 4", "retries = 5")
	n.seeNo("squad: 1 vetoed") // The buffer changes before the task does.
	n.press(":Squad revert\r")
	n.seeNo("<<<<<<< yours")
	n.see("squad: 1 vetoed")
	n.press(":2s/4/3/\r")
	n.press(":Squad accept\r")
	n.choose("Override and Accept")
	n.see("retries = 5")

	// Another source's diagnostic can be delegated with no mapping.
	n.press(":lua vim.diagnostic.set(vim.api.nvim_create_namespace('lint'), 0, {{lnum = 2, col = 0, message = 'too slow'}})\r3Ggra")
	n.see("Delegate to squad: fix “too slow”")
	n.press("q")
	n.quit(":qa!\r")
}

func TestNeovimPluginRunsTheCheck(t *testing.T) {
	s := newCheckScene(t)
	n := s.neovimWithPlugin("limits.js")
	n.awaitServers(1)
	n.press(":Squad check\r")
	n.see("✓ The check (sh check.sh) passes in a private copy.")

	n.press("q:s/Limits/wait forever/\r:Squad check\r")
	n.see("● check: sh check.sh", "q stop")
	n.picture("nvim-check-running")
	n.press("q")
	n.expect("luaeval('vim.tbl_isempty(vim.lsp.get_clients()[1].requests)')")

	n.press("u:%s/= 3/= 300/\r:Squad check\r")
	n.see("✗ The check (sh check.sh) fails in a private copy.", "too many: [see](command:x)")
	n.picture("nvim-check")

	// A tool stops as the check does. One whose server dies says so.
	for _, end := range []string{"q", ":lua vim.uv.kill(vim.api.nvim_get_proc_children(vim.fn.getpid())[1], 'sigterm')\r"} {
		n.expect("luaeval('vim.tbl_isempty(vim.lsp.get_clients()[1].requests)')")
		n.press(":Squad tool shell\r")
		n.answer("command", "\x15tail -f limits.js")
		n.pick("Run")
		n.see("● tool shell…", "q stop")
		n.press(end)
		n.seeNo("q stop")
	}
	n.expect("getline(1) =~ '^squadls stopped'")
	n.quit(":qa!\r")
}

func TestNeovimPluginKeepsTheProofTrue(t *testing.T) {
	s := newScene(t, raiseRetries, map[string]string{"limits.js": limits, "wanted.txt": "retries = 5\n"})
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "[tasks]\ncheck = 'grep -f wanted.txt limits.js'\n"))
	s.model.Append("B.A. Baracus.review", `shell {"command":"grep -c retries limits.js"}
submit_review {"approved":true,"comments":"Fine.","findings":[{"path":"limits.js","line":2,"message":"Used once.","command":"grep -c retries limits.js"}]}`)
	n := s.neovimWithPlugin("wanted.txt")
	n.press(":Squad delegate Raise it\r")
	n.see("squad: 1 ready")
	n.press(":Squad diff\r")
	n.see("proved: grep -f wanted.txt", "Fixed:", "$ grep -c retries limits.js")
	n.press("q:s/5/3/|w\r")
	n.see("was vetoed", "squad: 1 vetoed")
	n.press(":Squad tasks\r")
	n.see("failed · limits.js")
	n.quit(":qa!\r")
}

func TestNeovimPluginShowsLitterAsANote(t *testing.T) {
	s := newScene(t, `shell {"command":"cp limits.js limits.js.orig"}`+"\n"+raiseRetries, nil)
	n := s.neovimWithPlugin("limits.js")
	n.press(":Squad delegate Raise it\r")
	n.see("squad: 1 ready")
	n.press(":Squad diff\r")
	n.see("\n as usual, what builds")
	n.quit(":qa!\r")
}

func TestNeovimPluginWithNoServer(t *testing.T) {
	s := newScene(t, "", nil)
	n := s.neovimWithPlugin("--cmd", "let g:squadls = #{cmd: ['no-such-squadls']}", "limits.js")
	n.hear("squadls is not installed")
	n.press(":edit other.js\r")
	n.expect("bufname() == 'other.js' && count(execute('messages'), 'squadls is not') == 1")

	// The checkout's Makefile is made up here, since a real build takes minutes.
	n.press(":unlet g:squadls | Squad build\r")
	n.see("The build failed")
	root := n.value("luaeval('require[[squadls.config]].root')")
	s.write(filepath.Join(root, "Makefile"), "build:\n\tmkdir bin && ln -s "+binary+" bin/squadls\n")
	n.press("q:Squad build\r")
	n.hear("squadls is built")
	n.awaitServers(1)
	n.expect("luaeval('require[[squadls.config]].get().cmd[1]') =~ '/pack/.*/squadls/bin/squadls$'")
	n.quit(":qa\r")
}

func TestNeovimPluginCancelsRevertsAndChangesASquad(t *testing.T) {
	s := newScene(t, "!hold cancelled\n"+raiseRetries, nil)
	s.model.Append("Hannibal", routeToFace)
	s.model.Append("Orchestrator", "!cut\nsay It bounds the retries.")
	n := s.neovimWithPlugin("--cmd", "xmap D <Plug>(squadls-delegate)", "limits.js")

	n.press("2GVD")
	n.send("Delegate limits.js:2", "Raise it")
	held, cancel := context.WithTimeout(t.Context(), editorPatience)
	defer cancel()
	s.must(s.model.AwaitHeld(held, "cancelled"))
	n.see("squad: 1 working") // Completion offers only the tasks that Neovim has heard of.
	n.press(":Squad canc\t \t\r")
	n.see("was cancelled")
	n.seeNo("squad: 1 working")
	n.press(":Squad revise Go on\r")
	n.see("squad: 1 ready")
	n.press(":Squad pr\r")
	n.see("─ squadls ─", "has no GitHub remote") // An error that is too long for a line shows whole, and waits for no key.
	n.press(":Squad accept\r")
	n.hear("Not saved yet: limits.js")
	n.see("retries = 5")
	n.seeNo("squad: 1 ready")
	n.press(":Squad revert\r")
	n.see("retries = 3", "squad: 1 ready")

	// The reply that was cut short does not stay.
	n.press("3GVgra")
	n.pick("Explain")
	n.see("It bounds the retries.", "✓ done")
	n.seeNo("This reply is cut")

	n.press(leaveMode + ":Squad squads\r")
	n.see("\n   Hannibal ⭐", "\n   Face")
	n.press("/^  Face\rQ")
	n.see("Face 🛡️", "squad: 1 ready")

	n.press("q:lua vim.lsp.buf.remove_workspace_folder(vim.fn.getcwd())\r")
	n.seeNo("squad: 1 ready")
	n.quit(":qa!\r")
}

func TestNeovimPluginManagesSkillsAndSquads(t *testing.T) {
	s := newScene(t, "", nil)
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"skills": [{"id": "acme/kit/pdf", "name": "pdf", "source": "acme/kit", "installs": 1200}]}`)
	}))
	defer registry.Close()
	kit, err := s.AddProject(t.Context(), "acme/kit", map[string]string{"skills/pdf/SKILL.md": "---\nname: pdf\ndescription: Read PDFs.\n---\nText.\n"})
	s.must(err)
	s.Env = append(s.Env, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+s.Dir+"/.insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/")
	s.must(s.Configure(fmt.Sprintf("[skills]\nregistry_url = %q\n", registry.URL)))
	n := s.neovimWithPlugin("limits.js")

	// A tool's message has the words of its row, and comes first. Only the row has the spaces around them.
	n.press(":Squad skills\r")
	n.see("No skills yet")
	n.press("s")
	n.answer("query", "pdf")
	n.pick("pdf (acme/kit, 1200 installs)")
	n.pick("Run")
	n.pick("For all my projects")
	n.see("\n   Read PDFs.")
	n.press("GD")
	n.choose("Move to the trash")
	n.see("No skills yet")
	n.press("i")
	n.answer("repo_url", kit)
	n.pick("Run")
	n.pick("For all my projects")
	n.see("\n   Read PDFs.")

	n.press("q:Squad squads\r")
	n.see("No squads yet")
	n.press("o")
	n.answer("slug", "crew")
	n.answer("name (", "The Crew")
	n.pick("Run")
	n.see("\n The Crew  ")
	n.press("3Ga")
	n.answer("role_title", "Archivist")
	n.answer("charter", "Keeps the records")
	n.pick("Run")
	n.see("  Archivist  ")
	n.press("4GL")
	n.see("⭐  ")
	n.press("D")
	n.pick("Remove the agent")
	n.seeNo("  Archivist  ")
	n.press("3GD")
	n.pick("Move it to the trash")
	n.see("No squads yet")
	n.quit(":qa\r")
}

// leaveMode is like Escape, and cannot be read as Alt with the next key.
const leaveMode = "\x1c\x0e"

// sendKey is Ctrl-S, which sends the request box.
const sendKey = "\x13"

// A neovim is a terminal that runs Neovim with its default prompts and pickers.
type neovim struct{ *terminal }

// neovimWithPlugin has vim.pack install the plugin, as it is in the working tree, from a git URL.
func (s *scene) neovimWithPlugin(args ...string) neovim {
	s.t.Helper()
	files, repository := map[string]string{}, os.DirFS("../../..")
	for _, folder := range []string{"plugin", "editors/nvim"} {
		s.must(fs.WalkDir(repository, folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := fs.ReadFile(repository, path)
			files[path] = string(text)
			return err
		}))
	}
	origin, err := s.AddProject(s.t.Context(), "squadls", files)
	s.must(err)
	config, err := filepath.Abs("../../../testdata/nvim/init.lua")
	s.must(err)
	// Without NVIM_TEST, Neovim warns of a terminal that takes 100 ms to answer, and a second message waits for Enter.
	s.Env = append(s.Env, "NVIM_TEST=1", "PLUGIN_URL=file://"+origin, "BACKGROUND="+os.Getenv("BACKGROUND"))

	// The messages of the install would wait for Enter.
	install := []string{"sh", "-c", `nvim -u "$0" -n --headless +quit >/dev/null 2>&1 && exec nvim -u "$0" -n "$@"`, config}
	n := neovim{s.terminal(append(install, args...)...)}
	n.see(args[len(args)-1])
	return n
}

// quit first waits for the servers, which would go on writing in a bed that is being removed.
func (n neovim) quit(keys string) {
	n.t.Helper()
	n.value("luaeval('vim.iter(vim.lsp.get_clients()):each(function(client) client:stop() end) or 0')")
	n.expect("empty(nvim_get_proc_children(getpid()))")
	n.terminal.quit(keys)
}

// pick chooses from the default vim.ui.select.
func (n neovim) pick(label string) {
	n.t.Helper()
	choice := regexp.MustCompile(`(?m)^(\d+): ` + regexp.QuoteMeta(label))
	screen := n.until("the choice "+label, func(screen string) bool {
		return choice.MatchString(screen) && strings.Contains(screen, "Type number")
	})
	n.press(choice.FindStringSubmatch(screen)[1] + "\r")
}

// answer types at the default vim.ui.input.
func (n neovim) answer(prompt, text string) {
	n.t.Helper()
	n.see("\n" + prompt)
	n.press(text + "\r")
}

// send types in the request box, and waits until the server has taken that.
func (n neovim) send(title, text string) {
	n.t.Helper()
	n.see(" "+title, "<C-s> send", "-- INSERT --")
	n.press(text + sendKey)
	n.seeNo("<C-s> send")
}

// choose picks from the plugin's dialog.
func (n neovim) choose(label string) {
	n.t.Helper()
	before, _, _ := strings.Cut(n.see("▸ "+label, "<CR> pick"), "│ ▸ "+label)
	_, before, _ = strings.Cut(before, "╭")
	text := regexp.MustCompile(`│ .*│`).FindString(before) // Another dialog may follow, with the same choices.
	n.press(strings.Repeat("\t", 1+strings.Count(before, "│ ▸ ")) + "\r")
	n.until("the dialog to close", func(screen string) bool {
		return !strings.Contains(screen, text) || !strings.Contains(screen, "▸ "+label)
	})
}

// narrow makes the screen 80 by 24.
func (n neovim) narrow() {
	n.t.Helper()
	n.tmux("resize-window", "-x", "80", "-y", "24")
	n.expect("&columns == 80")
}

// value evaluates an expression of Vimscript. It goes through files, since a
// long command would scroll the screen, and news could cover the result.
func (n neovim) value(expression string) (value string) {
	n.t.Helper()
	result := filepath.Join(n.Dir, "user", "value")
	n.write(result, "")
	n.write(result+".vim", "call writefile(["+expression+"], expand('~/value'))\n")
	n.press(":source ~/value.vim\r")
	n.until(expression, func(string) (written bool) {
		text, err := os.ReadFile(result)
		n.must(err)
		value, written = strings.CutSuffix(string(text), "\n")
		return written
	})
	return value
}

// expect waits until a condition in Vimscript holds.
func (n neovim) expect(condition string) {
	n.t.Helper()
	// Vimscript's own wait() gives up at any error meanwhile, even a silenced one.
	const wait = "luaeval('vim.wait(%d, function() return vim.fn.eval(_A) == 1 end, 25)', '(%s) ? 1 : 0') ? 'true' : 'false'"
	if n.value(fmt.Sprintf(wait, editorPatience.Milliseconds(), strings.ReplaceAll(condition, "'", "''"))) != "true" {
		n.t.Fatalf("%s is false:\n%s", condition, n.see())
	}
}

// hear waits for a message in the history, since the next one or a redraw may wipe it from the screen at once.
func (n neovim) hear(text string) {
	n.t.Helper()
	n.expect(fmt.Sprintf("stridx(execute('messages'), %q) >= 0", text))
}

// awaitServers waits until so many language servers are attached to the buffer.
func (n neovim) awaitServers(count int) {
	n.t.Helper()
	n.expect(fmt.Sprintf("luaeval('#vim.lsp.get_clients({bufnr = 0})') == %d", count))
}
