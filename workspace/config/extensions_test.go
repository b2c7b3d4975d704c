package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestProblemsOfExtensions(t *testing.T) {
	for _, c := range [][3]string{
		{"[tools.«a»]\ndescription = 'x'\n", "no command"},
		{"[tools.«\"a b\"»]\ncommand = ['x']\n", "cannot name a tool"},
		{"[tools.«a»]\ncommand = ['x']\nparameters = {type = 'array'}\n", "unusable schema"},
		{"[tools.a]\ncommand = «[]»\n", "the program first"},
		{"[tools.a]\ncommand = «'node x.js'»\n", "the program first", "[tools.a]\ncommand = [\"node\", \"x.js\"]\n"},
		{"[tools.a]\ncommand = ['x']\ntimeout_secs = «99999999999»\n", "at most 86400"},
		{"[mcp.«a»]\ncommand = ['x']\nurl = 'http://x'\n", "either a command or a url"},
		{"[mcp.a]\nurl = 'http://x'\nheaders_env = «{A = 'Bearer 1'}»\n", "not be the key itself"},
		{"[mcp.a]\nurl = 'http://x'\n«token» = 'abc'\n", "bearer_token_env"},
		{"[[«hooks»]]\ncommand = ['x']\n", "needs when"},
		{"[«hooks»]\ncommand = ['x']\n", "[[hooks]]"},
		{"[[hooks]]\nwhen = 'pre'\ncommand = ['x']\ntools = «['[']»\n", "patterns"},
	} {
		checkProblems(t, c[0], c[1], c[2])
	}
}

func TestExtensionsOfTwoFiles(t *testing.T) {
	w := newWorld(t)
	check := func(loaded *Loaded, want string) {
		t.Helper()
		got := strings.NewReplacer(w.Home, "HOME", w.Workspace, "PROJECT").Replace(fmt.Sprint(loaded.MCP, loaded.Hooks))
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	const project = "[mcp.a]\ncommand = ['./server']\n[[hooks]]\nwhen = 'post'\ncommand = ['bin/theirs']\n"
	w.home("[mcp.a]\nurl = 'http://x'\nbearer_token_env = 'T'\n[[hooks]]\nwhen = 'pre'\ncommand = ['./mine']\n")
	check(w.project(project), "map[a:{[] http://x T map[] 0 []}] [{pre [] [HOME/mine] 0}]")
	check(w.trust(), "map[a:{[PROJECT/server]   map[] 0 []}] [{pre [] [HOME/mine] 0} {post [] [PROJECT/bin/theirs] 0}]")
	changed := strings.NewReplacer("theirs", "other", "[mcp.a]\n", "[mcp.a]\ntimeout_secs = 5\n").Replace(project)
	check(w.project(changed), "map[a:{[PROJECT/server]   map[] 0 []}] [{pre [] [HOME/mine] 0} {post [] [PROJECT/bin/theirs] 0}]")
}

func TestAnUnreadableHookBlocks(t *testing.T) {
	for _, text := range []string{
		"[[hooks]]\nwhen = 'before'\ncommand = ['x']\n", "[[hooks]]\nwhen = 'pre'\ncomand = ['x']\n", "[[hooks]]\nwhen = pre\n",
		"[hooks]\nwhen = 'pre'\n", "[[hook]]\nwhen = 'pre'\ncommand = ['x']\n", "hooks = 3\n", "[[hooks]\nwhen = 'pre'\n",
	} {
		for _, wasGood := range []bool{false, true} {
			w := newWorld(t)
			if wasGood {
				w.home("")
			}
			if hooks := w.home(text).Hooks; len(hooks) != 1 || len(hooks[0].Command) != 0 || len(hooks[0].Tools) != 0 {
				t.Errorf("%q gives the hooks %+v", text, hooks)
			}
		}
	}
	w := newWorld(t)
	if hooks := w.project("[[hooks]]\nwhen = 3\n").Hooks; hooks != nil {
		t.Errorf("an untrusted workspace gives the hooks %+v", hooks)
	}
}
