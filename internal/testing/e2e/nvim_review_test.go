//go:build editors

package e2e

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

func TestNeovimReviewOfAwkwardFilesOnASmallScreen(t *testing.T) {
	var long strings.Builder
	for line := 1; line <= 200; line++ {
		fmt.Fprintf(&long, "line %d.\r\n", line)
	}
	s := newScene(t, `!hold typing
file_edit {"path":"long.txt","old":"line 1.","new":"first."}
file_edit {"path":"long.txt","old":"line 200.","new":"last."}
file_ops {"operation":"write","path":"z%{6*7}|x.txt","content":"new\n"}
shell {"command":"rm old.txt && printf '\\0\\1' > data.bin"}
say Done \u001b[31m 100%.
file_edit {"path":"long.txt","old":"last.","new":"final."}`, map[string]string{"long.txt": "\ufeff" + long.String(), "old.txt": "old\n"})
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "\n[tasks]\nmax_revisions = 0\n"))
	s.model.Append("Hannibal", "say Done.\n"+routeToFace)
	s.model.Append("B.A. Baracus.review", `submit_review {"approved":false,"comments":"No.","findings":[{"path":"long.txt","line":100,"message":"In a fold."},{"path":"z%{6*7}|x.txt","line":9,"message":"Past the end."}]}`)
	n := s.neovimWithPlugin("long.txt")
	n.narrow()

	// News does not interrupt typing.
	n.press(":Squad delegate " + strings.Repeat("Tidy. ", 9) + "\r")
	n.see("squad: 1 working")
	n.press("50GA Typed")
	n.see("Typed")
	s.model.Release("typing")
	n.see("squad: 1 vetoed")
	n.press(" on")
	n.see("line 50. Typed on")
	n.press(leaveMode)

	// Quickfix leads into the review from any window or tab.
	n.press(":Squad diff\r")
	n.see("binary data.bin")
	n.press(":cfirst\r")
	n.see("┃ In a fold.")
	n.picture("nvim-small")
	n.press("gt:cnext\r")
	n.see("┃ Past the end.", "z%{6*7}|x.txt")
	n.expect("winnr('$') == 2 && bufname(tabpagebuflist(1)[0]) == 'long.txt'")
	n.press("[f")
	n.see("deleted old.txt")

	// A revision from elsewhere takes the place of the diff that is shown.
	n.press("[f]c")
	n.see("last.")
	id := n.value("b:squadls_task")
	s.must(s.Command(t.Context(), "task", "revise", id, "Again").Run())
	n.hear("has a new diff")
	n.see("✓ ready")
	n.press("G")
	n.see("final.", "line 200.")

	// An edit keeps the file's mark and line endings, so it adds no hunk.
	n.press("i")
	n.see("The proposal for long.txt")
	n.press(":s/final/ultimate/\r:wq\r")
	n.seeNo("The proposal for")
	n.see("200 ultimate.")
	n.press("a")
	n.see("✓ 200 ultimate.")
	n.press(":tabclose\r")
	n.seeNo("✓ 200 ultimate.")
	n.expect("getbufinfo()->filter({_, b -> b.name =~ '^squadls:'}) == []")
	n.quit(":wq\r")
	s.wantDisk("long.txt", "\ufeff"+strings.NewReplacer("line 200.", "ultimate.", "line 50.", "line 50. Typed on").Replace(long.String()))
}

func TestNeovimReviewOfOwnChanges(t *testing.T) {
	s := newScene(t, "", nil)
	s.model.Append("B.A. Baracus.review", `submit_review {"approved":false,"comments":"No.","findings":[{"path":"limits.js","line":2,"message":"Too many."}]}`)
	n := s.neovimWithPlugin("limits.js")
	n.press(":2s/3/30/\r:write\r:Squad review\r")
	n.hear("Your changes have been reviewed")
	n.expect("len(v:lua.vim.diagnostic.get(0)) == 1")
	n.press(":Squad diff\r")
	n.see("┃ Too many.")
	n.press("D")
	n.pick("Discard it")
	n.seeNo("Too many.")
	n.quit(":qa\r")
}

