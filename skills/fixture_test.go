package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squadls/internal/assist"
	"squadls/internal/paths"
	"squadls/internal/watch"
)

// A world is a workspace "w", a home "h" and a user's home "u" in one folder.
type world struct {
	testing.TB
	dir   string
	value *watch.Value[Catalogue]
}

func newWorld(t testing.TB, files map[string]string) world {
	w := world{TB: t, dir: paths.Real(t.TempDir())}
	w.value = w.newValue()
	for name, content := range files {
		w.write(name, content)
	}
	return w
}

func (w world) newValue() *watch.Value[Catalogue] {
	places := Places{Workspace: w.path("w"), Home: w.path("h"), UserHome: w.path("u"), Dirs: []string{w.path("extra")}}
	return watch.New(func(tree *watch.Tree, previous *Catalogue) *Catalogue { return Scan(tree, places, previous) })
}

func (w world) scan() *Catalogue { return w.value.Refresh() }

func (w world) path(name string) string { return filepath.Join(w.dir, name) }

func (w world) write(name, content string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o666))
}

func (w world) link(name, target string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
	w.must(os.Symlink(target, w.path(name)))
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func skillText(name, description string, more ...string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n%s---\nThe body of %s.\n", name, description, strings.Join(append(more, ""), "\n"), name)
}

// wantLines checks that got has as many lines as want, each holding its counterpart.
func wantLines(t testing.TB, got []string, want ...string) {
	t.Helper()
	ok := len(got) == len(want)
	for i := 0; ok && i < len(got); i++ {
		ok = strings.Contains(got[i], want[i])
	}
	if !ok {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func wantProblems(t testing.TB, problems []assist.Problem, want ...string) {
	t.Helper()
	var got []string
	for _, problem := range problems {
		got = append(got, problem.In("")[1:])
	}
	wantLines(t, got, want...)
}

func applied(text string, fix assist.Fix) string {
	return text[:fix.Span.Start] + fix.Text + text[fix.Span.End:]
}
