package checkout

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// contents describes all in a checkout's region that a build could tell apart, but for times.
func contents(t *testing.T, c Checkout) string {
	var all strings.Builder
	must(t, filepath.Walk(c.Region(), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		data, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			text, _ := os.ReadFile(path)
			data = string(text)
		}
		fmt.Fprintln(&all, strings.TrimPrefix(path, c.Region()), info.Mode(), strings.TrimSpace(data))
		return nil
	}))
	return all.String()
}

// meddle returns a script that does some of what people and programs do to files.
func meddle(random *rand.Rand) string {
	names := strings.Fields("a b d d/a d/e d/e/a out out/a node_modules/p node_modules/p/a .gitignore")
	steps := []string{
		"put X", "put X; echo two >X", "rm -rf X", "rm -rf X; put X", "rm -rf X; put X/a", "mv X Y", "chmod +x X", "ln -s b X", "mkdir -p X", "ln X Y",
		"cp -p X .saved; echo six >X; touch -r .saved X; rm .saved", "echo out >.gitignore", "echo X >>.gitignore", "mkfifo X.pipe", "commit",
	}
	var script strings.Builder
	for range random.IntN(5) {
		step := strings.NewReplacer("X", names[random.IntN(len(names))], "Y", names[random.IntN(len(names))]).Replace(steps[random.IntN(len(steps))])
		fmt.Fprintf(&script, "(%s) >/dev/null 2>&1 || true\n", step)
	}
	return script.String()
}

func TestReuseEqualsAFreshCopy(t *testing.T) {
	for seed, start := range []string{"echo {} >package.json; repo a b d/a; put node_modules/p/a", "echo {} >package.json; put a d/e/a"} {
		random, project, dir := rand.New(rand.NewPCG(uint64(seed), 1)), newProject(t, start), t.TempDir()
		for round := range 12 {
			src := Source{Workspace: project}
			if random.IntN(3) == 0 {
				src.Buffers = map[string][]byte{"b": fmt.Append(nil, round%10, "..\n")}
			}
			reused, fresh := mustCreate(t, dir, src), mustCreate(t, t.TempDir(), src)
			for _, c := range []Checkout{reused, fresh} {
				_, err := c.Provide(t.Context(), Recipe{}, c.Base)
				must(t, err)
			}
			equal(t, "files", contents(t, reused), contents(t, fresh))
			equal(t, "base", string(reused.Base), string(fresh.Base))
			equal(t, "snapshot", string(snapshot(t, reused)), string(fresh.Base))
			sh(t, reused.Dir, "git archive "+string(reused.Base)+" >/dev/null") // No object is missing.
			byTask, byUser := meddle(random), meddle(random)
			if t.Failed() {
				t.Fatalf("seed %d, round %d", seed, round)
			}
			t.Logf("task:\n%suser:\n%s", byTask, byUser)
			sh(t, reused.Dir, byTask)
			sh(t, project, byUser)
			if random.IntN(2) == 0 {
				must(t, Clear(t.Context(), dir))
			}
		}
	}
}

func TestReuseCopiesOnlyWhatDiffers(t *testing.T) {
	project, dir := newProject(t, "repo same edited theirs; touch -t 202001020304 *"), t.TempDir()
	stat := func(c Checkout, name string) fs.FileInfo {
		info, err := os.Stat(filepath.Join(c.Dir, name))
		must(t, err)
		return info
	}
	c := mustCreate(t, dir, Source{Workspace: project})
	// A file that was written a moment before it was copied is not trusted, so the first rounds may copy all.
	for deadline := time.Now().Add(time.Minute); ; {
		held, err := os.Open(filepath.Join(c.Dir, "same")) // Its inode is not used again while it is open.
		must(t, err)
		before := stat(c, "same")
		c = mustCreate(t, dir, Source{Workspace: project})
		isSame := os.SameFile(before, stat(c, "same"))
		must(t, held.Close())
		if isSame {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("an unchanged file is copied each time")
		}
	}
	before, start := stat(c, "edited").ModTime(), time.Now()
	sh(t, c.Dir, "echo two >edited")
	sh(t, project, "echo two >theirs; touch -t 201901020304 theirs")
	c = mustCreate(t, dir, Source{Workspace: project})
	if got := stat(c, "edited").ModTime(); !got.Equal(before) {
		t.Errorf("a file that is as it was has the time %v, want %v", got, before)
	}
	if got := stat(c, "theirs").ModTime(); got.Before(start) {
		t.Errorf("a new version has the time %v, which is older than what was built from the last", got)
	}
}

func TestRefsAreTheUsers(t *testing.T) {
	const ask = "git describe --tags; git diff --name-only main...HEAD; git branch --show-current; git rev-parse HEAD origin/main; git -c core.fsmonitor=false status --porcelain | cut -c4-"
	for _, last := range []string{"", "git checkout -q --detach", "echo two >a; git add a"} {
		project := newProject(t, "git init -qb main; repo a; git tag v1; git update-ref refs/remotes/origin/main HEAD; git checkout -qb topic; put b; commit; "+last)
		equal(t, "after "+last, sh(t, mustCreate(t, t.TempDir(), Source{Workspace: project}).Dir, ask), sh(t, project, ask))
	}
}

