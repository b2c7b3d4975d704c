package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/squads/tasks"
)

const retryPolicy = "# Retry policy\n\nBe gentle.\n\n## Backoff\n\nDouble the delay.\n\n## Limits\n\nFive attempts.\n"

func (w *window) searchWiki(query string) (paths []string) {
	w.t.Helper()
	var found struct{ Pages []struct{ Path string } }
	w.call("squadls/wiki/search", object{"query": query}, &found)
	for _, page := range found.Pages {
		paths = append(paths, page.Path)
	}
	return paths
}

// shown chooses an action and returns the file that it has the editor show.
func (w *window) shown(text, title string) string {
	w.t.Helper()
	before := len(w.await("the screen", func(fakeeditor.Screen) bool { return true }).Documents)
	w.choose(text, title)
	return w.await("a document", func(s fakeeditor.Screen) bool { return len(s.Documents) > before }).Documents[before]
}

func TestLSPWikiIsLive(t *testing.T) {
	s := newScene(t, "", map[string]string{"limits.js": "// see [[retry-policy#Backoff]]\n"})
	w := s.editing()
	page := s.path("docs/net/retry-policy.md")
	w.reloaded("wiki", func() { s.save(page, retryPolicy) }, func() bool { return strings.Contains(w.hover("Backoff"), "Double") })
	w.reloaded("wiki", func() { s.must(os.RemoveAll(s.path("docs"))) }, func() bool { return w.hover("Backoff") == "" })

	vault := filepath.Join(s.Dir, "my vault")
	s.save(filepath.Join(vault, "Retry-Policy.md"), strings.ReplaceAll(retryPolicy, "Double", "Triple"))
	w.reloaded("wiki", func() {
		s.must(s.Configure(fmt.Sprintf("wiki.dirs = [%q]\n", vault)))
	}, func() bool { return strings.Contains(w.hover("Backoff"), "Triple") })

	// A tool's write is there for the very next search.
	for i := range 20 {
		path, word := fmt.Sprintf("pages/f%d/note.md", i), fmt.Sprintf("zebra%c", 'a'+i)
		w.call("squadls/tools/call", object{"name": "wiki_write", "arguments": object{"path": path, "content": word}}, nil)
		if got := w.searchWiki(word); len(got) == 0 || got[0] != path {
			t.Fatalf("after writing %s, the search gave %q", path, got)
		}
	}
}

func TestLSPHoverShowsNoProtectedFile(t *testing.T) {
	s := newScene(t, "", map[string]string{
		"README.md": "[one](.env#L1) [two](docs/alias.txt#L1) [three](.git/HEAD#L1) [four](plain.txt#L1)\n",
		".env":      "WORD=swordfish\n", "plain.txt": "haddock\n", "docs/a.md": "",
	})
	s.must(os.Symlink("../.env", s.path("docs/alias.txt")))
	w := s.window(s.Project)
	w.open(s.path("README.md"))
	if got := w.hover("one") + w.hover("two") + w.hover("three") + w.hover("four"); strings.Count(got, "```") != 2 || !strings.Contains(got, "haddock") {
		t.Errorf("got %q, want the lines of plain.txt alone", got)
	}
}

func TestLSPMovingASymlinkMendsOnlyTheLinksThroughIt(t *testing.T) {
	s := newScene(t, "", map[string]string{"README.md": "[x](CHANGES.md)\n", "CHANGES.md": "[x](README.md)\n", "docs/a.md": "[x](changes.md)\n"})
	s.must(os.Symlink("../CHANGES.md", s.path("docs/changes.md")))
	w := s.window(s.Project)
	for from, want := range map[string]int{"docs/changes.md": 1, "CHANGES.md": 3} {
		var edit struct{ DocumentChanges []object }
		move := object{"oldUri": fakeeditor.URI(s.path(from)), "newUri": fakeeditor.URI(s.path("docs/history.md"))}
		if w.call("workspace/willRenameFiles", object{"files": []object{move}}, &edit); len(edit.DocumentChanges) != want {
			t.Errorf("moving %s gave %v", from, edit.DocumentChanges)
		}
	}
}

func TestLSPMovingCodeMendsMarkdownAnywhere(t *testing.T) {
	s := newScene(t, "", map[string]string{"lib/a/README.md": "[x](../b/old.go)\n", "lib/b/old.go": "package b\n"})
	var edit json.RawMessage
	move := object{"oldUri": fakeeditor.URI(s.path("lib/b/old.go")), "newUri": fakeeditor.URI(s.path("lib/b/new.go"))}
	s.window(s.Project).call("workspace/willRenameFiles", object{"files": []object{move}}, &edit)
	wantText(t, string(edit), "lib/a/README.md", `"newText":"../b/new.go"`)
}

func TestLSPSearchSeesUnsavedPages(t *testing.T) {
	s := newScene(t, "", map[string]string{"docs/retry.md": retryPolicy})
	w := s.window(s.Project)
	w.open(s.path("docs/retry.md"))
	w.edit("Five attempts.", "Five attempts.\n\n## Jitter\n\nSpread the herd.")
	var found struct {
		Pages []struct {
			Heading string
			Line    int
		}
	}
	w.call("squadls/wiki/search", object{"query": "herd"}, &found)
	if len(found.Pages) != 1 || found.Pages[0].Heading != "Jitter" || found.Pages[0].Line != 13 {
		t.Errorf("got %+v", found.Pages)
	}
}

