package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"squadls/squads/internal/llm"
	"squadls/tools"
	"squadls/tools/builtin"
)

func prefaceOf(t *testing.T, instruction string, files map[string]string, hooks ...tools.PreHook) Preface {
	t.Helper()
	dir := t.TempDir()
	registry, err := tools.NewRegistry(tools.Hooks{Pre: hooks}, builtin.Tools()...)
	project := fstest.MapFS{}
	for name, text := range files {
		project[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := errors.Join(err, os.CopyFS(dir, project)); err != nil {
		t.Fatal(err)
	}
	return Preface{
		Tools: registry, Caller: tools.Caller{Agent: "Face", Dir: dir}, Workspace: t.TempDir(),
		Request: Request{Instruction: instruction}, Newcomer: true, Author: true,
	}
}

// checkPreface wants each part in the preface, and none that starts with "!".
func checkPreface(t *testing.T, p Preface, parts ...string) string {
	t.Helper()
	text := p.Prompt(t.Context())
	for _, part := range parts {
		if part, negated := strings.CutPrefix(part, "!"); strings.Contains(text, part) == negated {
			t.Errorf("having %q is %v in:\n%.4000s", part, negated, text)
		}
	}
	return text
}

func TestWaysToNameAFile(t *testing.T) {
	files := map[string]string{"src/a.go": "<a>", "my notes.md": "<notes>", "Makefile": "<make>", "build": "<build>", "x/b.go": "<x>", "y/b.go": "<y>"}
	for instruction, want := range map[string]string{
		"Fix src/a.go.": "<a>", "See ./src/a.go:12:3": "<a>", `Fix src\a.go`: "<a>", "Fix (a.go)": "<a>",
		"Read `my notes.md`": "<notes>", "Fix the Makefile": "<make>", "Fix the build": "!<build>", "Fix b.go": "!<",
	} {
		checkPreface(t, prefaceOf(t, instruction, files), want)
	}
	p := prefaceOf(t, "", files)
	p.Request.Instruction = "panic at " + filepath.Join(p.Workspace, "x", "b.go") + ":7"
	checkPreface(t, p, "<x>", "!<y>")
}

func TestOnlyTextInTheCopyIsShown(t *testing.T) {
	p := prefaceOf(t, "", map[string]string{"wide.txt": "\xff\xfeh\x00i\x00\r\x00\n\x00", "a.bin": "<binary>\x00", ".git/config": "<git>"})
	p.Caller.Scratch = t.TempDir()
	outside := filepath.Join(p.Caller.Scratch, "out.txt")
	if err := os.WriteFile(outside, []byte("<outside>"), 0o600); err != nil {
		t.Fatal(err)
	}
	_ = os.Symlink(outside, filepath.Join(p.Caller.Dir, "link.txt")) // Windows may allow none.
	p.Request.Instruction = "wide.txt a.bin .git/config link.txt " + outside + " ../" + filepath.Base(p.Caller.Scratch) + "/out.txt"
	checkPreface(t, p, "\nhi\n", "!<")
}

func TestNothingIsShownThatTheToolsWouldNotShow(t *testing.T) {
	p := prefaceOf(t, "Fix a.go", map[string]string{"a.go": "<a>"}, func(context.Context, tools.Call) tools.Verdict { return tools.Block("no") })
	checkPreface(t, p, "!a.go")
	p = prefaceOf(t, "Fix a.go", map[string]string{"a.go": "<a>"})
	p.Tools = p.Tools.Only(func(spec tools.Spec) bool { return spec.Name != fileTool })
	checkPreface(t, p, "!a.go")
}

func TestShownFilesAreBounded(t *testing.T) {
	var long strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&long, "this is line %d of a long file\n", i+1)
	}
	files, names := map[string]string{}, ""
	for i := range 8 {
		name := fmt.Sprintf("%d.txt", i)
		files[name], names = long.String(), names+" "+name
	}
	p := prefaceOf(t, names, files)
	p.Request.Excerpt = &Excerpt{Path: "7.txt", Line: 3000}
	text := checkPreface(t, p, "7.txt`, in part, from line 2980", "line 3000 of", "3.txt`, in part, from line 1", "!`4.txt", "![lines")
	p.Window = 8192
	if small := p.Prompt(t.Context()); len(text) > maxShownBytes+1000 || len(small) > 4096+1000 {
		t.Errorf("the preface has %d bytes, and %d in a small window", len(text), len(small))
	}
}

func TestALargeProjectIsNotWalked(t *testing.T) {
	files := map[string]string{"main.go": "", "z/deep/named.go": "", "z/deep/beside.go": ""}
	for i := range 2100 {
		files[fmt.Sprintf("a/%d.txt", i)] = ""
	}
	calls := 0
	p := prefaceOf(t, "Fix z/deep/named.go", files, func(context.Context, tools.Call) tools.Verdict {
		calls++
		return tools.Allow()
	})
	if checkPreface(t, p, "\na/\nmain.go\n", "z/deep/beside.go", "There are more"); calls != 4 {
		t.Errorf("it took %d calls", calls)
	}
}

func TestACrowdedFolderHidesNoOther(t *testing.T) {
	files := map[string]string{"z/last.go": "", "ignored.log": "", ".gitignore": "*.log"}
	for i := range 400 {
		files[fmt.Sprintf("a/%d.txt", i)] = ""
	}
	if text := checkPreface(t, prefaceOf(t, "", files), "z/last.go", "a/0.txt", "!ignored.log", "There are more"); strings.Count(text, "\n") > maxListed+10 {
		t.Errorf("the list is too long:\n%s", text)
	}
}

func TestASummaryEndsThePrefacesBeforeIt(t *testing.T) {
	h := History{{Role: llm.System}, {Role: llm.User, Preface: "Files", Text: "Task"}}
	summary, possible := h.WithoutPrefaces()
	if got := h.Visible()[1].Text; got != "Files\n\nTask" || !possible {
		t.Errorf("before: %q, %v", got, possible)
	}
	h = append(h, summary)
	if _, possible := h.WithoutPrefaces(); len(h.Visible()) != 2 || h.Visible()[1].Text != "Task" || possible {
		t.Errorf("after: %+v, %v", h.Visible(), possible)
	}
}
