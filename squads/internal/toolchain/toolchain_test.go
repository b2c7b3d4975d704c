package toolchain

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/internal/paths"
)

// files maps paths from a project's top to contents, or to "-> target" for a link. $TOP stands for the top.
// A "!" marks the end of the part of a path that git ignores: "dist/!index.js", "Cargo.lock!".
type files map[string]string

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// create makes the project in a home, with some programs on its PATH.
func (f files) create(t testing.TB) Project {
	home := paths.Real(t.TempDir())
	top := filepath.Join(home, "work", "project")
	p := Project{Top: top, Dir: top, Env: []string{"HOME=" + home, "PATH=" + filepath.Join(home, "bin")}}
	for program := range strings.FieldsSeq("go cargo npm pnpm yarn bun uv poetry mvn cmake make just") {
		write(t, filepath.Join(home, "bin", program), "")
	}
	for name, content := range f {
		ignored, _, isIgnored := strings.Cut(name, "!")
		name = strings.Replace(name, "!", "", 1)
		write(t, filepath.Join(top, name), strings.ReplaceAll(content, "$TOP", filepath.ToSlash(top)))
		if isIgnored {
			p.Ignored = append(p.Ignored, ignored)
		} else if filepath.IsLocal(name) {
			p.Files = append(p.Files, name)
		}
	}
	p.Files, p.Ignored = sortedSet(p.Files), sortedSet(p.Ignored)
	return p
}

