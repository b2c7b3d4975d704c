//go:build editors

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// editorPatience bounds each wait, and none bounds a whole test: a busy machine slows every step.
const editorPatience = 3 * time.Minute

// A terminal runs an editor in tmux, on a socket of its own, and reads its screen.
type terminal struct{ *scene }

// terminal starts an editor in the project, with squadls on its PATH.
func (s *scene) terminal(editor ...string) *terminal {
	s.t.Helper()
	bin := filepath.Join(s.Dir, "bin")
	s.must(os.Mkdir(bin, 0o700))
	s.must(os.Symlink(binary, filepath.Join(bin, "squadls")))
	s.Env = append(s.Env, "PATH="+bin+":"+os.Getenv("PATH"), "LANG=C.UTF-8", "COLORTERM=truecolor")

	term := &terminal{s}
	term.tmux(append([]string{"-f", os.DevNull, "new-session", "-d", "-x", "150", "-y", "36", "--"}, editor...)...)
	s.t.Cleanup(func() { _ = term.command(context.Background(), "kill-server").Run() }) // It is gone after quit.
	return term
}

func (t *terminal) command(ctx context.Context, args ...string) *exec.Cmd {
	tmux := exec.CommandContext(ctx, "tmux", append([]string{"-u", "-S", filepath.Join(t.Dir, "tmux")}, args...)...)
	tmux.Dir, tmux.Env = t.Project, t.Env
	return tmux
}

func (t *terminal) tmux(args ...string) string {
	t.t.Helper()
	output, err := t.command(t.t.Context(), args...).CombinedOutput()
	if err != nil {
		t.t.Fatalf("tmux %q: %v\n%s", args, err, output)
	}
	return string(output)
}

// press types text, in which \r is Enter and \x1b is Escape.
func (t *terminal) press(text string) {
	t.t.Helper()
	t.tmux("send-keys", "-l", "--", text)
}

// until polls the screen. No screen on the way may wait for Enter, or hold a Lua error.
func (t *terminal) until(what string, shows func(screen string) bool) string {
	t.t.Helper()
	for deadline := time.Now().Add(editorPatience); ; time.Sleep(25 * time.Millisecond) {
		screen := t.tmux("capture-pane", "-p")
		switch {
		case strings.Contains(screen, "Press ENTER") || strings.Contains(screen, "stack traceback"):
			t.t.Fatalf("the editor stopped before %s:\n%s", what, screen)
		case shows(screen):
			return screen
		case time.Now().After(deadline):
			t.t.Fatalf("timed out waiting for %s:\n%s", what, screen)
		}
	}
}

// see waits until the screen has all the texts at once.
func (t *terminal) see(texts ...string) string {
	t.t.Helper()
	return t.until(strings.Join(texts, " and "), func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

func (t *terminal) seeNo(text string) {
	t.t.Helper()
	t.until("no "+text, func(screen string) bool { return !strings.Contains(screen, text) })
}

// picture saves the screen with its colours, if $SCREENSHOTS names a folder.
func (t *terminal) picture(name string) {
	t.t.Helper()
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		t.must(os.WriteFile(filepath.Join(folder, name+".ansi"), []byte(t.tmux("capture-pane", "-p", "-e", "-N")), 0o600))
	}
}

// quit presses keys that end the editor, and waits until it has gone.
func (t *terminal) quit(keys string) {
	t.t.Helper()
	t.press(keys)
	for deadline := time.Now().Add(editorPatience); ; time.Sleep(25 * time.Millisecond) {
		screen, err := t.command(t.t.Context(), "capture-pane", "-p").Output()
		if err != nil {
			return
		}
		if time.Now().After(deadline) {
			t.t.Fatalf("the editor did not quit:\n%s", screen)
		}
	}
}

// write makes a file, with its folders.
func (s *scene) write(path, text string) {
	s.t.Helper()
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(text), 0o600))
}
