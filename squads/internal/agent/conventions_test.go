package agent

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"squadls/squads/internal/llm"
)

const notImports = "`@x` me@x @/x @../x @~/x @types/node @.env @.git/config @bin @d\n```\n@x\n```"

func rulebookOf(top string) Rulebook {
	return Rulebook{Top: top, Protected: func(path string) bool { return filepath.Base(path) == ".env" }}
}

func TestConventions(t *testing.T) {
	for name, test := range map[string]struct {
		files map[string]string
		want  []Convention
	}{
		"from the root down, and not from beside": {
			map[string]string{"AGENTS.md": "top", "a/b/CLAUDE.md": "near", "c/AGENTS.md": "beside"},
			[]Convention{{Path: "AGENTS.md", Text: "top", Folder: "."}, {Path: "a/b/CLAUDE.md", Text: "near", Folder: "a/b"}},
		},
		"AGENTS.md wins, in any letter case": {
			map[string]string{"agents.md": "ours", "CLAUDE.md": "theirs"},
			[]Convention{{Path: "agents.md", Text: "ours", Folder: "."}},
		},
		"a BOM and CRLF": {
			map[string]string{"AGENTS.md": "\ufeffone\r\ntwo\r\n"},
			[]Convention{{Path: "AGENTS.md", Text: "one\ntwo", Folder: "."}},
		},
		"too long": {
			map[string]string{"AGENTS.md": strings.Repeat("x", maxConventionBytes+1)},
			[]Convention{{Path: "AGENTS.md", Text: strings.Repeat("x", maxConventionBytes), Cut: true, Folder: "."}},
		},
		"imports start at their importer, and may go round": {
			map[string]string{"a/CLAUDE.md": `See @../docs/my\ rules.md.`, "docs/my rules.md": "@more.md#top @../a/CLAUDE.md", "docs/more.md": "more"},
			[]Convention{
				{Path: "a/CLAUDE.md", Text: `See @../docs/my\ rules.md.`, Folder: "a"},
				{Path: "docs/my rules.md", Text: "@more.md#top @../a/CLAUDE.md", Folder: "a"}, {Path: "docs/more.md", Text: "more", Folder: "a"},
			},
		},
		"what is no import": {
			map[string]string{"AGENTS.md": notImports, "x": "x", ".env": "key", ".git/config": "key", "bin": "a\x00", "d/f": "f"},
			[]Convention{{Path: "AGENTS.md", Text: notImports, Folder: "."}},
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
			if got := rulebookOf(top).DownTo("a/b"); !reflect.DeepEqual(got, test.want) {
				t.Errorf("got %.200v, want %.200v", got, test.want)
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
	if err := errors.Join(os.WriteFile(filepath.Join(top, ".env"), []byte("key"), 0o600), os.Symlink(".env", filepath.Join(top, "CLAUDE.md"))); err != nil {
		t.Fatal(err)
	}
	if got := rulebookOf(top).DownTo("."); len(got) > 0 {
		t.Errorf("got %v, want nothing", got)
	}
}

func TestOnlyItsWholeTextCountsAsHavingToldAConvention(t *testing.T) {
	rules, asIs := []Convention{{Path: "web/AGENTS.md", Folder: "web", Text: strings.Repeat("Use tabs.\n", 500)}}, func(text string) string { return text }
	words := Untold(rules, nil, 1000, asIs)
	if len(words) > 1300 || !strings.Contains(words, "The file goes on") {
		t.Errorf("in 1,000 bytes: %s", words)
	}
	if again := Untold(rules, []llm.Message{{Text: words}}, 1000, asIs); again != "" {
		t.Errorf("it is told again: %s", again)
	}
	if Untold(rules, []llm.Message{{Text: words[:100]}}, 1000, asIs) != words {
		t.Error("its heading has passed for it")
	}
}
