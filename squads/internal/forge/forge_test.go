package forge

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"squadls/squads/internal/change"
)

func text(data string) change.Version {
	return change.Version{Mode: change.Regular, Data: []byte(data)}
}

const clone = `git init -q --bare -b main ../remote; git init -q -b main; git remote add origin ../remote
git config user.name Developer; git config user.email developer@example.com
mkdir app; printf 'a\nb\n' > app/f; echo old > app/old; git add .; git commit -qm First; git push -qu origin main
`

func TestCommitAndPush(t *testing.T) {
	edit := []change.File{{Path: "f", Before: text("a\nb\n"), After: text("A\nb\n")}}
	for name, c := range map[string]struct {
		setup string
		files []change.File
		want  string // in the pushed patch, or in the error
	}{
		"subfolder":      {files: edit, want: "+++ b/app/f\n@@ -1,2 +1,2 @@\n-a\n+A\n b\n"},
		"default branch": {setup: "git remote set-head origin main; git switch -qc topic", files: edit, want: "+A\n"},
		"shallow":        {setup: "git commit -q --allow-empty -m Next; git push -q; git fetch -q --depth 1", files: edit, want: "+A\n"},
		"deleted":        {files: []change.File{{Path: "old", Before: text("old\n")}}, want: "deleted file"},
		"autocrlf": {setup: "git config core.autocrlf true", want: "-a\n+A\n b\n", files: []change.File{
			{Path: "f", Before: text("a\r\nb\r\n"), After: text("A\r\nb\r\n")},
		}},
		"autocrlf, new": {setup: "git config core.autocrlf true", files: []change.File{{Path: "né w", After: text("x\r\n")}}, want: "+x\n"},
		"uncommitted":   {files: []change.File{{Path: "mine", Before: text("x\n"), After: text("y\n")}}, want: "only in your uncommitted"},
		"in the way":    {files: []change.File{{Path: "old/new", After: text("x\n")}}, want: "would replace app/old"},
		"filtered":      {setup: "echo 'f filter=crypt' > .gitattributes", files: edit, want: `git filter "crypt"`},
		"no identity":   {setup: "git config --unset user.email", files: edit, want: "does not know who you are"},
		"no base":       {setup: "git switch -qc topic; git update-ref --no-deref -d refs/remotes/origin/HEAD", files: edit, want: "set-head"},
		"branch taken":  {setup: "git push -q origin main:squad/1", files: edit, want: "stale info"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			top := filepath.Join(t.TempDir(), "project")
			env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file"}
			sh := func(script string) string {
				cmd := exec.CommandContext(t.Context(), "sh", "-ec", `mkdir -p "$0"; cd "$0"; `+script, top)
				cmd.Env = env
				out, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%v: %s", err, out)
				}
				return string(out)
			}
			sh(clone + c.setup)
			var got string
			if err := publish(t, filepath.Join(top, "app"), env, c.files); err != nil {
				got = err.Error()
			} else {
				got = sh("git -C ../remote fsck --strict; git -C ../remote diff main squad/1")
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("want %q in %q", c.want, got)
			}
		})
	}
}

func publish(t *testing.T, workspace string, env []string, files []change.File) error {
	t.Helper()
	project, err := Open(t.Context(), workspace, env, Base{})
	if err != nil {
		return err
	}
	commit, err := project.Commit(t.Context(), t.TempDir(), files, change.Merge, "Change it")
	if err != nil {
		return err
	}
	return commit.Push(t.Context(), "squad/1", "")
}

func TestRepositoryAt(t *testing.T) {
	for url, want := range map[string]string{
		"https://github.com/o/r":               "github.com/o/r",
		"https://u:p@GitHub.com/o/r.js.git/":   "github.com/o/r.js",
		"git@github.com:o/r.git":               "github.com/o/r",
		"ssh://git@ssh.github.com:443/o/r.git": "github.com/o/r",
		"git@git.example.com:o/r.git":          "git.example.com/o/r",
		"https://example.org/o/r":              "",
		"/srv/o/r.git":                         "",
	} {
		if got := repositoryAt(url, []string{"GH_HOST=git.example.com"}); got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestInert(t *testing.T) {
	for given, want := range map[string]string{
		"Fixes #1, closes: o/r#2":                  "Fixes issue #1, closes issue o/r#2",
		"resolved https://github.com/o/r/issues/3": "resolved issue https://github.com/o/r/issues/3",
		"ask @o/team, or a@example.com":            "ask @\u200bo/team, or a@example.com",
		"fix the limit, see #4":                    "fix the limit, see #4",
	} {
		if got := Inert(given); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