func TestWorktreeInclude(t *testing.T) {
	project := newProject(t, `printf '*.local\n.env\nconf/\nnode_modules\n' >.gitignore
		printf '\357\273\277*.local\r\n!not.local\r\n.env\r\nconf/a\r\nuntracked\r\n' >.worktreeinclude
		repo a; put x.local not.local deep/y.local .env conf/a conf/b node_modules/z.local`)
	c := mustCreate(t, t.TempDir(), Source{Workspace: project, Protected: func(name string) bool { return name == ".env" }})
	equal(t, "files", listing(t, c.Dir), ".gitignore .worktreeinclude a conf/a deep/y.local x.local")
	equal(t, "changes", changes(t, c), "")
}

func TestSiblings(t *testing.T) {
	project := newProject(t, `mkdir -p app lib deep far other; echo 'module other' >other/go.mod
		(cd deep; echo 'module deep' >go.mod)
		(cd lib; printf 'module lib\nreplace deep => ../deep\n' >go.mod; echo secrets.yml >.gitignore; repo l.go .env; put secrets.yml)
		(cd far; echo 'module far' >go.mod; printf 'secrets.yml\ngen\n' >.gitignore; repo f.go; put secrets.yml .env gen/a.pb.go gen/notes)
		cd app; printf 'module app\nreplace lib => ../lib\nreplace far => %s/project/far\nreplace up => ..\nreplace other => ../other\n' "$HOME" >go.mod; repo a.go; echo 'module up' >../go.mod`)
	keepUntouched(t, project)
	c := mustCreate(t, t.TempDir(), Source{Workspace: filepath.Join(project, "app"), Skip: filepath.Join(project, "other"), Protected: func(name string) bool { return name == ".env" }})
	equal(t, "files", listing(t, filepath.Dir(c.Top)), "app/a.go app/go.mod deep/go.mod lib/.gitignore lib/go.mod lib/l.go")
	far := filepath.Join(project, "far")
	equal(t, "read in place", strings.Join(c.Around.Read, " "), far)
	equal(t, "hidden there", strings.ReplaceAll(strings.Join(c.Around.Hide, " "), far+"/", ""), ".git gen/notes secrets.yml .env")
	equal(t, "changes", changes(t, c), "")
}

func TestInstalledLeadToTheCopy(t *testing.T) {
	project := newProject(t, `echo {} >package.json; : >pyproject.toml; repo lib/index.js
		put node_modules/dep/cli.js node_modules/.cache/x .venv/pyvenv.cfg; mkdir -p node_modules/.bin .venv/bin .venv/lib/python3.12/site-packages
		ln -s ../lib node_modules/near; ln -s "$PWD/lib" node_modules/abs; ln -s ../dep/cli.js node_modules/.bin/dep
		put ../out/x; ln -s ../../out node_modules/out
		echo "#!$PWD/.venv/bin/python" >.venv/bin/tool; printf '%s/src\n%s-other\n' "$PWD" "$PWD" >.venv/lib/python3.12/site-packages/mine.pth`)
	keepUntouched(t, project)
	c := mustCreate(t, t.TempDir(), Source{Workspace: project})
	_, err := c.Provide(t.Context(), Recipe{}, c.Base)
	must(t, err)
	got := sh(t, c.Dir, "echo two >lib/index.js; cd node_modules; test ! -e .cache; cat near/index.js abs/index.js .bin/dep out/x ../.venv/bin/tool ../.venv/lib/*/*/mine.pth")
	equal(t, "contents", got, "two\ntwo\none\none\n#!"+c.Top+"/.venv/bin/python\n"+c.Top+"/src\n"+project+"-other")
}

func TestIncludedOutputIsBuiltAgain(t *testing.T) {
	project := newProject(t, `echo dist >.gitignore; echo '{"main": "dist/a.js", "scripts": {"build": "tsc", "test": "jest"}}' >package.json; repo; put dist/a.js`)
	c := mustCreate(t, t.TempDir(), Source{Workspace: project})
	equal(t, "by default", listing(t, c.Dir)+": "+c.Plan.Check, ".gitignore package.json: npm test")
	c = mustCreate(t, t.TempDir(), Source{Workspace: project, Copy: []string{"dist"}})
	equal(t, "when asked for", listing(t, c.Dir)+": "+c.Plan.Check, ".gitignore dist/a.js package.json: npm run build && npm test")
}

func TestAFileThatHasGoneLeavesNoObject(t *testing.T) {
	for _, start := range []string{"repo a", "put a"} {
		project, dir := newProject(t, start+"; echo private >notes"), t.TempDir()
		const search = "git cat-file --batch-all-objects --batch | grep -ac private || true"
		equal(t, "at first", sh(t, mustCreate(t, dir, Source{Workspace: project}).Dir, search), "1")
		sh(t, project, "echo notes >.gitignore")
		equal(t, "once it is ignored", sh(t, mustCreate(t, dir, Source{Workspace: project}).Dir, search), "0")
	}
}
