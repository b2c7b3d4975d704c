package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"squadls/internal/fault"
)

// Split takes a line apart into words, by the shell's rules for quotes and
// backslashes. It expands nothing, and knows no comments or operators.
func Split(line string) ([]string, error) {
	words, err := shellquote.Split(line)
	if err != nil {
		return nil, fault.Invalid.Errorf("cannot split the command into words: %w; quote it as for a shell", err)
	}
	return words, nil
}

// program returns the command, ready to be connected and started.
func (c Command) program() (*exec.Cmd, error) {
	var cmd *exec.Cmd
	if len(c.Args) == 0 {
		cmd = exec.Command(shell(), "-c", c.Script)
	} else {
		path, err := lookPath(c.Args[0], c.Env)
		if err != nil {
			return nil, err
		}
		cmd = &exec.Cmd{Path: path, Args: c.Args}
	}
	if c.LowPriority {
		if nice, missing := exec.LookPath("nice"); missing == nil {
			cmd = exec.Command(nice, append([]string{cmd.Path}, cmd.Args[1:]...)...)
		}
	}
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(c.Env, unattended, terminalType(c.Env))
	Detach(cmd)
	return cmd, nil
}

func shell() string {
	if runtime.GOOS == "windows" {
		// The bash on Windows's PATH is often the launcher of WSL, which has other files and no toolchains.
		git, _ := exec.LookPath("git")
		if bash := bashBeside(git); bash != "" {
			return bash
		}
	}
	if bash, err := exec.LookPath("bash"); err == nil {
		return bash
	}
	return "sh"
}

// bashBeside finds the bash of Git for Windows, whose git is in cmd, bin or mingw64\bin.
func bashBeside(git string) string {
	for _, up := range []string{"..", "../.."} {
		bash := filepath.Join(filepath.Dir(git), up, "bin", "bash.exe")
		if _, err := os.Stat(bash); err == nil && git != "" {
			return bash
		}
	}
	return ""
}

// lookPath is exec.LookPath for another environment than ours.
func lookPath(name string, env []string) (string, error) {
	if filepath.Base(name) != name {
		return name, nil
	}
	var folders []string
	for _, entry := range env {
		if key, value, _ := strings.Cut(entry, "="); key == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(key, "PATH") {
			folders = filepath.SplitList(value)
		}
	}
	for _, folder := range folders {
		// A relative folder would let the project stand in for a program.
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w", name, exec.ErrNotFound)
}
