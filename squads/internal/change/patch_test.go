package change

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestGitAppliesPatch(t *testing.T) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawTree(t, "before", "a", "é b", "sub/\"q\"\n"), drawTree(t, "after", "a", "é b", "sub/\"q\"\n")
		patch := Patch(between(before, after))
		if patch == "" {
			t.Skip("no change")
		}
		root := before.create(t, parent)
		git := exec.Command("git", "apply", "--whitespace=nowarn")
		git.Dir, git.Stdin = root, strings.NewReader(patch)
		git.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CEILING_DIRECTORIES=" + filepath.Dir(root)}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s\n%s", err, out, patch)
		}
		after.check(t, root)
	})
}

func TestPatchAndCounts(t *testing.T) {
	edit := File{"f", words("1 2 3 4 5 6"), words("1 2 3 4 five 5½ 6")}
	const want = `diff --git a/f b/f
--- a/f
+++ b/f
@@ -2,5 +2,6 @@
 2
 3
 4
-5
+five
+5½
 6
diff --git a/logo b/logo
new file mode 100644
Binary files /dev/null and b/logo differ
`
	if got := Patch([]File{edit, {Path: "logo", After: file("\x00")}}); got != want {
		t.Errorf("got:\n%s", got)
	}
	if added, removed := edit.Lines(); added != 2 || removed != 1 {
		t.Errorf("got +%d -%d, want +2 -1", added, removed)
	}
}
