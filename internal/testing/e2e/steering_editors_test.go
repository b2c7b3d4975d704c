//go:build editors

package e2e

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const twoPlans = `submit_plan {"plan":"Raise it to 900"}
submit_plan {"plan":"1. Raise it a little\n2. Leave the timeout"}`

// awaitQuestion waits for the plugin to know of it. The server's diagnostic comes a moment sooner.
func (n neovim) awaitQuestion(text string) {
	n.t.Helper()
	n.expect(`stridx(luaeval('vim.tbl_get(require[[squadls]].tasks(), 1, [[question]], [[text]]) or [[]]'), '` + text + `') >= 0`)
}

func TestNeovimPluginPlansSteersAndTakesAnAttempt(t *testing.T) {
	s := newContest(t, twoPlans)
	s.capAtTheFirstCall()
	s.write(filepath.Join(s.Dir, "user", "my notes.txt"), "The API allows ten a minute.\n")
	n := s.neovimWithPlugin("limits.js")
	n.press(":2Squad delegate ++plan ++attempts=3 ++file=~/my\t\r")
	n.see(`++plan ++attempts=3 ++file=~/my\ notes.txt`)
	n.send("Delegate limits.js:2", "Retry more")
	n.see("has a question: This task has cost")
	n.awaitQuestion("This task has cost")
	n.press(":Squad answer 5\r")
	n.awaitQuestion("Raise it to 900")
	n.press(":Squad answer\r")
	n.see("yours to edit")
	n.press("\r")
	n.pick("Send it back")
	n.send("What to change", "Too many")
	n.see("has a plan to approve: 1. Raise")
	n.awaitQuestion("1. Raise")
	s.wantPrompt("Too many")
	s.wantPrompt("ten a minute")

	// An edit outlives its buffer.
	n.press(":Squad answer\r")
	n.see("yours to edit")
	n.press("Go3. Keep it odd" + leaveMode + "q")
	n.seeNo("yours to edit")
	n.press(":Squad answer\r")
	n.see("3. Keep it odd")
	n.picture("nvim-plan")
	n.press("\r")
	n.pick("Approve it")
	n.seeNo("yours to edit")

	n.press(":Squad tasks\r")
	n.see("attempt 1, Face: thinking", "attempt 2, Face: thinking", "attempt 3, Face: thinking", "tokens · $0.")
	s.wantPrompt("Keep it odd")
	n.picture("nvim-runs")
	id := n.value("luaeval('require[[squadls]].tasks()[1].id')")
	n.press("s")
	n.send("Steer", "Mind the API")
	n.hear("has your message")
	n.press("\x17p:3Squad steer ++file=missing.txt Leave this\r")
	n.hear("missing.txt")
	n.press(":3Squad steer\r")
	n.see("\n ++file=missing.txt Leave this")
	n.send("Steer", leaveMode+"ccLeave this line")
	n.press("\x17p")
	s.until("the message is stored", func() bool { return strings.Contains(s.mustRun("task", "log", id), "Leave this line") })
	s.model.Release("work")
	n.see("squad: 1 ready")
	s.wantPrompt("Mind the API")
	s.wantPrompt("limits.js:3")

	n.press("T")
	n.see("attempt 1 (scripted/five): ready", "the lead prefers it: It is gentle")
	n.press("S")
	n.see("+const retries = 5;", "+const retries = 7;", "+const retries = 9;")
	n.until("the diffs to start level", func(screen string) bool { return regexp.MustCompile(`(-const retries = 3;.*){3}`).MatchString(screen) })
	n.picture("nvim-attempts")
	n.press("q/seven\r\r")
	n.seeNo("+const retries = 9;")
	n.see("+const retries = 7;")
	n.press("T")
	n.see("attempt 2 (scripted/seven): ready")
	n.press(":only | edit limits.js\r:Squad accept\r")
	n.see("const retries = 7;")
	n.hear("Accepted")
	n.expect("luaeval('require[[squadls]].tasks()[1].state') ==# 'accepted'")

	n.press(":Squad followup Now the timeout\r")
	n.hear("follows up")
	n.press(":Squad log\r")
	n.see("Now the timeout", "would pass its cap", "<CR> answer")
	n.press("\r")
	n.pick("stop")
	n.see("· cancelled")
	n.quit(":wqa\r")
	s.wantDisk("limits.js", strings.Replace(limits, "= 3", "= 7", 1))
}

