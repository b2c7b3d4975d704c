//go:build editors

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"squadls/internal/testing/need"
)

func TestNeovimFromCodeActionToAcceptedChange(t *testing.T) {
	if exec.CommandContext(t.Context(), "nvim", "--clean", "--headless", "+if has('nvim-0.12') | cquit | endif", "+quit").Run() == nil {
		need.Lacking(t, "with no plugin, Neovim 0.11 waits for Enter after each message")
	}
	// Face waits until Neovim has typed, and also adds a last line, which Neovim handles unlike any other.
	const face = "!hold typing\n" + `file_edit {"path":"limits.js","old":"}","new":"}\nwait();"}` + "\n" + raiseRetries
	accepted := "// Typed meanwhile, é😀.\n" + strings.NewReplacer("= 3", "= 5", "= 10", "= 20").Replace(limits) + "wait();\n"

	for name, saved := range map[string]func(string) string{
		"clean":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no final newline": func(text string) string {
			return strings.TrimSuffix(text, "\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, face, map[string]string{"limits.js": saved(limits)})
			wait := s.startNeovim("delegate.lua")
			s.until("Neovim has typed", func() bool {
				_, err := os.Stat(filepath.Join(s.Dir, "user", "typed"))
				return err == nil
			})
			s.model.Release("typing")
			wait()
			s.wantDisk("limits.js", saved(accepted))
		})
	}
}

func TestNeovimWiki(t *testing.T) {
	s := newScene(t, "", map[string]string{
		"main.py":              "def f():\n    \"\"\"😀 See [[retry-policy#Backoff]].\"\"\"\n",
		"docs/retry-policy.md": retryPolicy,
		"docs/index.md":        "Read [[retry-policy|this]].\n",
	})
	s.neovim("wiki.lua")
	s.wantDisk("main.py", "def f():\n    \"\"\"😀 See [[Retry policy#Backoff]].\"\"\"\n")
	s.wantDisk("docs/index.md", "Read [[Retry policy|this]].\n")
	s.wantDisk("docs/Retry policy.md", retryPolicy)
}

// neovim runs a script of testdata/nvim in the project.
func (s *scene) neovim(name string) {
	s.t.Helper()
	s.startNeovim(name)()
}

func (s *scene) startNeovim(name string) (wait func()) {
	s.t.Helper()
	script, err := filepath.Abs(filepath.Join("../../../testdata/nvim", name))
	s.must(err)
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*editorPatience)
	s.t.Cleanup(cancel)
	nvim := exec.CommandContext(ctx, "nvim", "--clean", "--headless", "-n", "-l", script, binary)
	nvim.Dir, nvim.Env, nvim.Stdout, nvim.Stderr = s.Project, s.Env, s.t.Output(), s.t.Output()
	s.must(nvim.Start())
	return func() {
		s.t.Helper()
		s.must(nvim.Wait())
	}
}
