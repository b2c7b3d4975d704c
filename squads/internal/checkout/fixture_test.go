package checkout

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
)

// awkwardConfig is what users' git settings can do to a tool.
const awkwardConfig = `[core]
	autocrlf = true
	fsmonitor = false-monitor
	splitIndex = true
	hooksPath = ~/hooks
[commit]
	gpgSign = true
[diff]
	external = false
[submodule]
	recurse = true
[user]
	useConfigOnly = true
`

// newProject runs script in a new folder, under a home of its own.
func newProject(t testing.TB, script string) string {
	t.Helper()
	home := paths.Real(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, ".gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(home))
	sh(t, home, `mkdir -p project .config/git; echo '*.swp' >.config/git/ignore; cd project; `+script)
	must(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(awkwardConfig), 0o666))
	return filepath.Join(home, "project")
}

func sh(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", `
		put() { for f; do mkdir -p -- "$(dirname -- "$f")"; echo one >"$f"; done; }
		commit() { git add -A; git -c user.name=test -c user.email=test@example.com commit -qm commit; }
		repo() { git init -q; put "$@"; commit; }
		`+script)
	cmd.Dir, cmd.Env = dir, git.WithoutRepository(os.Environ())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func mustCreate(t testing.TB, dir string, src Source) Checkout {
	t.Helper()
	c, err := Create(t.Context(), dir, src)
	must(t, err)
	return c
}

func snapshot(t testing.TB, c Checkout) Tree {
	t.Helper()
	tree, err := c.Snapshot(t.Context())
	must(t, err)
	return tree
}

// changes sums up what differs from the base.
func changes(t testing.TB, c Checkout) string {
	t.Helper()
	tree, outside, err := c.Trim(t.Context(), nil, t.TempDir())
	must(t, err)
	files, _, err := c.Changes(t.Context(), tree)
	must(t, err)
	var parts []string
	for _, f := range files {
		parts = append(parts, f.Status()+" "+f.Path)
	}
	for _, path := range outside {
		parts = append(parts, "outside "+path)
	}
	return strings.Join(parts, ", ")
}

// listing names the files under dir, git's aside.
func listing(t testing.TB, dir string) string {
	t.Helper()
	var names []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && change.CheckPath(name) == nil {
			names = append(names, name)
		}
		return err
	}))
	return strings.Join(names, " ")
}

// keepUntouched fails the test if any byte, mode or time under dir has changed by its end.
func keepUntouched(t *testing.T, dir string) {
	state := func() map[string]string {
		files := map[string]string{}
		must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err != nil {
				return err
			}
			var data []byte
			if info.Mode().IsRegular() {
				data, _ = os.ReadFile(path)
			}
			files[path] = fmt.Sprint(info.Mode(), info.ModTime(), string(data))
			return nil
		}))
		return files
	}
	before := state()
	t.Cleanup(func() {
		if !maps.Equal(before, state()) {
			t.Errorf("%s was touched", dir)
		}
	})
}
