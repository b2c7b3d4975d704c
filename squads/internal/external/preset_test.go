package external

import (
	"errors"
	"os"
	"path/filepath"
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
