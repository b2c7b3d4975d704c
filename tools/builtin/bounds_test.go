//go:build unix

package builtin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestProtectedFiles(t *testing.T) {
	p := newProject(t, files{".env": "KEY=secret", "plain": "KEY=open", "sub/a": ""})
	p.caller.Protected = func(path string) bool { return filepath.Base(path) == ".env" }
	p.must(os.Symlink(".env", p.path("alias")))
	p.must(os.Symlink("../plain", p.path("sub/.env")))
	for _, name := range []string{".env", "alias", "sub/../.env", "sub/.env", "new/.env", p.path(".env")} {
		p.check("file_ops", fmt.Sprintf(`{"operation":"read","path":%q}`, name), false, "policy.protected_paths")
		p.check("file_ops", fmt.Sprintf(`{"operation":"write","path":%q,"content":""}`, name), false, "policy.protected_paths")
		p.check("file_edit", fmt.Sprintf(`{"path":%q,"old":"KEY=s3cret","new":""}`, name), false, "policy.protected_paths")
		p.check("file_search", fmt.Sprintf(`{"pattern":"KEY","path":%q}`, name), false, "policy.protected_paths")
	}
	p.must(os.Symlink("new/.env", p.path("dangling")))
	p.check("file_ops", `{"operation":"write","path":"dangling","content":""}`, false, "policy.protected_paths")
	p.gives("file_search", `{"pattern":"KEY"}`, "plain:1:KEY=open\n[files skipped as protected by policy.protected_paths: 1]")
	p.check("file_ops", `{"operation":"list","path":"."}`, true, ".env")
	p.holds(".env", "KEY=secret")
}

func TestValuesAreRestored(t *testing.T) {
	p := newProject(t, files{"a": bom + "key = s3cret\r\n"})
	p.caller.Restore = func(text, present string) (string, error) {
		if !strings.Contains(present, "s3cret") {
			return "", errors.New("unknown value")
		}
		return strings.ReplaceAll(text, "[KEY]", "s3cret"), nil
	}
	p.check("file_edit", `{"path":"a","old":"key = [KEY]","new":"token = [KEY]"}`, true, "")
	p.holds("a", bom+"token = s3cret\r\n")
	p.check("file_ops", `{"operation":"write","path":"a","content":"[KEY]\n"}`, true, "")
	p.holds("a", bom+"s3cret\r\n")
	p.check("file_ops", `{"operation":"write","path":"b","content":"[KEY]"}`, false, "unknown value")
}

func TestClipKeepsWordsWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var line string
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 400), 1, 20).Draw(t, "lengths") {
			line += " <" + strings.Repeat("k", n) + ">"
		}
		for word := range strings.FieldsSeq(strings.Trim(clip(line, rapid.IntRange(0, len(line)).Draw(t, "at"), matchWidth), "…")) {
			if !strings.HasPrefix(word, "<") || !strings.HasSuffix(word, ">") {
				t.Fatalf("a word was split: %q", word)
			}
		}
	})
}

func TestReadOnlyWorkspace(t *testing.T) {
	p := newProject(t, files{"a": "text"})
	p.caller.ReadOnly = true
	p.check("file_ops", `{"operation":"write","path":"a","content":""}`, false, "squad_delegate")
	p.check("file_edit", `{"path":"a","old":"text","new":""}`, false, "squad_delegate")
	p.gives("file_ops", `{"operation":"read","path":"a"}`, "text")
}

func TestLongOutputIsKept(t *testing.T) {
	p := newProject(t, nil)
	p.caller.Scratch = t.TempDir()
	kept := func() []string {
		names, _ := filepath.Glob(filepath.Join(p.caller.Scratch, "*"))
		return names
	}
	if p.check("shell", `{"command":"seq 100"}`, true, ""); len(kept()) > 0 {
		t.Errorf("short output left %q", kept())
	}
	for _, lines := range []int{3000, 100_000} {
		text := p.check("shell", fmt.Sprintf(`{"command":"seq %d"}`, lines), true, "The whole output is in ")
		file := kept()[0]
		if !strings.Contains(text, file) {
			t.Errorf("the result does not name %s", file)
		}
		p.check("file_search", fmt.Sprintf(`{"pattern":"^1500$","path":%q}`, file), true, ":1500:1500")
		p.gives("file_ops", fmt.Sprintf(`{"operation":"read","path":%q,"offset":%d}`, file, lines), fmt.Sprintln(lines))
		p.check("file_ops", fmt.Sprintf(`{"operation":"write","path":%q,"content":""}`, file), false, "outside")
		p.must(os.Remove(file))
	}

	old := filepath.Join(p.caller.Scratch, "squadls-output-old.log")
	p.must(os.WriteFile(old, nil, 0o600))
	p.must(os.Truncate(old, maxKeptTotal))
	p.check("shell", fmt.Sprintf(`{"command":"head -c %d /dev/zero"}`, maxKeptBytes+1), true, "The first 32 MiB")
	if names := kept(); len(names) != 1 || names[0] == old {
		t.Errorf("kept %q", names)
	}

	p.must(os.WriteFile(p.path("../private"), nil, 0o600))
	p.must(os.Symlink(p.path("../private"), old))
	p.check("file_ops", fmt.Sprintf(`{"operation":"read","path":%q}`, old), false, "outside")
}