func TestNeovimReviewOpensOnTheProof(t *testing.T) {
	const (
		code  = "// Returns the delay before an attempt, in seconds.\nexport function delay(attempt) {\n  return 2 ** attempt;\n}\n\nexport const attempts = 5;\n"
		tests = "import assert from \"node:assert\";\nimport test from \"node:test\";\nimport { delay } from \"./delay.mjs\";\n\ntest(\"doubles\", () => {\n  assert.equal(delay(3), 8);\n});\n"
	)
	s := newScene(t, `file_edit {"path":"delay.mjs","old":"  return 2 ** attempt;","new":"  const longest = 60;\n  return Math.min(2 ** attempt, longest);"}
file_edit {"path":"delay.test.mjs","old":"8);\n});","new":"8);\n});\n\ntest(\"stops at a minute\", () => {\n  assert.equal(delay(10), 60);\n});"}`,
		map[string]string{"delay.mjs": code, "delay.test.mjs": tests, "package.json": `{"scripts": {"test": "node --test"}}`})
	s.set("tasks.check", "node --test")
	s.set(`prices."scripted/test".input`, "3")
	s.model.Append("Hannibal", "say The delay now stops growing at 60 s.")
	s.model.Append("B.A. Baracus.review", `submit_review {"approved":true,"comments":"The new test covers the cap.","findings":[{"path":"delay.mjs","line":3,"message":"Callers may want to choose this limit."}]}`)
	n := s.neovimWithPlugin("delay.mjs")
	n.press(":Squad delegate Cap the delay at a minute\r")
	n.see("squad: 1 ready")
	n.press(":Squad diff\r")
	n.see("proved:", "stops at a minute delay.test.mjs:9", "┃ Callers may")
	n.level("return ")
	n.press(":echo\r")
	n.picture("nvim-review")
	n.press("jj\r")
	n.expect("bufname() =~ 'after/delay.test.mjs' && line('.') == 9")
	n.press("[fgi")
	n.see("inline delay.mjs", "return 2 ** attempt;", "Math.min")
	n.picture("nvim-inline")

	n.press("i")
	n.see("The proposal for delay.mjs")
	n.press(":write ~/copy.mjs\r")
	n.hear("written only to the proposal")
	n.press("ggdG:edit!\r:%s/60/61/\r:wq\r")
	n.see("you have edited", "Broken:")
	n.quit(":qa\r")
}

func TestNeovimReviewShowsWhatTheServerKeeps(t *testing.T) {
	s := newScene(t, `file_edit {"path":"limits.js","old":"retries = 3;","new":"retries = 5;\nconst pause = 1;"}
file_edit {"path":"limits.js","old":"return timeout","new":"return 2 * timeout"}
file_ops {"operation":"write","path":"new.js","content":"x\n"}`, nil)
	id := s.delegate("Raise them")
	s.reaches(id, tasks.Ready)
	stored := fmt.Sprintf("user/.local/state/nvim/squadls/%.8x.json", sha256.Sum256([]byte("comments "+id)))
	s.write(filepath.Join(s.Dir, stored), `[{"path":"limits.js","line":2,"message":"Kept by the last release"},{"path":"limits.js","line":3,"message":"So was this"}]`+"\n")
	n := s.neovimWithPlugin("limits.js")
	n.press(":Squad diff\r")
	n.see("┃ Kept by the last release", "┃ So was this", "2 files, +4 -2")
	n.expect(fmt.Sprintf("!filereadable(%q)", filepath.Join(s.Dir, stored)))

	// An accepted hunk leaves the diff, and a removed line below it keeps its own number.
	n.press("]ca")
	n.see("2 files, +2 -1 left", "before + accepted")
	n.seeNo("retries = 3")
	n.press("\x17h7Gc")
	n.send("Comment on removed line 6", "This was fine")
	n.see("┃ You, on the removed return timeout;")

	n.press("x")
	n.see("new.js, +1 -0 left", "you have edited")
	n.press("U")
	n.pick("Restore")
	n.see("2 files, +2 -1 left")
	other := s.window(s.Project)
	other.onTask("reject", object{"id": id, "paths": []string{"new.js"}})
	n.see("limits.js, +1 -1 left")

	// An edit that is not written stops an accept, and outlives the review.
	n.press("i")
	n.see("The proposal for")
	n.press("ggOmine" + leaveMode + "\x17kA")
	n.hear("is not written; :write")
	n.press("q")
	n.hear("it is in :buffer")
	n.press(":bwipeout! squadls://" + id + "/edit/limits.js\r:Squad accept\r")
	n.see("Your comments have not been sent", "limits.js:6: This was fine")
	n.press("q:Squad! discard\r")
	n.see("stays in your project")
	wantEqual(t, "the number of comments", len(s.show(id).Comments), 3)
	n.quit(":qa!\r")
}

