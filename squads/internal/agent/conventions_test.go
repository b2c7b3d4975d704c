package agent

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestConventions(t *testing.T) {
	for name, test := range map[string]struct {
		files map[string]string
		want  []Convention
	}{
		"from the root down, and not from beside": {
			map[string]string{"AGENTS.md": "top", "a/b/CLAUDE.md": "near", "c/AGENTS.md": "beside"},
			[]Convention{{Path: "AGENTS.md", Text: "top"}, {Path: "a/b/CLAUDE.md", Text: "near"}},
		},
		"AGENTS.md wins, in any letter case": {
			map[string]string{"agents.md": "ours", "CLAUDE.md": "theirs"},
			[]Convention{{Path: "agents.md", Text: "ours"}},
		},
		"a BOM and CRLF": {
			map[string]string{"AGENTS.md": "\ufeffone\r\ntwo\r\n"},
			[]Convention{{Path: "AGENTS.md", Text: "one\ntwo"}},
		},
		"too long": {
			map[string]string{"AGENTS.md": strings.Repeat("x", maxConventionBytes+1)},
			[]Convention{{Path: "AGENTS.md", Text: strings.Repeat("x", maxConventionBytes), Cut: true}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			for file, text := range test.files {
				path := filepath.Join(top, file)
				if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if got, err := Conventions(top, "a/b"); err != nil || !reflect.DeepEqual(got, test.want) {
				t.Errorf("got %.200v, %v; want %.200v", got, err, test.want)
			}
		})
	}
}

func TestConventionsStayInTheProject(t *testing.T) {
	top, private := t.TempDir(), filepath.Join(t.TempDir(), "private")
	if err := os.WriteFile(private, []byte("secret"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(private, filepath.Join(top, "AGENTS.md")); err != nil {
		t.Fatal(err)
	}
	if got, err := Conventions(top, "."); err != nil || len(got) > 0 {
		t.Errorf("got %v, %v; want nothing", got, err)
	}
}
