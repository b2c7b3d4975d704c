package wikitools

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"squadls/internal/fileuri"
	"squadls/internal/testing/need"
	"squadls/internal/watch"
	"squadls/tools"
	"squadls/wiki"
	"squadls/wiki/search"
)

type fixture struct {
	*testing.T
	Source
	workspace string
	registry  *tools.Registry
	caller    tools.Caller
}

type args map[string]any

func setUp(t *testing.T) *fixture {
	f := &fixture{T: t, workspace: t.TempDir()}
	places := wiki.Places{Home: t.TempDir(), Workspace: f.workspace, Dirs: []string{filepath.Join(f.workspace, "docs")}}
	pages := watch.New(func(tree *watch.Tree, previous *wiki.Wiki) *wiki.Wiki { return wiki.Scan(tree, places, previous) })
	f.Source = Source{Home: places.Home, Wiki: pages.Current, Changed: pages.Touch}
	var err error
	f.registry, err = tools.NewRegistry(tools.Hooks{}, slices.Concat(ReadTools(f.Source), WriteTools(f.Source))...)
	f.must(err)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) save(dir, name, text string) {
	file := filepath.Join(dir, name)
	f.must(os.MkdirAll(filepath.Dir(file), 0o700))
	f.must(os.WriteFile(file, []byte(text), 0o600))
}

func (f *fixture) link(target, dir, name string) {
	if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
		need.Lacking(f, "no symlinks here:", err)
	}
}

// check calls a tool, whose text must hold want. If want starts with "!", the call must fail.
func (f *fixture) check(tool string, arguments args, want string) tools.Result {
	f.Helper()
	raw, _ := json.Marshal(arguments)
	result := f.registry.Call(f.Context(), f.caller, tool, raw)
	if want, fails := strings.CutPrefix(want, "!"); result.Success == fails || !strings.Contains(result.Text, want) {
		f.Errorf("%s %.100s: got %v, %.300q; want %q", tool, raw, result.Success, result.Text, want)
	}
	return result
}

func TestRefusalsStateTheRule(t *testing.T) {
	f := setUp(t)
	outside, pages := t.TempDir(), filepath.Join(f.Home, "wiki", "pages")
	f.save(outside, "a.md", "mine")
	f.save(pages, "folder.md/a.md", "")
	f.link(outside, pages, "out")
	f.link(filepath.Join(outside, "a.md"), pages, "link.md")
	for path, rule := range map[string]string{
		"": "under pages/", "a.md": "under pages/", "/pages/a.md": "under pages/", "docs/a.md": "edit it as a file",
		"pages/a.txt": "end in .md", "pages/../a.md": "stay inside", "pages/out/a.md": "stay inside", "pages/link.md": "stay inside",
		`pages/a\b.md`: "backslash", "pages/.a.md": "hidden", "pages/node_modules/a.md": "node_modules", "pages/folder.md": "must be a file",
	} {
		f.check("wiki_write", args{"path": path, "content": "x"}, "!"+rule)
		f.check("wiki_delete", args{"path": path}, "!"+rule)
	}
	f.check("wiki_write", args{"path": "pages/a.md", "content": strings.Repeat("x", maxPageBytes+1)}, "!8 MiB")
	f.check("wiki_delete", args{"path": "pages/a.md"}, "!no such page")
	if text, _ := os.ReadFile(filepath.Join(outside, "a.md")); string(text) != "mine" {
		t.Errorf("the file outside has %q", text)
	}
}

func TestConcurrentWritesLoseNoVersion(t *testing.T) {
	f := setUp(t)
	want := strings.Fields("a b c d e f g h")
	var wg sync.WaitGroup
	for _, content := range want {
		wg.Go(func() { f.check("wiki_write", args{"path": "pages/a.md", "content": content}, "pages/a.md") })
	}
	wg.Wait()
	f.check("wiki_delete", args{"path": "pages/a.md"}, "trash")
	files, _ := filepath.Glob(filepath.Join(f.Home, "trash", "*", "pages", "a.md"))
	var got []string
	for _, file := range files {
		text, _ := os.ReadFile(file)
		got = append(got, string(text))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the trash has %q", got)
	}
}

func TestPageStaysIfTheTrashFails(t *testing.T) {
	f := setUp(t)
	f.save(f.Home, "trash", "")
	f.check("wiki_write", args{"path": "pages/a.md", "content": "first"}, "created")
	f.check("wiki_write", args{"path": "pages/a.md", "content": "second"}, "!as it was")
	f.check("wiki_delete", args{"path": "pages/a.md"}, "!as it was")
	f.check("wiki_read", args{"path": "a"}, "first")
}

func TestReadSection(t *testing.T) {
	f := setUp(t)
	const section = "## Back off\none\n### Jitter\ntwo\n"
	f.save(f.workspace, "docs/retry.md", "# Retry\n"+section+"## Limits\n")
	f.save(f.workspace, "docs/C#.md", "sharp")
	for _, path := range []string{"docs/retry.md#Back off", "retry#back-off", "[[retry#Back off|label]]"} {
		if got := f.check("wiki_read", args{"path": path}, "").Text; got != section {
			t.Errorf("%s: got %q", path, got)
		}
	}
	f.check("wiki_read", args{"path": "retry#Nope"}, "!Limits")
	f.check("wiki_read", args{"path": "docs/C#.md"}, "sharp")
	f.check("wiki_read", args{"path": "retry", "offset": 999}, "!offset")
}

