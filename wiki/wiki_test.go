package wiki

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/watch"
)

type files map[string]string

// A fixture is a workspace whose wiki is docs/, with the home in .home/.
type fixture struct {
	*Wiki
	dir   string
	value *watch.Value[Wiki]
}

func newFixture(t testing.TB, content files, dirs ...string) *fixture {
	t.Helper()
	f := &fixture{dir: paths.Real(t.TempDir())}
	places := Places{Home: f.file(".home"), Workspace: f.dir}
	if dirs == nil {
		dirs = []string{"wiki"} // as by default
	}
	for _, dir := range append([]string{"docs"}, dirs...) {
		places.Dirs = append(places.Dirs, f.file(dir))
	}
	f.value = watch.New(func(tree *watch.Tree, previous *Wiki) *Wiki { return Scan(tree, places, previous) })
	f.write(t, content)
	return f
}

func (f *fixture) file(name string) string { return filepath.Join(f.dir, name) }

// write saves files, long ago, and scans. A text that starts with "-> " makes a symlink.
func (f *fixture) write(t testing.TB, content files) {
	t.Helper()
	for name, text := range content {
		file := f.file(name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			must(t, os.Symlink(target, file))
			continue
		}
		must(t, os.WriteFile(file, []byte(text), 0o644))
		must(t, os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour)))
	}
	f.Wiki = f.value.Refresh()
}

// cursor returns a doc, and the offset of the ‸ in its text.
func (f *fixture) cursor(name, text string) (Doc, int) {
	return Doc{File: f.file(name), Text: strings.Replace(text, "‸", "", 1)}, strings.Index(text, "‸")
}

func (f *fixture) paths() (all []string) {
	for _, p := range f.Pages() {
		all = append(all, p.Path)
	}
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestScan(t *testing.T) {
	outside := newFixture(t, files{"private.md": "secret"})
	f := newFixture(t, files{
		".home/wiki/pages/a.md": "", "pages/a.md": "", "docs/B.MD": "", "docs/sub/c.markdown": "", "docs/d.png": "",
		"docs/.obsidian/x.md": "", "docs/node_modules/x.md": "", "docs/sub/.gitignore": "\ufeffbuild/\r\n", "docs/sub/build/x.md": "",
		"docs/build/e.md": "", "README.md": "", ".env": "", "docs/big.md": strings.Repeat("x", maxPageBytes+1),
		"docs/readme.md": "-> ../README.md", "docs/sub/loop": "-> ..", "docs/all": "-> ..", "docs/alias.md": "-> B.MD", "docs/dangling.md": "-> none",
		"docs/env.md": "-> ../.env", "docs/leak.md": "-> " + outside.file("private.md"), "docs/leaks": "-> " + outside.dir, "wiki": "-> " + outside.dir,
	}, "docs/sub", "pages", "wiki")
	equal(t, f.paths(), "./pages/a.md", "docs/B.MD", "docs/build/e.md", "docs/readme.md", "docs/sub/c.markdown", "pages/a.md")

	var skipped []string
	for _, s := range f.Skipped() {
		skipped = append(skipped, relative(f.dir, s.File))
	}
	equal(t, skipped, "wiki", "docs/big.md", "docs/env.md", "docs/leak.md", "docs/leaks")
	for name, want := range map[string]bool{"docs/new/x.md": true, "README.md": true, "docs/sub/build/y.md": false, "docs/d.png": false, "other.md": false} {
		if f.Holds(f.file(name)) != want {
			t.Errorf("Holds(%s) is not %t", name, want)
		}
	}
	if f.value.Refresh() != f.Wiki {
		t.Error("a scan with nothing new made a new wiki")
	}
}

func TestScanKeepsUnchangedPages(t *testing.T) {
	f := newFixture(t, files{"docs/a.md": "# A", "docs/b.md": "# B"})
	before := f.Pages()
	f.write(t, files{"docs/b.md": "# Bee"})
	if after := f.Pages(); after[0] != before[0] || after[1].Title() != "Bee" {
		t.Errorf("kept a: %t; title of b: %q", after[0] == before[0], after[1].Title())
	}
}

func TestTitle(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "a",
		"\ufeff# One\r\n":              "One",
		"\xff\xfe#\x00 \x00W\x00":      "W",
		"---\ntitle: 'F: m'\n---\n# H": "F: m",
		"---\ntitle: [\n---\n# H":      "H",
		"```\n# no\n```\nUnder\n===\n": "Under",
		"## Two\n# The `x` *y* #\n":    "The x y",
	} {
		equal(t, []string{newFixture(t, files{"docs/a.md": text}).Pages()[0].Title()}, want)
	}
}

func TestPage(t *testing.T) {
	f := newFixture(t, files{"docs/retry.md": "# Trying again"})
	for _, name := range []string{"docs/retry.md", "Retry", "[[trying again]]"} {
		_, err := f.Page(name)
		must(t, err)
	}
	if _, err := f.Page("docs/retyr.md"); fault.KindOf(err) != fault.NotFound || !strings.Contains(err.Error(), `mean "docs/retry.md"`) {
		t.Errorf("got %v", err)
	}
}

func TestBuffersCount(t *testing.T) {
	f := newFixture(t, files{"docs/a.md": "# Old"})
	f.Wiki = f.With(map[string]string{f.file("docs/a.md"): "# New", f.file("docs/b.md"): "", f.file("c.md"): ""})
	equal(t, f.paths(), "docs/a.md", "docs/b.md")
	equal(t, messages(f, "[[new]] [[a#New]] [[b]] [[old]]"), `there is no page "old"`)
}

func TestNewPagePath(t *testing.T) {
	f := newFixture(t, files{"docs/sub/a.md": "", "docs/out": "-> " + t.TempDir()})
	for _, test := range [][3]string{
		{"New page", "docs/sub/a.md", "docs/sub/New page.md"}, {"x/y.md", "docs/sub/a.md", "docs/x/y.md"},
		{"../up", "docs/sub/a.md", "docs/up.md"}, {"v1.2", "main.go", "docs/v1.2.md"}, {"docs/z", "main.go", "docs/z.md"},
		{"../../up", "docs/sub/a.md"}, {"out/x"}, {"nul"}, {"a:b"}, {".git/x"}, {""}, {strings.Repeat("x", 300)},
	} {
		file, err := f.NewPagePath(test[0], f.file(test[1]))
		if (err != nil) != (test[2] == "") || err == nil && file != f.file(test[2]) {
			t.Errorf("%q: got %q, %v", test, file, err)
		}
	}
}
