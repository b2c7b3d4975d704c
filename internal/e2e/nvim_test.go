//go:build editors

package e2e

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestNeovimFromCodeActionToAcceptedChange(t *testing.T) {
	script, err := filepath.Abs("../../testdata/nvim/delegate.lua")
	if err != nil {
		t.Fatal(err)
	}
	// Face waits until Neovim has typed, and also adds a last line, which Neovim handles unlike any other.
	const face = `shell {"command":"until [ -e \"$HOME/typed\" ]; do sleep 0.05; done"}` + "\n" +
		`file_edit {"path":"limits.js","old":"}","new":"}\nwait();"}` + "\n" + raiseRetries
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
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
			defer cancel()
			nvim := exec.CommandContext(ctx, "nvim", "--clean", "--headless", "-n", "-l", script, binary)
			nvim.Dir, nvim.Env = s.Project, s.Env
			if output, err := nvim.CombinedOutput(); err != nil {
				t.Fatalf("nvim: %v\n%s", err, output)
			}
			s.wantDisk("limits.js", saved(accepted))
		})
	}
}
