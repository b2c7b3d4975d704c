package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
)

func TestProjectShapes(t *testing.T) {
	// Every workspace has a file called a.
	check := func(name, script, workspace, want string) {
		t.Run(name, func(t *testing.T) {
			project := newProject(t, script)
			keepUntouched(t, project)
			src, dir := Source{Workspace: filepath.Join(project, workspace)}, t.TempDir()
			c := mustCreate(t, dir, src)
			equal(t, "files", listing(t, c.Top), want)
			equal(t, "changes at first", changes(t, c), "")
			equal(t, "git diff", sh(t, c.Dir, "git diff; git ls-files --others --exclude-standard; git log --stat >/dev/null"), "")

			sh(t, c.Dir, "echo two >a; put fresh")
			files, _, err := c.Changes(t.Context(), snapshot(t, c))
			must(t, err)
			original, _ := os.ReadFile(filepath.Join(src.Workspace, "a"))
			if len(files) != 2 || string(files[0].Before.Data) != string(original) || string(files[0].After.Data) != "two\n" {
				t.Errorf("changes are %v", files)
			}
			must(t, c.Restore(t.Context(), c.Base))
			equal(t, "files after Restore", listing(t, c.Top), want)
			equal(t, "base when made again", string(mustCreate(t, dir, src).Base), string(c.Base))
		})
	}
	check("uncommitted work", "repo a gone; rm gone; echo edit >>a; put new x.swp; git add a", "", "a new")
	check("packed", "repo a b; git gc -q", "", "a b")
	check("no git", "put a x.log node_modules/x/y; echo '*.log' >.gitignore", "", ".gitignore a")
	check("no commit", "git init -q; put a", "", "a")
	check("sha256", "git init -q --object-format=sha256; put a; commit", "", "a")
	check("subfolder", "echo '*.log' >.gitignore; repo sub/a b; put sub/x.log", "sub", ".gitignore b sub/a")
	check("ignored subfolder", "echo sub >.gitignore; repo b; put sub/a", "sub", "a")
	check("dotfiles repository", "git init -q ..; put a", "", "a")
	check("linked worktree", "mkdir main; cd main; repo a; git worktree add -q ../linked", "linked", "a")
	check("shallow", `mkdir full; cd full; repo a; put b; commit; git clone -q --depth 1 "file://$PWD" ../cut`, "cut", "a b")
	check("submodule", "mkdir lib; (cd lib; repo x); repo a; put lib/y", "", "a lib/x lib/y")
	check("nested repository", "repo a; mkdir in; cd in; repo x", "", "a in/x")
	check("tracked but ignored", "repo a node_modules/x; echo a >.git/info/exclude", "", "a node_modules/x")
	check("cargo", "repo a Cargo.toml; put target/out src/target/mod.rs", "", "Cargo.toml a src/target/mod.rs")
	check("CRLF", `echo '* text=auto' >.gitattributes; printf 'one\r\n' >a; repo`, "", ".gitattributes a")
	check("odd names", "repo a 'é b' -x; put 'two\nlines'", "", "-x a two\nlines é b")
	check("pipes", "repo a b; rm b; mkfifo b c", "", "a")
	check("folder turned link", "repo a d/x; mv d e; ln -s e d", "", "a d e/x")
	check("merge in progress", `repo a; git checkout -qb side; echo s >a; commit; git checkout -q -; echo m >a; commit
		git -c user.name=test -c user.email=test@example.com merge side || test -f .git/MERGE_HEAD`, "", "a")
}

func TestSnapshot(t *testing.T) {
	project := newProject(t, "echo '*.log' >.gitignore; repo sub/a sub/d/x b")
	check := func(name, script, want string) {
		t.Run(name, func(t *testing.T) {
			c := mustCreate(t, t.TempDir(), Source{Workspace: filepath.Join(project, "sub")})
			sh(t, c.Dir, script)
			equal(t, "changes", changes(t, c), want)
			result := snapshot(t, c)
			for _, tree := range []Tree{c.Base, result} {
				must(t, c.Restore(t.Context(), tree))
				equal(t, "restored tree", string(snapshot(t, c)), string(tree))
			}
		})
	}
	check("same size, at once", "echo two >a", "modified a")
	check("mode and link", "chmod +x a; ln -s a l", "modified a, added l")
	check("junk", "put x.log __pycache__/m.pyc node_modules/x/y .DS_Store Cargo.toml target/CACHEDIR.TAG", "added Cargo.toml")
	check("outside", "echo two >../b", "outside b (outside the workspace)")
	check("swaps", "rm -r a d; put a/y d", "deleted a, added a/y, added d, deleted d/x")
	check("folder turned link", "mv d e; ln -s e d", "added d, deleted d/x, added e/x")
	check("pipe", "rm a; mkfifo a", "deleted a")
	check("git init", "git init -q d; git init -q n; git init -q n/m; put d/y n/m/z n/z.log", "added d/y, added n/m/z")
	check("overwritten .git", "echo nonsense >../.git; put new", "added new")
	check("stale lock", "cd $(git rev-parse --git-dir); touch index.lock ../base.index.lock; cd -; put new", "added new")
	check("commit", "put new; commit; git rm -q --cached a", "added new")
}