func write(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	if target, ok := strings.CutPrefix(content, "-> "); ok {
		must(t, os.Symlink(target, path))
	} else {
		must(t, os.WriteFile(path, []byte(content), 0o777))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A detection is a project, and what is expected of its plan. Lists are joined by spaces, with paths from the top.
type detection struct {
	name  string
	files files
	dir   string
	env   []string

	setup, check, build                string
	doubt                              string // a part of it
	ignored, installed, siblings, read string
}

// checkDetections also tries each project as Windows editors would have saved it.
func checkDetections(t *testing.T, detections []detection) {
	for _, want := range detections {
		t.Run(want.name, func(t *testing.T) { want.verify(t, want.files) })
		t.Run(want.name+" with BOM and CRLF", func(t *testing.T) {
			saved := maps.Clone(want.files)
			for name, content := range saved {
				if !strings.HasPrefix(content, "-> ") && !slices.Contains([]string{"mvnw", "gradlew"}, path.Base(name)) {
					saved[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
				}
			}
			want.verify(t, saved)
		})
	}
}

func (want detection) verify(t *testing.T, f files) {
	p := f.create(t)
	p.Dir = filepath.Join(p.Top, want.dir)
	for _, entry := range want.env {
		p.Env = append(p.Env, strings.ReplaceAll(entry, "$TOP", p.Top))
	}
	if want.build == "" && strings.Contains(want.check, "go test") { // Go's build follows from its check.
		want.build = strings.ReplaceAll(want.check, "go test", "go test -exec=true")
	}
	plan := Detect(p)
	fromTop := func(list []string) (names []string) {
		for _, path := range list {
			names = append(names, p.show(path))
		}
		return names
	}
	for _, field := range [][3]string{
		{"setup", plan.Setup, want.setup}, {"check", plan.Check, want.check}, {"build", plan.Build, want.build},
		{"ignored", strings.Join(plan.Needs.Ignored, " "), want.ignored},
		{"installed", strings.Join(plan.Needs.Installed, " "), want.installed},
		{"siblings", strings.Join(fromTop(plan.Needs.Siblings), " "), want.siblings},
		{"read", strings.Join(fromTop(plan.Needs.Read), " "), want.read},
	} {
		if field[1] != field[2] {
			t.Errorf("%s:\n got %s\nwant %s", field[0], field[1], field[2])
		}
	}
	if !strings.Contains(plan.Doubt, want.doubt) || want.doubt == "" && plan.Doubt != "" {
		t.Errorf("doubt: got %q, want %q", plan.Doubt, want.doubt)
	}
	if plan.Check != "" && len(plan.Reasons) == 0 {
		t.Error("no reason is given")
	}
}

var (
	goModule    = files{"go.mod": "module app\n", "main.go": ""}
	testsScript = `{"scripts": {"test": "jest"}}`
)

func TestSeveralStacks(t *testing.T) {
	checkDetections(t, []detection{
		{name: "none", files: files{"README": ""}},
		{name: "side by side", files: goModule.with(files{"Cargo.toml": ""}), check: "go test ./... && cargo test", build: "go test -exec=true ./... && cargo test --no-run"},
		{name: "Maven is not warmed", files: goModule.with(files{"pom.xml": "", "Makefile": "test:\n"}), check: "make test", build: "go test -exec=true ./..."},
		{
			name:  "in subfolders",
			files: files{"services/api/Cargo.toml": "", "it's web/package.json": testsScript, "-x/go.mod": "", "-x/a.go": ""},
			check: `(cd ./-x && go test ./...) && (cd './it'\''s web' && npm test) && (cd ./services/api && cargo test)`,
			build: "(cd ./-x && go test -exec=true ./...) && (cd ./services/api && cargo test --no-run)",
		},
		{
			name: "not other people's",
			files: goModule.with(files{
				"examples/package.json": testsScript, "docs/Makefile": "test:\n", "vendor/x/go.mod": "", "vendor/x/x.go": "",
				"editors/code/package.json": testsScript, "tools/x/test_x.py": "",
			}),
			check: "go test ./...",
		},
		{name: "a workspace among examples", files: files{"examples/a/package.json": testsScript}, dir: "examples/a", check: "npm test"},
		{name: "a Makefile that was never run", files: goModule.with(files{"perl/Makefile": "test:\n"}), check: "go test ./..."},
		{name: "a notice in a docstring", files: files{"t.py!": "'''\n  AUTO-GENERATED. DO NOT MODIFY.\n"}, ignored: "t.py"},
		{name: "not without its program", files: goModule.with(files{"android/build.gradle": ""}), check: "go test ./..."},
		{
			name:  "no setup for what has no tests",
			files: goModule.with(files{"web/package.json": `{"dependencies": {"a": "1"}}`}), check: "go test ./...",
		},
	})
}

func TestIgnoredFiles(t *testing.T) {
	checkDetections(t, []detection{{
		name: "only what a tool wrote",
		files: files{
			"a/_version.py!": "", "a/x_pb2.py!": "", "api.pb.go!": "", "web/__generated__/!x.ts": "", "a.egg-info/!PKG-INFO": "",
			"kind_string.go!": "// Code generated by stringer. DO NOT EDIT.\n", "gen/!v1/a.pb.go": "", "gen/!mine.go": "",
			"local_settings.py!": "# Generated by django-admin\n", "secrets.h!": "// auto-generated\n", "secrets.yml!": "",
			"config.local.js!": "", "secrets.gen.ts!": "", "scratch.py!": "key = 'generated by me'\n", "out/!a.pb.go": "",
		},
		ignored: "a.egg-info/ a/_version.py a/x_pb2.py api.pb.go gen/v1/a.pb.go kind_string.go web/__generated__/",
	}})
}

func TestInputs(t *testing.T) {
	plan := Detect(files{"Cargo.toml": "", "Cargo.lock!": "", "a/Cargo.toml": "", "examples/b/Cargo.toml": "", "a/lib.rs": ""}.create(t))
	if want := []string{"Cargo.lock", "Cargo.toml", "a/Cargo.toml"}; !slices.Equal(plan.Inputs, want) || !plan.Compiles {
		t.Errorf("got %+v, want the inputs %q", plan, want)
	}
}

func TestCheckListsTheFiles(t *testing.T) {
	if got := Check(goModule.with(files{".gitignore": "Cargo.toml", "Cargo.toml": ""}).create(t).Top); got != "go test ./..." {
		t.Errorf("got %q", got)
	}
}

func TestDoubtAboutTheUsersCommand(t *testing.T) {
	plain, built := goModule.create(t), builtWorkspace.create(t)
	for _, c := range []struct {
		project       Project
		command, want string
	}{
		{plain, "go test ./...", ""},
		{plain, "cd " + plain.Top + " && go test", "your own folder"},
		{plain, "go -C ~/work/project/x test", "your own folder"},
		{plain, "cc -I" + plain.Top + "/include", "your own folder"},
		{plain, "ls " + plain.Top + "-data /other" + plain.Top, ""},
		{built, "npx vitest", "(cd ./packages/core && npm run build)"},
		{built, "npm run build && npx vitest", ""},
	} {
		var plan Plan
		plan.Guard(c.project, c.command)
		if got := plan.Doubt + plan.Rebuild; !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.command, got, c.want)
		}
	}
}

func TestEnvLeadsToTheCopy(t *testing.T) {
	p := files{"../link": "-> project", "lib/a": "", "../../go.work": ""}.create(t)
	home := environment(p.Env).home()
	top := filepath.Join(home, "pool", "project")
	c := Copy{Top: top, Dir: top, UserTop: p.Top, Siblings: map[string]string{home + "/work/lib": home + "/pool/lib"}, Env: p.Env}
	expand := strings.NewReplacer("$USER", p.Top, "$COPY", top, "~", home).Replace
	for _, v := range []struct{ name, before, after string }{
		{"PATH", "$USER/bin:/bin", "$COPY/.venv/bin:$COPY/node_modules/.bin:$COPY/bin:/bin"},
		{"PYTHONPATH", "$USER:$USER-other:~/work/lib/src:src", "$COPY:$USER-other:~/pool/lib/src:src"},
		{"LD_LIBRARY_PATH", "~/work/link/lib", "$COPY/lib"},
		{"CFLAGS", "-I$USER/include -O2", "-I$COPY/include -O2"},
		{"GIT_ALTERNATE_OBJECT_DIRECTORIES", "$USER/.git/objects", "$USER/.git/objects"},
		{"CARGO_TARGET_DIR", "~/targets", ""},
		{"CARGO_TARGET_DIR", "$USER/out", "$COPY/out"},
		{"VIRTUAL_ENV", "~/env", ""},
		{"UV_PROJECT_ENVIRONMENT", "~/env", ""},
		{"GOWORK", "$USER/go.work", "$COPY/go.work"},
		{"GOWORK", "~/go.work", "off"},
	} {
		env := []string{v.name + "=" + expand(v.before)}
		given := slices.Clone(env)
		if got := environment(Env(c, env)).get(v.name); got != expand(v.after) || !slices.Equal(env, given) {
			t.Errorf("%s=%s: got %q, want %q", v.name, v.before, got, expand(v.after))
		}
	}
}

func BenchmarkDetect(b *testing.B) {
	p := goModule.with(files{"pyproject.toml": "", "package.json": testsScript}).create(b)
	for i := range 200_000 {
		p.Files = append(p.Files, fmt.Sprintf("src/part%d/file%d.ts", i/100, i))
	}
	slices.Sort(p.Files)
	for b.Loop() {
		Detect(p)
	}
}