func TestLongPageComesInParts(t *testing.T) {
	f := setUp(t)
	want := strings.Repeat("a line\n", 9000) + strings.Repeat("語", 30_000) + strings.Repeat(" ", 70_000) + "end"
	f.save(f.workspace, "docs/long.md", want)
	var got string
	for next := -1; next != 0; {
		part := f.check("wiki_read", args{"path": "long", "offset": max(next, 0)}, "").Data.(reading)
		got, next = got+part.Content, part.Next
	}
	if got != want {
		t.Errorf("got %d bytes, want %d", len(got), len(want))
	}
}

func TestTaskReadsItsCheckout(t *testing.T) {
	f := setUp(t)
	checkout, outside := t.TempDir(), t.TempDir()
	for _, name := range []string{"edited", "missing", "out", "env"} {
		f.save(f.workspace, "docs/"+name+".md", "the original")
	}
	f.save(f.Home, "wiki/pages/own.md", "in the home")
	f.save(checkout, "pages/own.md", "a namesake")
	f.save(checkout, "docs/edited.md", "\ufeffthe edit")
	f.save(checkout, "docs/new.md", "a new page")
	f.save(checkout, ".env", "private")
	f.save(outside, "a.md", "private")
	f.link(filepath.Join(outside, "a.md"), checkout, "docs/out.md")
	f.link("../.env", checkout, "docs/env.md")
	f.caller = tools.Caller{Agent: "Face", Task: "k3f9", Dir: checkout}
	for path, want := range map[string]string{
		"edited": "the edit", "docs/new.md": "a new page", "own": "in the home", "pages/own.md": "in the home",
		"missing": "the user's version", "out": "the original", "env": "the original", "docs/../pages/own.md#x": "!",
	} {
		f.check("wiki_read", args{"path": path}, want)
	}
}

func TestListIsBounded(t *testing.T) {
	f := setUp(t)
	f.check("wiki_list", args{}, "no pages")
	for i := range 200 {
		f.save(f.workspace, fmt.Sprintf("docs/%d.md", i), "# "+strings.Repeat("title ", 30))
	}
	f.save(f.workspace, "docs/z/a.md", "# Last")
	result := f.check("wiki_list", args{}, "more: name a folder")
	if pages := result.Data.(map[string][]entry)["pages"]; len(pages) != 201 || len(result.Text) > maxListBytes+500 {
		t.Errorf("got %d pages and %d bytes", len(pages), len(result.Text))
	}
	f.check("wiki_list", args{"folder": "docs/z"}, "- docs/z/a.md: Last")
}

func TestCallersBounds(t *testing.T) {
	f := setUp(t)
	f.save(f.workspace, "docs/secret.md", "# Hidden")
	f.save(f.workspace, "docs/open.md", "# Open")
	f.save(f.Home, "wiki/pages/a.md", "s3cret")
	f.Search = func(_ context.Context, _ string, limit int) (hits []search.Hit, _ error) {
		for _, page := range f.Wiki().Pages() {
			hits = append(hits, search.Hit{Path: page.Path, URI: fileuri.Path(page.File), Title: page.Title()})
		}
		return hits[:min(len(hits), limit)], nil
	}
	var err error
	f.registry, err = tools.NewRegistry(tools.Hooks{}, slices.Concat(ReadTools(f.Source), WriteTools(f.Source))...)
	f.must(err)
	f.caller = tools.Caller{
		Agent: "Hicks", Dir: f.workspace,
		Protected: func(path string) bool { return filepath.Base(path) == "secret.md" },
		Restore:   func(text, present string) (string, error) { return strings.ReplaceAll(text, "[KEY]", present), nil },
	}
	f.check("wiki_search", args{"query": "any", "limit": 2}, "pages/a.md")
	f.check("wiki_read", args{"path": "secret"}, "!policy.protected_paths")
	f.check("wiki_write", args{"path": "pages/secret.md", "content": ""}, "!policy.protected_paths")
	for tool, arguments := range map[string]args{"wiki_search": {"query": "any"}, "wiki_list": {}} {
		if got := f.check(tool, arguments, "Open"); strings.Contains(got.Text, "Hidden") {
			t.Errorf("%s shows a protected page: %q", tool, got.Text)
		}
	}
	f.check("wiki_write", args{"path": "pages/a.md", "content": "key: [KEY]"}, "replaced")
	f.check("wiki_read", args{"path": "pages/a.md"}, "key: s3cret")
}

func TestReadARepeatedHeadingAsSearchNamesIt(t *testing.T) {
	f := setUp(t)
	f.save(f.workspace, "docs/a.md", "# Usage\n## usage\nlower\n## Usage\nupper\n## 🚀\n## 🎉\nfirst\n## 🎉\nsecond\n")
	for anchor, want := range map[string]string{"Usage-1": "upper", "🎉-1": "second", "usage-2": "upper"} {
		f.check("wiki_read", args{"path": "docs/a.md#" + anchor}, want)
	}
}