func TestNeovimReviewLeadsThroughAConflict(t *testing.T) {
	s := newScene(t, twoHunks, nil)
	n := s.neovimWithPlugin("limits.js")
	n.press(":Squad delegate Raise them\r")
	n.see("squad: 1 ready")
	n.press(":6s/timeout/timeout + 1/\rggO// One\r" + leaveMode + ":Squad diff\r")
	n.see("Verdicts")
	n.press("]cA")
	n.see("yours limits.js", "timeout + 1")
	n.expect("line('.') == 6 && line('.', win_getid(1)) == 8")
	n.press("q")
	n.see("limits.js:8 both versions")

	// Inline, a removed line has no place for the cursor.
	n.press("giC")
	n.send("Comment on removed line 2", "Why?\r\r\tthree  tries")
	n.see("┃ You, on the removed const retries = 3;")

	// A comment is edited as it was typed, and an empty one is gone.
	const comments = "v:lua.require'squadls'.tasks()[0]->get('comments', [])->map('v:val.message')"
	n.press("C")
	n.send("Comment on removed line 2", " did")
	n.expect(comments + ` == ["Why?\n\n\tthree  tries did"]`)
	n.press("c")
	n.send("Comment on line 2", "Never mind")
	n.see("┃ Never mind")
	n.press("c")
	n.send("Comment on line 2", "\x17\x17")
	n.seeNo("Never mind")
	n.press("\x17h/both versions\r\r")
	n.see("yours limits.js")
	n.press("dpA")
	n.choose("Accept, and keep them")
	n.seeNo("squad: 1 ready")
	n.expect("tabpagenr('$') == 1 && !&diff && &winbar == '' && getline(4) == 'const retries = 5;' && getline(8) == '  return 2 * timeout;'")
	n.quit(":qa!\r")
}

func TestNeovimConflictEndsWithItsDiff(t *testing.T) {
	s := newScene(t, raiseRetries, nil)
	id := s.delegate("--agent", "Face", "Raise it")
	s.reaches(id, tasks.Ready)
	n := s.neovimWithPlugin("limits.js")
	n.press(":2s/3/4/\r:Squad accept\r")
	n.see("yours limits.js")
	s.window(s.Project).onTask("edit", object{"id": id, "path": "limits.js", "text": strings.Replace(limits, "= 3", "= 5", 1) + "unseen();\n"})
	n.press("A")
	n.hear("cannot accept")

	n.press(":Squad accept\r")
	n.see("yours limits.js")
	s.mustRun("task", "discard", id)
	n.expect("tabpagenr('$') == 1 && !&diff")
	n.quit(":qa!\r")
}

// level waits until both sides of a review have a text on one row of the screen.
func (n neovim) level(text string) {
	n.t.Helper()
	n.until(text+" on both sides of one row", func(screen string) bool {
		return slices.ContainsFunc(strings.Split(screen, "\n"), func(row string) bool { return strings.Count(row, text) == 2 })
	})
}

func TestNeovimReviewKeepsItsSidesLevelAndAnOverrideToOneFile(t *testing.T) {
	var long strings.Builder
	for line := 1; line <= 200; line++ {
		fmt.Fprintf(&long, "line %d.\n", line)
	}
	s := newScene(t, `file_edit {"path":"long.txt","old":"line 150.","new":"one.\ntwo."}
file_edit {"path":"long.txt","old":"line 200.","new":"last."}
file_ops {"operation":"write","path":"new.txt","content":"x\n"}
say Done.
!hold second`, map[string]string{"long.txt": long.String()})
	s.set("tasks.max_revisions", "0")
	s.model.Append("B.A. Baracus.review", `submit_review {"approved":false,"comments":"No.","findings":[{"path":"long.txt","line":100,"message":"Far from any hunk."}]}`)
	n := s.neovimWithPlugin("long.txt")
	n.press(":Squad delegate Tidy\r")
	n.see("squad: 1 vetoed")
	n.press(":Squad diff\r")
	n.level("line 149.")
	n.level("line 151.")
	n.press("/long.txt:100\r\r")
	n.see("┃ Far from any hunk.")
	n.level("line 101.")

	n.press("]ca")
	n.see("long.txt:100: Far from any hunk.")
	n.choose("Override and Accept")
	n.see("+2 -1 left")
	n.level("line 149.")
	n.press("]ca")
	n.see("✓ long.txt")
	n.press("A")
	n.see("Override the veto?")
	n.press("qu")
	n.see("2 files, +4 -2")
	n.press("ga")
	n.see("Override the veto?")

	// A command that does not suit the task in front offers those that it does.
	n.press("q:Squad delegate ++agent=Face Another\r")
	n.see("1 working")
	n.press(":Squad cancel\r")
	n.see("Another", "Type number")
	n.press("1\r")
	n.hear("Cancelled task")
	n.quit(":qa!\r")
}