func TestHelixPlansSteersAndTakesAnAttempt(t *testing.T) {
	s := newContest(t, `submit_plan {"plan":"Raise it a little"}`)
	s.set("tasks.attempts", "3")
	h := s.helix("limits.js")
	h.insert("2GO", "// squad: Retry more")
	h.choose("Plan first")
	h.see("has a plan to approve")
	h.choose("Read the plan")
	h.awaitOpened(`plan-\d+.md`)
	h.press("/little\r")
	h.insert("c", "bit, and keep it odd")
	h.picture("helix-plan")
	h.choose("Approve the plan")
	h.press(":buffer-close!\r")
	h.see("3 agents at work", "attempt 3, Face: thinking")
	s.wantPrompt("Raise it a bit, and keep it odd")
	h.picture("helix-runs")

	h.insert("geo", "// squad: Mind the API")
	h.choose("Steer task")
	h.see("has your message")
	h.seeNo("Mind the API")
	s.model.Release("work")
	h.see("is ready")
	s.wantPrompt("Mind the API")

	h.press("2G")
	h.choose("Review task")
	h.awaitOpened("review.md")
	h.choose("See attempt 2")
	h.awaitOpened("attempt-2.md")
	h.see("+const retries = 7;")
	h.picture("helix-attempt")
	h.choose("Take attempt 2")
	h.until("attempt 2 to be ready", func(string) bool {
		return strings.Contains(s.mustRun("task", "list", "--json"), "attempt 2 (scripted/seven): ready")
	})
	h.press(":open limits.js\r2G")
	h.see("is ready")
	h.choose("Accept task")
	h.see("Accepted task")

	h.insert("geo", "// squad: Now the timeout")
	h.choose("Follow up on task")
	h.see("is done")
	h.quit(":write-quit-all\r")
	s.wantDisk("limits.js", strings.Replace(limits, "= 3", "= 7", 1)+"// squad: Now the timeout\n")
}

func TestVSCodePlansSteersAndTakesAnAttempt(t *testing.T) {
	s := newContest(t, twoPlans)
	s.capAtTheFirstCall()
	var picture strings.Builder
	s.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	s.write(s.path("graph.png"), picture.String())
	s.write(s.path("api.txt"), "The API allows ten a minute.\n")
	node := s.vscode("steering.mts")
	// The script writes to its fourth descriptor when the agents may go on.
	reader, writer, err := os.Pipe()
	s.must(err)
	defer reader.Close()
	node.ExtraFiles = []*os.File{writer}
	s.must(errors.Join(node.Start(), writer.Close()))
	if _, err := reader.Read(make([]byte, 1)); err == nil {
		s.model.Release("work")
	}
	s.must(node.Wait())

	for _, told := range []string{"data:image/png;base64,", "Too many", "ten a minute", "Keep it odd", "Mind the API"} {
		s.wantPrompt(told)
	}
	s.wantDisk("limits.js", strings.Replace(limits, "= 3", "= 7", 1))
}

// capAtTheFirstCall has each task ask whether to pass its cost cap before it has done anything.
func (s *scene) capAtTheFirstCall() {
	s.t.Helper()
	s.set(`prices."scripted/test".input`, "3")
	s.set("tasks.max_cost", "0.0001")
}

func (s *scene) set(key, value string) {
	s.t.Helper()
	s.mustRun("tool", "call", "config_update", fmt.Sprintf(`{"key":%q,"value":%q}`, key, value))
}