func TestIgnoredFiles(t *testing.T) {
	project := newProject(t, `printf 'lib/\nbuild/\ndist/\n*.local*\n*.csv\n*.gen.go\n' >.gitignore
		mkdir src; echo util >src/util.py; echo note >notes; repo src/index.ts; put mine.local.py`)
	check := func(name, script, want string) {
		t.Run(name, func(t *testing.T) {
			c := mustCreate(t, t.TempDir(), Source{Workspace: project})
			sh(t, c.Dir, "put src/lib/provided.py")
			must(t, c.Settle(t.Context(), c.Base))
			sh(t, c.Dir, script)
			equal(t, "changes", changes(t, c), want)
		})
	}
	check("moved", "mv src/util.py src/lib/", "added src/lib/util.py, deleted src/util.py")
	check("moved and edited", "mv notes src/lib/; echo more >>src/lib/notes", "deleted notes, added src/lib/notes")
	check("moved among output", "put dist/a.js; mv notes dist/renamed", "added dist/renamed, deleted notes, outside dist/ (build output)")
	check("moved into output and edited", "mkdir dist; mv src/util.py dist/; echo more >>dist/util.py", "added dist/util.py, deleted src/util.py")
	check("renamed into output and edited", "mkdir dist; mv src/util.py dist/u.py; echo more >>dist/u.py", "added dist/u.py, deleted src/util.py")
	check("renamed and built", "mkdir dist; mv src/util.py u.py; cp u.py dist/", "deleted src/util.py, added u.py, outside dist/ (build output)")
	check("deleted, and its name built", "rm src/util.py; put dist/util.py", "deleted src/util.py, outside dist/ (build output)")
	check("moved onto the user's own", "mv src/util.py mine.local.py", "outside mine.local.py (ignored by git), outside src/util.py (moved to mine.local.py)")
	check("a stem of the project's", "put src/lib/index.js", "added src/lib/index.js")
	check("speaks of generating", "mkdir lib; echo '# Checks the ids generated by the server' >lib/ids.py", "added lib/ids.py")
	check("made", "put lib/new.py lib/data.json src/build/steps.py", "added lib/data.json, added lib/new.py, added src/build/steps.py")
	check("built", "put build/util.py dist/app.js lib/index.js lib/x.o; echo '// Code generated by x' >a.gen.go",
		"outside a.gen.go (build output), outside build/ (build output), outside dist/ (build output), outside lib/index.js (build output), outside lib/x.o (build output)")
	check("installed", "mkdir lib; for i in $(seq 600); do : >lib/$i.py; done", "outside lib/ (build output)")
	check("data", "put table.csv", "outside table.csv (ignored by git)")
	check("the user's own", "put mine.local.py", "outside mine.local.py (ignored by git)")
}

func TestWhatIsLeftOutIsKept(t *testing.T) {
	project := newProject(t, `printf 'bin/\ndist/\nlib/\nenv/\n*.local\n' >.gitignore; repo index.js; put mine.local`)
	c, aside := mustCreate(t, t.TempDir(), Source{Workspace: project}), t.TempDir()
	sh(t, c.Dir, "put dist/setup.js; touch -t 202001020304 dist/setup.js")
	must(t, c.Settle(t.Context(), c.Base))
	sh(t, c.Dir, `put bin/tool.sh dist/mine.js lib/index.js mine.local env/pyvenv.cfg bin/node_modules/x
		echo '# Generated by me' >lib/notice.py; head -c 2000000 /dev/zero >bin/large`)
	_, leftOut, err := c.Trim(t.Context(), nil, aside)
	must(t, err)
	equal(t, "named", strings.Join(leftOut, ", "),
		"bin/ (build output), dist/ (build output), env/ (build output), lib/index.js (build output), lib/notice.py (build output), mine.local (ignored by git)")
	equal(t, "still there for the check", sh(t, c.Dir, "cat bin/tool.sh; echo rebuilt >bin/tool.sh"), "one")
	must(t, paths.RemoveAll(c.Top))
	equal(t, "kept", listing(t, aside), "bin/large bin/tool.sh dist/mine.js lib/index.js lib/notice.py mine.local")
	equal(t, "bin/tool.sh", sh(t, aside, "cat bin/tool.sh"), "one")
}

