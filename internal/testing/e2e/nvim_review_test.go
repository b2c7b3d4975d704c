//go:build editors

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"squadls/internal/testing/testbed"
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
	n.tmux("resize-window", "-x", "80", "-y", "24")
	n.expect("&columns == 80")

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
	n.see("(binary)")
	n.press(":cfirst\r")
	n.see("┃ In a fold.")
	n.picture("nvim-small")
	n.press("gt:cnext\r")
	n.see("┃ Past the end.", "z%{6*7}|x.txt")
	n.expect("winnr('$') == 3 && bufname(tabpagebuflist(1)[0]) == 'long.txt'")
	n.press("[f")
	n.see("after (no text) old.txt")

	// A revision from elsewhere takes the place of the diff that is shown.
	n.press("[f]c")
	n.see("last.")
	id := n.value("b:squadls_task")
	s.must(s.Command(t.Context(), "task", "revise", id, "Again").Run())
	n.hear("has a new diff")
	n.see("✓ ready")
	n.press("G")
	n.see("final.")
	n.press("a")
	n.see("✓ 200 final.")
	n.press(":tabclose\r")
	n.seeNo("✓ 200 final.")
	n.expect("getbufinfo()->filter({_, b -> b.name =~ '^squadls:'}) == []")
	n.quit(":wq\r")
	s.wantDisk("long.txt", "\ufeff"+strings.NewReplacer("line 200.", "final.", "line 50.", "line 50. Typed on").Replace(long.String()))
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