func TestLSPLookingUpAndSavingSelections(t *testing.T) {
	s := newScene(t, "", map[string]string{"limits.js": "const retryPolicy = wombat; // ```\n", "docs/retry-policy.md": retryPolicy})
	w := s.editing()
	if got := w.shown("retryPolicy", "Look up in wiki"); got != s.path("docs/retry-policy.md") {
		t.Errorf("the editor was shown %s", got)
	}
	w.choose("wombat", "Look up in wiki")
	w.awaitMessage("No wiki page matches")

	first, second := w.shown("wombat; // ```", "Save as a new wiki page"), w.shown("wombat", "Save as a new wiki page")
	text, err := os.ReadFile(first)
	s.must(err)
	if want := "# wombat\n\nFrom `limits.js`:\n\n````js\nwombat; // ```\n````\n"; string(text) != want || first == second {
		t.Errorf("%s holds %q, want %q; the second page is %s", first, text, want, second)
	}
	if got := w.searchWiki("wombat"); len(got) != 2 {
		t.Errorf("the search gave %q", got)
	}
}

func TestLSPDeadLinksFollowOtherBuffers(t *testing.T) {
	s := newScene(t, "", map[string]string{"docs/index.md": "[[retry-policy#Jitter]]\n\n[[Incident log]]\n", "docs/retry-policy.md": retryPolicy})
	w := s.window(s.Project)
	index := s.path("docs/index.md")
	w.open(index)
	w.awaitProblem(index, "Jitter")
	if got := w.shown("Incident log", "Create"); got != s.path("docs/Incident log.md") {
		t.Errorf("the editor was shown %s", got)
	}
	s.wantDisk("docs/Incident log.md", "# Incident log\n\n")

	w.open(s.path("docs/retry-policy.md"))
	w.edit("## Limits", "## Jitter")
	w.awaitNoProblem(index)
}

func TestLSPAgentsGetLinkedPages(t *testing.T) {
	s := newScene(t, `wiki_search {"query": "gentle"} &&& wiki_write {"path": "pages/x.md", "content": "x"}`, map[string]string{
		"limits.js":            "const a = [[secret]];\n\n// see [[retry-policy#Backoff]]\nconst retries = b[[secret]];\n",
		"docs/retry-policy.md": retryPolicy,
		"docs/style.md":        "Name things plainly.\n",
		"docs/secret.md":       "Unrelated.\n",
	})
	w := s.editing()
	location := object{"uri": fakeeditor.URI(w.file), "range": w.find("const retries")}
	w.onTask("delegate", object{"instruction": "Follow [[style]]", "location": location})
	w.awaitTask(tasks.Done)
	first := s.model.Requests()[0].Body
	wantText(t, first, "Double the delay", "Name things plainly", "wiki_read")
	if unwanted := []string{"Five attempts", "Unrelated", "wiki_write"}; slices.ContainsFunc(unwanted, func(text string) bool { return strings.Contains(first, text) }) {
		t.Errorf("the lead was told one of %q:\n%s", unwanted, first)
	}
	s.wantPrompt("Be gentle")
	if _, err := os.Stat(filepath.Join(s.Home, "wiki/pages/x.md")); err == nil {
		t.Error("a specialist wrote a page")
	}
}

func TestLSPHeadingIsRenamedWithItsLinks(t *testing.T) {
	s := newScene(t, "", map[string]string{
		"limits.js": "// see [[retry-policy#Backoff]]\n", "README.md": "[x](docs/retry-policy.md#backoff)\n", "docs/retry-policy.md": retryPolicy,
	})
	w := s.editing()
	code, readme := s.path("limits.js"), s.path("README.md")
	var links []struct{ Target string }
	w.call("textDocument/documentLink", object{"textDocument": object{"uri": fakeeditor.URI(code)}}, &links)
	if len(links) != 1 || !strings.HasSuffix(links[0].Target, "retry-policy.md#L5") {
		t.Errorf("the link leads to %v", links)
	}
	w.open(readme)
	w.open(s.path("docs/retry-policy.md"))
	for _, names := range [][2]string{{"Backoff", "Waiting"}, {"Waiting", "Long pauses"}} {
		w.edit("## "+names[0], "## "+names[1])
		w.awaitProblem(code, names[0])
		w.awaitProblem(readme, strings.ToLower(names[0]))
		w.choose(names[1], "Rename the heading “"+names[0])
		w.awaitNoProblem(code)
		w.awaitNoProblem(readme)
	}
	if got := w.editor.Text(code) + w.editor.Text(readme); got != "// see [[retry-policy#Long pauses]]\n[x](docs/retry-policy.md#long-pauses)\n" {
		t.Errorf("got %q", got)
	}
}

func TestLSPEachDeadLinkHasItsOwnFixes(t *testing.T) {
	s := newScene(t, "", map[string]string{"docs/index.md": "[[alpha]] and [x](omega.md)\n"})
	w := s.window(s.Project)
	w.open(s.path("docs/index.md"))
	w.wantActions(w.cursorAt("alpha"), fakeeditor.ActionContext{}, "Create the page docs/alpha.md")
	w.wantActions(w.cursorAt("omega"), fakeeditor.ActionContext{}, "Create the page docs/omega.md")
}