func TestMoveThatCannotBeDelivered(t *testing.T) {
	project := newProject(t, "mkdir sub; seq 9 >sub/util.py; echo old >sub/old.py; repo shared/a.py")
	check := func(name, script, want string) {
		t.Run(name, func(t *testing.T) {
			c := mustCreate(t, t.TempDir(), Source{Workspace: filepath.Join(project, "sub")})
			sh(t, c.Dir, script)
			for _, want := range []string{want, "deleted old.py"} { // The second time, the work tree has been put right.
				equal(t, "changes", changes(t, c), want)
			}
		})
	}
	check("to a new file", "rm old.py; mv util.py ../shared/",
		"deleted old.py, outside shared/util.py (outside the workspace), outside sub/util.py (moved to shared/util.py)")
	check("edited, and onto another", "rm old.py; echo more >>util.py; mv util.py ../shared/a.py",
		"deleted old.py, outside shared/a.py (outside the workspace), outside sub/util.py (moved to shared/a.py)")
}

func TestIgnores(t *testing.T) {
	for _, script := range []string{"", "repo a; put kept.log; git add -f kept.log; mkdir in; git init -q in"} {
		project := newProject(t, "echo '*.log' >.gitignore; "+script)
		for name, want := range map[string]bool{"a": false, "new/:b": false, "new/x.log": true, "node_modules/x": true, "kept.log": script == "", "in/y.log": script == ""} {
			if got, err := Ignores(t.Context(), project, filepath.Join(project, name)); got != want || err != nil {
				t.Errorf("after %q, %s gave %v, %v", script, name, got, err)
			}
		}
	}
}

func TestPrunedHistory(t *testing.T) {
	for size, want := range map[int64]string{0: "modified rewritten, modified same", maxOwnedBytes: "added rewritten, modified same"} {
		project := newProject(t, "echo same >same; echo other >rewritten; repo bulk")
		must(t, os.Truncate(filepath.Join(project, "bulk"), size))
		c := mustCreate(t, t.TempDir(), Source{Workspace: project})
		sh(t, project, "rm -rf .git; git init -q; echo mine >rewritten")
		sh(t, c.Dir, "echo two >same; echo two >rewritten")
		equal(t, "changes", changes(t, c), want)
	}
}

func TestBuffersCopiesAndLinks(t *testing.T) {
	project := newProject(t, `printf '.env\ndata\n*.local\n' >.gitignore; repo a; put .env data/x/y home/db; ln -s "$PWD/a" abs`)
	home := filepath.Join(project, "home")
	c := mustCreate(t, filepath.Join(home, "task"), Source{
		Workspace: project, Skip: home, Copy: []string{"**/.env", "data/", "missing"},
		Buffers: map[string][]byte{"a": []byte("typed"), "new/empty": nil, "x.local": []byte("x"), ".git/MSG": nil, "../out": nil},
	})
	equal(t, "files", listing(t, c.Dir), ".env .gitignore a abs data/x/y new/empty x.local")
	equal(t, "a", sh(t, c.Dir, "cat a"), "typed")
	sh(t, c.Dir, "echo built >abs; : >.gitignore; put x.local")
	equal(t, "changes", changes(t, c), "modified .gitignore, modified a, modified x.local")
	equal(t, "the user's a", sh(t, project, "cat a"), "one")
}

func TestCreateAgainFollowsTheUser(t *testing.T) {
	project, dir := newProject(t, "echo cache >.gitignore; repo a b d/x"), t.TempDir()
	c := mustCreate(t, dir, Source{Workspace: project})
	sh(t, c.Dir, "echo agent >a; put cache/x new hidden; echo hidden >>.gitignore; commit; rm -r d; put d; touch $(git rev-parse --git-dir)/index.lock")
	sh(t, project, "rm b; put c")
	c = mustCreate(t, dir, Source{Workspace: project})
	equal(t, "files", listing(t, c.Dir), ".gitignore a c d/x")
	equal(t, "a", sh(t, c.Dir, "cat a"), "one")
	equal(t, "changes", changes(t, c), "")
}

