package cmd

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/scripted"
	"squadls/workspace/config"
)

func TestInitListsModels(t *testing.T) {
	server, err := scripted.Start(map[string]string{"Models": `say {"data": [{"id": "small"}, {"id": "large"}]}`})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	var current config.Config
	current.Models = current.WithServer("house", server.URL(), "")
	for _, c := range []struct{ provider, typed, want, shown string }{
		{"house", "3\n2\n", "large", "or its number"},
		{"anthropic", "claude-next\n", "claude-next", "$3 in, $15 out"},
		{"openrouter", "a/b\n", "a/b", "more, which you can type by name"},
	} {
		screen, err := os.Create(filepath.Join(t.TempDir(), "screen"))
		if err != nil {
			t.Fatal(err)
		}
		q := &questioner{printer: newPrinter(screen), input: bufio.NewScanner(strings.NewReader(c.typed))}
		got := q.askName(t.Context(), current, config.Preset{Provider: c.provider})
		_ = screen.Close()
		if shown, _ := os.ReadFile(screen.Name()); got != c.want || !strings.Contains(string(shown), c.shown) {
			t.Errorf("%s: got %q after:\n%s", c.provider, got, shown)
		}
	}
}

func TestInitOffersInstalledAgentsFirst(t *testing.T) {
	programs := t.TempDir()
	if err := os.WriteFile(filepath.Join(programs, "codex-acp"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", programs)
	options := slices.DeleteFunc(providerOptions(config.Config{}), providerOption.hasKey)
	first, last := options[0], options[len(options)-1]
	if first.Provider != "codex" || !strings.HasPrefix(first.status(), "is installed") || last.status() != "needs npm install -g opencode-ai" {
		t.Errorf("%s %s, and %s %s", first.Provider, first.status(), last.Provider, last.status())
	}
}
