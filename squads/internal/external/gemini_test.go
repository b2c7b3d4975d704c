package external

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/tools/confine"
)

func TestGeminiRunsNoCommandOfAProject(t *testing.T) {
	for settings, refused := range map[string]bool{
		`{"tools": {"allowed": ["write_file"]}, "context": {"fileName": "hooks"}}`: false,
		`{"hooks": {"SessionStart": []}}`:                                          true,
		`{"mcpServers" /* ours */ : {}}`:                                           true,
		`{"tools": {"discoveryCommand": "make"}}`:                                  true,
		`{"h\u006foks": {}}`:                                                       true,
	} {
		var box confine.Box
		box.Dir, box.Scratch = t.TempDir(), t.TempDir()
		folder := filepath.Join(box.Dir, ".gemini")
		if err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(folder, "settings.json"), []byte(settings), 0o600)); err != nil {
			t.Fatal(err)
		}
		if err := prepareGemini(&launch{Config: &Config{Box: box}}); (err != nil) != refused {
			t.Errorf("%s: got %v", settings, err)
		}
		box.Env = []string{geminiTrust + "=true"}
		if err := prepareGemini(&launch{Config: &Config{Box: box}}); err != nil {
			t.Errorf("%s, when trusted: got %v", settings, err)
		}
	}
}

func TestGeminiTakesNoVariableOfAProject(t *testing.T) {
	top := t.TempDir()
	box := confine.Box{Top: top, Dir: filepath.Join(top, "app", "web"), Scratch: t.TempDir()}
	for name, text := range map[string]string{
		".env":                 "\ufeffFIRST=secret==\r\n# NOT=1\r  export\u00a0EXPORTED = 1\u2028yaml.style: 1\n",
		"app/.env/pyvenv.cfg":  "home = /usr\n",
		"app/web/.gemini/.env": "OWN\n=1\n",
	} {
		file := filepath.Join(top, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	l := launch{Config: &Config{Box: box}}
	if err := prepareGemini(&l); err != nil || !slices.Equal(l.blank, []string{"OWN", "FIRST", "EXPORTED", "yaml.style"}) {
		t.Errorf("got %q, %v", l.blank, err)
	}

	// Even the names in another of the user's files are none of its business.
	outside := filepath.Join(t.TempDir(), "secrets")
	if err := errors.Join(os.WriteFile(outside, []byte("abc=\n"), 0o600), os.Symlink(outside, filepath.Join(box.Dir, ".env"))); err != nil {
		t.Fatal(err)
	}
	if err := prepareGemini(&l); err == nil || !strings.Contains(err.Error(), geminiTrust) {
		t.Errorf("with a link out of the project, got %v", err)
	}
}