func TestFilesKeepTheirTimes(t *testing.T) {
	project := newProject(t, "repo a b; touch -t 202001020304 a b; touch -t 202101020304 later")
	c := mustCreate(t, t.TempDir(), Source{Workspace: project})
	equal(t, "older files", sh(t, c.Dir, "find a b ! -newer later | wc -l | tr -d ' '; find later -newer b"), "2\nlater")
	sh(t, c.Dir, "echo two >a") // It has the same size, and most likely the index's second.
	equal(t, "changes", changes(t, c), "modified a")
}

func TestSettle(t *testing.T) {
	c := mustCreate(t, t.TempDir(), Source{Workspace: newProject(t, "repo a lock")})
	sh(t, c.Dir, "echo setup >lock; put deps/x")
	must(t, c.Settle(t.Context(), c.Base))
	sh(t, c.Dir, "echo two >a; echo two >deps/x")
	equal(t, "changes", changes(t, c), "modified a")
	must(t, c.Restore(t.Context(), c.Base))
	equal(t, "files", listing(t, c.Dir), "a deps/x lock")
}

func TestWriteAndRemoveStayInside(t *testing.T) {
	project, dir := newProject(t, "repo a"), t.TempDir()
	keepUntouched(t, project)
	c := mustCreate(t, dir, Source{Workspace: project})
	sh(t, c.Dir, `ln -s "$HOME/project" out; ln -s "$HOME/project" kept; put sealed/x; chmod 500 sealed`)
	want := change.Version{Mode: change.Executable, Data: []byte("two")}
	if err := c.Write("out/a", want); fault.KindOf(err) != fault.Conflict {
		t.Errorf("writing through a link gave %v", err)
	}
	if err := c.Write("../x", want); fault.KindOf(err) != fault.Invalid {
		t.Errorf("writing outside gave %v", err)
	}
	must(t, paths.RemoveAll(dir))
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder is still there")
	}
}

func TestLimitsNameTheFile(t *testing.T) {
	refused := func(err error) {
		t.Helper()
		if fault.KindOf(err) != fault.TooLarge || !strings.Contains(err.Error(), "huge") {
			t.Errorf("got %v", err)
		}
	}
	project := newProject(t, "put huge")
	c := mustCreate(t, t.TempDir(), Source{Workspace: project})
	must(t, os.Truncate(filepath.Join(c.Dir, "huge"), maxFileBytes+1))
	_, excess, err := c.Changes(t.Context(), snapshot(t, c))
	must(t, err)
	refused(excess.Err())
	must(t, os.Truncate(filepath.Join(project, "huge"), maxProjectBytes+1))
	_, err = Create(t.Context(), t.TempDir(), Source{Workspace: project})
	refused(err)
}

func TestEnv(t *testing.T) {
	env := []string{"GIT_DIR=x", "PWD=x", "GOFLAGS=-race"}
	got := Checkout{Dir: "/task/work/sub", Top: "/task/work"}.Env(env)
	if want := []string{"GOFLAGS=-race", "PWD=/task/work/sub", "GIT_CEILING_DIRECTORIES=/task"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkCreate copies Go's own cmd folder, and compares that with git worktree add.
func BenchmarkCreate(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	must(b, err)
	project := newProject(b, "")
	must(b, os.Remove(filepath.Join(project, "..", ".gitconfig")))
	must(b, os.CopyFS(project, os.DirFS(filepath.Join(strings.TrimSpace(string(goroot)), "src", "cmd"))))
	sh(b, project, "repo; git gc -q")
	var ours, worktree float64
	for b.Loop() {
		start := b.Elapsed()
		mustCreate(b, b.TempDir(), Source{Workspace: project})
		middle := b.Elapsed()
		sh(b, project, "git worktree add -q --detach '"+b.TempDir()+"'")
		ours += (middle - start).Seconds()
		worktree += (b.Elapsed() - middle).Seconds()
	}
	b.ReportMetric(ours*1e9/float64(b.N), "ns/op")
	b.ReportMetric(ours/worktree, "x-worktree")
}
