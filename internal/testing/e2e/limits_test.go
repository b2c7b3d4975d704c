//go:build limits && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	kib = 1 << 10
	mib = 1 << 20
	// memoryCap bounds the data of squadls, and of each process that it starts.
	memoryCap = 512 * mib
)

// TestLimits goes just past the sizes, counts and depths in docs/reference/limits.md, each within
// memoryCap and a scene's patience.
//
// Others are crossed by tests in their own packages: the bytes of a model's reply, its attempts and
// its silence (llm, with smaller limits), the bytes of a download (install.TestAddRefusesWhatIsTooLarge,
// likewise), a registry's answer (install), kept output in all (builtin) and the rate of calls
// (policy.TestRateLimit). No test crosses the 500,000 files of a project, the 200,000 of a repository
// of skills, or the 512 MiB of an update.
func TestLimits(t *testing.T) {
	capMemory(t)
	repeat := strings.Repeat
	const config, skill, roster = "../home/config.toml", ".claude/skills/a/SKILL.md", "## Members\n| Name | Role |\n|-|-|\n"
	checkSkills, checkWiki := cli("skill", "check"), cli("wiki", "check")
	createSquad, delegate := tool("squad_create", object{"slug": "s"}), cli("delegate", "Do it")
	for _, test := range []struct {
		name  string
		steps []step // the last one's outcome is judged
		want  string
	}{
		{"LSP message", []step{frameOf(64*mib + 1)}, "64 MiB"},

		{"config size", []step{filled(config, "#", mib+1), delegate}, "1 MiB"},
		{"config depth", []step{file(config, repeat("a.", 32)+"a = 1"), delegate}, "32 levels"},
		{"config key", []step{file(config, repeat("a", 1025)+" = 1"), delegate}, "1024 bytes"},
		{"config folders", []step{file(config, "wiki.dirs = ["+numbered("'d%d',", 1001)+"]"), delegate}, "1000 folders"},

		{"instruction", []step{method("squadls/tasks/delegate", object{"instruction": repeat("x", 256*kib+1)})}, "256 KiB"},
		{"project size", []step{sparse("huge", 10<<30+1), delegate}, "huge.*10 GiB"},
		{"changed files", []step{agentRuns("seq 10001 | xargs touch")}, "10000 files"},
		{"changed file", []step{agentRuns("truncate -s 33554433 huge")}, "huge.*32 MiB"},
		{"change size", []step{agentRuns("truncate -s 29M 1 2 3 4 5 6 7 8 9")}, "256 MiB"},
		{"nested repositories", []step{agentRuns("for i in $(seq 17); do git init -q r; cd r; echo a >a; done")}, "16 deep"},
		{"AGENTS.md", []step{filled("AGENTS.md", "x", 32*kib+1), agent("say No.")}, `x{1000}[^x]{1,200}(cut|rest)`},
		{"question size", []step{agent(`ask_user {"question":"` + repeat("x", 16*kib+1) + `"}`)}, "16 KiB"},
		{"question choices", []step{agent(`ask_user {"question":"Which?","choices":[` + numbered(`"%d",`, 10) + `"z"]}`)}, "10 choices"},
		{"wait", []step{agent(`wait {"seconds":86401}`)}, "86400"},
		{"repeated calls", []step{agent(`!repeat file_search {"pattern":"x"}`)}, "keeps repeating"},

		{"command size", []step{agentRuns("true " + repeat("x", 128*kib-4))}, "128 KiB"},
		{"command wrappers", []step{agentRuns(repeat("env ", 33) + "true")}, "too deeply nested"},
		{"command depth", []step{agentRuns(repeat("{ ", 500) + "true" + repeat("; }", 500))}, "too deeply nested"},
		{"command time", []step{tool("shell", object{"command": "true", "timeout_secs": 3601})}, "3600"},
		{"command output", []step{tool("shell", object{"command": "head -c 33554433 /dev/zero | tr '\\0' x"})}, "first 32 MiB"},
		{"lines read", []step{filled("a", "\n", 2001), tool("file_ops", object{"operation": "read", "path": "a"})}, "offset"},
		{"bytes read", []step{filled("a", repeat("x", 1023)+"\n", 51), tool("file_ops", object{"operation": "read", "path": "a"})}, "offset"},
		{"file edited", []step{filled("a", "x", 32*mib+1), tool("file_edit", object{"path": "a", "old": "x", "new": "y"})}, "32 MiB"},
		{"file searched", []step{filled("a", "x", 32*mib+1), tool("file_search", object{"pattern": "y"})}, "32 MiB"},
		{"matches", []step{filled("a", "zz\n", 201), tool("file_search", object{"pattern": "zz"})}, "200 matches"},
		{"redirects", []step{fetch(11, "")}, "10 times"},
		{"download", []step{fetch(0, repeat("x", 10*mib+1))}, "10 MiB"},
		{"HTML nodes", []step{fetch(0, repeat("<br>", 500_001))}, "500000 nodes"},
		{"HTML depth", []step{fetch(0, repeat("<div>", 513))}, "512"},
		{"HTML quotes", []step{fetch(0, repeat("<blockquote>", 51))}, "50 deep"},
		{"HTML cells", []step{fetch(0, "<table><tr>"+repeat("<td>a", 1000)+repeat("<tr><td>a", 2000))}, "2000000 cells"},
		{"custom tool's output", []step{customTool(16*mib + 1)}, "16 MiB"},
		{"MCP tools", []step{mcpServer(1001, 0), cli("tool", "list")}, "over 1000"},
		{"MCP message", []step{mcpServer(1, 32*mib+1), cli("tool", "call", "big__t0")}, "exceeded 33554432 bytes"},
		{"update feed", []step{feedOf(4*mib + 1), tool("check_update", object{"apply": false})}, "4 MiB"},
		{"result", []step{customTool(100_001)}, `x\s*\[.*\]\s*x`},

		{"squad size", []step{file(".squad/team.md", roster+numbered("| A%d | Dev |\n", 201)), cli("squad", "import")}, "limit is 200"},
		{".squad file", []step{sparse(".squad/team.md", 64*mib+1), cli("squad", "import")}, "64 MiB"},
		{"slug", []step{cli("squad", "create", repeat("a", 65))}, "up to 64"},
		{"charter", []step{createSquad, tool("squad_add_agent", object{"slug": "s", "role_title": "Dev", "charter": repeat("x", 256*kib+1)})}, "256 KiB"},

		{"skill size", []step{filled(skill, "x", mib+1), checkSkills}, "1 MiB"},
		{"frontmatter", []step{file(skill, skillText("a", repeat("x", 64*kib))), checkSkills}, "64 KiB"},
		{"skill description", []step{file(skill, skillText("a", repeat("x", 1025))), checkSkills}, "1,?024"},
		{"skill text", []step{file(skill, skillText("a", "A")+repeat("x\n", 32*kib)), tool("squad_skill", object{"name": "a"})}, "offset"},
		{"skill folders", []step{folders(".claude/skills", 20_001), cli("skill", "list")}, "20000 folders"},
		{"installed size", []step{file("a/SKILL.md", skillText("a", "A")), sparse("a/data", 512*mib+1), cli("skill", "add", "./a")}, "512 MiB"},
		{"installed files", []step{file("a/SKILL.md", skillText("a", "A")), links("a/SKILL.md", 50_000), cli("skill", "add", "./a")}, "50000 files"},

		{"page size", []step{file("docs/b.md", ""), filled("docs/a.md", "x", 8*mib+1), checkWiki}, "8 MiB"},
		{"page written", []step{tool("wiki_write", object{"path": "docs/a.md", "content": repeat("x", 8*mib+1)})}, "8 MiB"},
		{"page read", []step{filled("docs/a.md", "x\n", 16_001), tool("wiki_read", object{"path": "docs/a.md"})}, "offset"},
		{"dead links", []step{file("docs/a.md", numbered("[[p%d]]\n", 1001)), checkWiki}, "1000 dead links"},
		{"link size", []step{file("docs/a.md", "[["+repeat("x", 997)+"]] [[dead]]"), checkWiki}, `^[^\n]*dead`},
		{"quote depth", []step{file("docs/a.md", repeat("> ", 33)+"[[dead]]"), checkWiki}, "dead"},
		{"query", []step{file("docs/a.md", "w1"), tool("wiki_search", object{"query": numbered("w%d ", 4000)})}, "docs/a.md"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, nil, nil)
			var got string
			for _, step := range test.steps {
				got = step(s)
			}
			if !regexp.MustCompile(test.want).MatchString(got) || outOfMemory.MatchString(got) {
				t.Errorf("want %q in:\n%.600s\n…\n%s", test.want, got, got[max(0, len(got)-600):])
			}
		})
	}
}

var outOfMemory = regexp.MustCompile(`(?i)out of memory|cannot allocate`)

// capMemory puts a script that sets the cap in the binary's place, until the test ends.
func capMemory(t *testing.T) {
	uncapped := binary
	t.Cleanup(func() { binary = uncapped })
	binary = filepath.Join(t.TempDir(), "squadls")
	script := fmt.Sprintf("#!/bin/sh\nulimit -d %d && exec '%s' \"$@\"\n", memoryCap/kib, uncapped)
	if err := os.WriteFile(binary, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
}
