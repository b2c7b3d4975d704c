package toolchain

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/internal/paths"
)

// files maps paths to contents, or to "-> target" for a symlink. $DIR stands for their folder.
type files map[string]string

func (f files) create(t *testing.T) string {
	dir := paths.Real(t.TempDir())
	for name, content := range f {
		path, content := filepath.Join(dir, name), strings.ReplaceAll(content, "$DIR", dir)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			must(t, os.Symlink(target, path))
		} else {
			must(t, os.WriteFile(path, []byte(content), 0o666))
		}
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPlan(t *testing.T) {
	check := func(project files, setup, check string) {
		t.Helper()
		got, err := Prepare(project.create(t), project.create(t))
		if want := (Plan{setup, check}); got != want || err != nil {
			t.Errorf("%v: got %q, %v; want %q", project, got, err, want)
		}
	}
	const node = `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}`
	check(files{"README": ""}, "", "")
	check(files{"go.mod": "", "Cargo.toml": ""}, "", "go test ./... && cargo test")
	check(files{"go.mod": "", "Makefile": "lint test: build\r\n"}, "", "make test")
	check(files{"Makefile": "\ufeffcheck:\n"}, "", "make check")
	check(files{"go.mod": "", "Makefile": "test := 1\n.PHONY: test\n# test:\n"}, "", "go test ./...")
	check(files{"go.mod": "", "tools/x/test_x.py": ""}, "", "go test ./...")
	check(files{"package.json": "\ufeff" + node, "package-lock.json": ""}, "npm ci", "npm test")
	check(files{"package.json": node}, "npm install", "npm test")
	check(files{"package.json": node, "pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile", "pnpm test")
	check(files{"package.json": node, "yarn.lock": ""}, "yarn install --frozen-lockfile", "yarn test")
	check(files{"package.json": node, "bun.lock": ""}, "bun install --frozen-lockfile", "bun run test")
	check(files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, "", "")
	check(files{"package.json": "{"}, "", "")
	check(files{"pyproject.toml": "", "uv.lock": ""}, "uv sync --frozen", "")
	check(files{"pyproject.toml": "", "poetry.lock": "", "a/b_test.py": ""},
		"POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction", "python3 -m pytest")
	check(files{"requirements.txt": "", "test_a.py": "def test_a(): pass"},
		"python3 -m venv .venv && .venv/bin/python -m pip install --quiet -r requirements.txt pytest", "python3 -m pytest")
	check(files{"tests/test_a.py": "class A(unittest.TestCase): pass"}, "", "python3 -m unittest discover -s tests")
}

func TestLending(t *testing.T) {
	const site = ".venv/lib/python3.12/site-packages/"
	user := files{
		"lib/index.js": "user", "app/node_modules/near/index.js": "near", "app/node_modules/lib": "-> ../../lib",
		"node_modules/dep/cli.js": "dep", "node_modules/.bin/dep": "-> ../dep/cli.js",
		"node_modules/@my/lib": "-> ../../lib", "node_modules/.cache/x": "stale",
		".venv/pyvenv.cfg": "", ".venv/bin/tool": "#!$DIR/.venv/bin/python",
		site + "mine.pth": "$DIR/src\n$DIR-other\n", site + "pkg/__init__.py": "pkg",
	}.create(t)
	top := files{
		".git": "", "lib/index.js": "checkout", "app/requirements.txt": "",
		"app/package.json": `{"dependencies": {"dep": "1"}}`,
	}.create(t)
	dir := filepath.Join(top, "app")
	for range 2 {
		if plan, err := Prepare(filepath.Join(user, "app"), dir); plan.Setup != "" || err != nil {
			t.Fatalf("got %q, %v; want no setup", plan, err)
		}
	}
	for name, want := range (files{
		"app/node_modules/near/index.js": "near", "app/node_modules/lib/index.js": "checkout",
		"node_modules/.bin/dep": "dep", "node_modules/@my/lib/index.js": "checkout", "node_modules/.cache/x": "",
		".venv/bin/tool":  "#!" + top + "/.venv/bin/python",
		site + "mine.pth": top + "/src\n" + user + "-other\n", site + "pkg/__init__.py": "pkg",
	}) {
		if got := read(top, name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	got := Env(dir, []string{"PATH=/bin", "VIRTUAL_ENV=" + user})
	if want := []string{
		"CI=true", "PYTHONDONTWRITEBYTECODE=1", "VIRTUAL_ENV=" + top + "/.venv",
		"PATH=" + top + "/.venv/bin:" + dir + "/node_modules/.bin:" + top + "/node_modules/.bin:/bin",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMovePnpmStore(t *testing.T) {
	for before, want := range map[string]string{
		"a: 1\nstoreDir: /home/me/store/v3\nb: 2\n":       "a: 1\nstoreDir: \"/task/v3\"\nb: 2\n",
		"{\n  \"storeDir\": \"/home/me/store/v10\",\n}\n": "{\n  \"storeDir\": \"/task/v10\",\n}\n",
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "node_modules", ".modules.yaml")
		err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(before), 0o600), MovePnpmStore(dir, func() string { return "/task" }))
		if got := read(path); err != nil || got != want {
			t.Errorf("got %q, %v", got, err)
		}
	}
}
